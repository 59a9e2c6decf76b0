classes: [tenant, notes]
parameters:
  tier:
    trust: trusted
    isolation: namespace
    load_balancers: 1
    priority_classes: [train, inference]
    ceilings: {cpu: 64, memory: 512Gi, storage: 1Ti, gpu_guaranteed: 4, gpu_limit: 8}
    queue: {priority: 200, preempt_min_runtime: 5m, reclaim_min_runtime: 10m}
    images: {registries: [registry.example.com/shop], require_digest: true}
