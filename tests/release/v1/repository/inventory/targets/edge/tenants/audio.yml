classes: [tier.namespace]
parameters:
  tenant:
    owners: [audio-team]
    gpu: {card: {guaranteed: 0.5, limit: 1}}
