# yaml-language-server: $schema=../../../schemas/platform.schema.json
# A single machine that already runs Kubernetes and the GPU Operator. Three teams split its one card.
classes: [platform]
parameters:
  cluster:
    kubernetes: "1.36"
    gitops: {engine: argocd, url: https://git.example.com/bench.git}
    gpu_operator: {managed: false, namespace: nvidia}
    network: {cni: calico, pods: 10.244.0.0/16, services: 10.96.0.0/16, nodes: 192.168.10.0/24}
    pools:
      card:
        node: {gpu: L40S, gpus: 1, cpu: 32, memory: 128Gi}
        nodes: 1
        sharing: {mode: fractions}
