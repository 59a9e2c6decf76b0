apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata:
  name: tenant-notebooks
  namespace: flux-system
  labels:
    sublet/tenant: notebooks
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
  path: "./compiled/prod/tenants/notebooks/manifests"
  prune: true
  deletionPolicy: Orphan
  dependsOn:
  - name: sublet-queues
---
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata:
  name: vcluster-notebooks
  namespace: flux-system
  labels:
    sublet/tenant: notebooks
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
  path: "./compiled/prod/tenants/notebooks/release"
  prune: true
  deletionPolicy: Orphan
  dependsOn:
  - name: tenant-notebooks
