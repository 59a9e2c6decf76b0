# yaml-language-server: $schema=../../../../schemas/tenant.schema.json
classes: [tier.standard]
parameters:
  tenant:
    owners: [robotics]
    gpu:
      card: {guaranteed: 0.33, limit: 1}
