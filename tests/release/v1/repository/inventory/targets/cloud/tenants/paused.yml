classes: [tier.standard]
parameters:
  tenant:
    owners: [paused-team]
    state: suspended
    gpu: {whole: {limit: 1}}
