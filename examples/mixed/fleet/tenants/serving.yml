# yaml-language-server: $schema=../../../../schemas/tenant.schema.json
classes: [tier.namespace]
parameters:
  tenant:
    owners: [on-call]
    cost_center: "3400"
    quota: {cpu: 12, memory: 48Gi}
    gpu:
      whole: {guaranteed: 1}
      mps: {guaranteed: 2}
