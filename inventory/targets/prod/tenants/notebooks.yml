# yaml-language-server: $schema=../../../../schemas/tenant.schema.json
classes: [tier.standard]
parameters:
  tenant:
    owners: [data-science]
    description: Notebooks and experiments
    cost_center: "4711"
    department: research
    gpu:
      dev: {guaranteed: 3, limit: 4}
      l4: {limit: 2}              # nothing guaranteed: only idle GPUs
