apiVersion: v1
kind: Namespace
metadata:
  name: tenant-search
  labels:
    sublet/tenant: search
    sublet/state: active
    sublet/isolation: namespace
    pod-security.kubernetes.io/enforce: baseline
    pod-security.kubernetes.io/warn: baseline
  annotations:
    sublet/description: Query embeddings
    sublet/cost-center: "5200"
    sublet/grants: h100=nvidia.com/mig-1g.10gb
    sublet/priority-classes: train,build-preemptible,build,inference
    kustomize.toolkit.fluxcd.io/prune: disabled
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    argocd.argoproj.io/compare-options: IgnoreExtraneous
---
apiVersion: v1
kind: ResourceQuota
metadata:
  name: sublet
  namespace: tenant-search
  labels:
    sublet/tenant: search
  annotations:
    kustomize.toolkit.fluxcd.io/prune: disabled
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    argocd.argoproj.io/compare-options: IgnoreExtraneous
spec:
  hard:
    pods: "200"
    requests.cpu: "8"
    requests.memory: 16Gi
    requests.storage: 100Gi
    services.loadbalancers: "0"
    services.nodeports: "0"
    requests.nvidia.com/gpu: "0"
    requests.nvidia.com/mig-1g.10gb: "4"
    requests.nvidia.com/mig-3g.40gb: "0"
---
apiVersion: v1
kind: LimitRange
metadata:
  name: sublet
  namespace: tenant-search
  labels:
    sublet/tenant: search
  annotations:
    kustomize.toolkit.fluxcd.io/prune: disabled
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    argocd.argoproj.io/compare-options: IgnoreExtraneous
spec:
  limits:
  - type: Container
    defaultRequest:
      cpu: 100m
      memory: 128Mi
