classes: [tier.standard]
parameters:
  tenant:
    owners: [genomics-team]
    description: Variant calling
    cost_center: "1200"
    department: science
    quota: {cpu: 24, memory: 96Gi, cpu_limit: 48, memory_limit: 128Gi}
    gpu: {whole: {guaranteed: 2, limit: 6}, mig/3g.40gb: {guaranteed: 2}}
    network: {egress: [{cidr: 10.20.0.0/24, ports: [5432]}], allow_from: [{tenant: serving, ports: [8080]}]}
