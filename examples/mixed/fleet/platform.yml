# yaml-language-server: $schema=../../../schemas/platform.schema.json
# Every way to share a GPU, and every built-in tier, on one cluster.
classes: [platform]
parameters:
  cluster:
    kubernetes: "1.36"
    scaleway: {zone: fr-par-2}
    gitops: {engine: flux, url: https://git.example.com/fleet.git}
    policy_engine: native
    monitoring: {labels: {release: prometheus}}
    pools:
      system: {type: PRO2-M, nodes: 3}
      whole: {type: L4-2-24G, nodes: 2, max_nodes: 4, topology: [kubernetes.io/hostname]}
      sliced: {type: L4-1-24G, nodes: 2, sharing: {mode: time-slicing, replicas: 4}}
      mps: {type: L4-1-24G, nodes: 1, sharing: {mode: mps, replicas: 3}}
      parts: {type: L40S-1-48G, nodes: 1, sharing: {mode: fractions}}
      mig: {type: H100-2-80G, nodes: 1, sharing: {mode: mig, layout: {3g.40gb: 1, 1g.10gb: 4}}}
      reserved: {type: H100-1-80G, nodes: 1, dedicated_to: customer}
    departments:
      science: {gpu: {whole: {guaranteed: 3, limit: 8}, mig/3g.40gb: {guaranteed: 2}}}
