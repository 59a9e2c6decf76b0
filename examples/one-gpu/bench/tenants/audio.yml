# yaml-language-server: $schema=../../../../schemas/tenant.schema.json
classes: [tier.standard]
parameters:
  tenant:
    owners: [audio]
    gpu:
      card: {guaranteed: 0.33, limit: 1}
