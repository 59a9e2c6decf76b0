classes: [tier.external]
parameters:
  tenant:
    owners: [partner-team]
    control_plane: {replicas: 3}
    gpu: {mig/1g.10gb: {guaranteed: 4}, uneven/7g.80gb: {guaranteed: 1}}
