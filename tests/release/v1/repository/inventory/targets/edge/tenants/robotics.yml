classes: [tier.standard]
parameters:
  tenant:
    owners: [robotics-team]
    gpu: {card: {guaranteed: 0.5}}
