classes: [platform]
parameters:
  cluster:
    kubernetes: "1.34"
    gitops: {engine: argocd, url: https://git.example.com/platform.git}
    policy_engine: kyverno
    network: {cni: calico, pods: 10.1.0.0/16, services: 10.2.0.0/16, nodes: 10.3.0.0/24}
    access:
      domain: gpu.example.com
      gateway: passthrough
      namespace: gateways
      oidc: {issuer: "https://id.example.com", client_id: kubernetes}
    pools:
      cpu: {node: {cpu: 64, memory: 256Gi}, nodes: 2}
      a100: {node: {gpu: A100-80, gpus: 4, cpu: 64, memory: 512Gi}, nodes: 2, price: 6}
