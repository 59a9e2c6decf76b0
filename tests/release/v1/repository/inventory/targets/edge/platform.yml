classes: [platform]
parameters:
  cluster:
    kubernetes: "1.35"
    gitops: {engine: flux, url: "ssh://git@git.example.com/platform.git", secret: platform-git}
    policy_engine: gatekeeper
    gpu_operator: {managed: false, namespace: nvidia}
    network: {cni: cilium, pods: 10.1.0.0/16, services: 10.2.0.0/16, nodes: 10.3.0.0/24, dns: 169.254.20.10}
    pools:
      card: {node: {gpu: L40S, gpus: 1, cpu: 32, memory: 128Gi}, nodes: 1, sharing: {mode: fractions}}
