classes: [tier.namespace]
parameters:
  tenant:
    owners: [serving-team]
    gpu: {mps: {guaranteed: 2}, sliced: {guaranteed: 1, limit: 4}, parts: {guaranteed: 0.25, limit: 1}}
