# yaml-language-server: $schema=../../../../schemas/tenant.schema.json
classes: [tier.standard]
parameters:
  tenant:
    owners: [ml-engineers]
    description: Ranking models
    cost_center: "4711"
    department: research
    quota: {cpu: 20, memory: 96Gi, storage: 500Gi}
    gpu:
      l4: {guaranteed: 2, limit: 6}
      h100/3g.40gb: {guaranteed: 1}
    network:
      allow_from: [{tenant: search, ports: [8000]}]
