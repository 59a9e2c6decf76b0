classes: [tier.namespace]
parameters:
  tenant:
    owners: [speech-team]
    gpu: {a100: {guaranteed: 2}}
