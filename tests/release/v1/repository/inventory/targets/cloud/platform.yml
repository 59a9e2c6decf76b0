classes: [platform]
parameters:
  cluster:
    kubernetes: "1.36"
    scaleway: {zone: fr-par-2, private_nodes: true, api_allow: [192.0.2.0/24], state_bucket: example-state}
    gitops: {engine: flux, url: https://git.example.com/platform.git}
    monitoring: {labels: {release: prometheus}}
    pools:
      system: {type: PRO2-M, nodes: 3}
      own: {type: PRO2-S, nodes: 1, dedicated_to: partner}
      whole: {type: L4-2-24G, nodes: 2, max_nodes: 4, topology: [kubernetes.io/hostname]}
      sliced: {type: L4-1-24G, nodes: 1, sharing: {mode: time-slicing, replicas: 4}}
      mps: {type: L4-1-24G, nodes: 1, sharing: {mode: mps, replicas: 3}}
      parts: {type: L40S-1-48G, nodes: 1, sharing: {mode: fractions}}
      mig: {type: H100-2-80G, nodes: 1, sharing: {mode: mig, layout: {1g.10gb: 4, 3g.40gb: 1}}}
      uneven: {type: H100-2-80G, nodes: 1, sharing: {mode: mig, layout: [{7g.80gb: 1}, {1g.10gb+me: 1, 2g.20gb: 2}]}}
      single: {type: H100-1-80G, nodes: 1, sharing: {mode: mig, layout: {1g.10gb: 7}}}
    departments:
      science: {gpu: {whole: {guaranteed: 3, limit: 8}}}
