# yaml-language-server: $schema=../../../../schemas/tenant.schema.json
classes: [tier.standard]
parameters:
  tenant:
    owners: [engineers]
    cost_center: "1200"
    gpu:
      sliced: {guaranteed: 5, limit: 8}
      parts: {guaranteed: 0.25, limit: 1}
