apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata:
  name: tenant-ranking
  namespace: flux-system
  labels:
    sublet/tenant: ranking
  annotations:
    kustomize.toolkit.fluxcd.io/prune: disabled
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    argocd.argoproj.io/compare-options: IgnoreExtraneous
spec:
  interval: 10m
  retryInterval: 30s
  sourceRef:
    kind: GitRepository
    name: sublet
  path: "./compiled/prod/tenants/ranking/manifests"
  prune: true
  deletionPolicy: Orphan
  dependsOn:
  - name: sublet-queues
---
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata:
  name: vcluster-ranking
  namespace: flux-system
  labels:
    sublet/tenant: ranking
  annotations:
    kustomize.toolkit.fluxcd.io/prune: disabled
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    argocd.argoproj.io/compare-options: IgnoreExtraneous
spec:
  interval: 10m
  retryInterval: 30s
  sourceRef:
    kind: GitRepository
    name: sublet
  path: "./compiled/prod/tenants/ranking/release"
  prune: true
  deletionPolicy: Orphan
  dependsOn:
  - name: tenant-ranking
