# yaml-language-server: $schema=../../../../schemas/tenant.schema.json
classes: [tier.namespace]
parameters:
  tenant:
    owners: [search-team]
    description: Query embeddings
    cost_center: "5200"
    quota: {cpu: 8, memory: 16Gi}
    gpu:
      h100/1g.10gb: {guaranteed: 2, limit: 4}
    network:
      egress: [{cidr: 10.8.0.0/24, ports: [5432]}]
