# yaml-language-server: $schema=../../../../schemas/tenant.schema.json
classes: [tier.standard]
parameters:
  tenant:
    owners: [trainers]
    quota: {cpu: 16, memory: 64Gi, cpu_limit: 24, memory_limit: 96Gi}
    control_plane: {storage: 10Gi}
    gpu:
      l4: {guaranteed: 1, limit: 4}
