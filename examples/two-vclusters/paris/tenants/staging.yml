# yaml-language-server: $schema=../../../../schemas/tenant.schema.json
classes: [tier.standard]
parameters:
  tenant:
    owners: [release-crew]
    quota: {cpu: 6, memory: 24Gi}
    control_plane: {cpu_limit: 500m, memory_limit: 1Gi}
    gpu:
      l4: {guaranteed: 1}
