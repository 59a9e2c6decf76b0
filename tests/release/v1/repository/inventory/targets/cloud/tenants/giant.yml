classes: [tier.standard]
parameters:
  tenant:
    owners: [giant-team]
    quota: {cpu: 4000, memory: 32Ti, storage: 900Ti, pods: 20000}
    gpu: {whole: {limit: 8, weight: 1000}}
