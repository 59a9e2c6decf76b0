# yaml-language-server: $schema=../../../../schemas/tenant.schema.json
classes: [tier.external]
parameters:
  tenant:
    owners: [customer-admins]
    quota: {cpu: 20, memory: 160Gi}
    gpu:
      reserved: {guaranteed: 1}
      mig/1g.10gb: {guaranteed: 4, limit: 6}
