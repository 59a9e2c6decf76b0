classes: [tier.standard]
parameters:
  tenant:
    owners: [vision-team]
    quota: {cpu: 32, memory: 256Gi}
    gpu: {a100: {guaranteed: 4, limit: 8}}
