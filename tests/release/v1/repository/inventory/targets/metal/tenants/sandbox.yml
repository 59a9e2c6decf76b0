classes: [tier.sandboxed]
parameters:
  tenant:
    owners: [sandbox-team]
    gpu: {a100: {limit: 1}}
