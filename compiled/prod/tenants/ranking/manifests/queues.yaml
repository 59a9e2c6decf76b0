apiVersion: scheduling.run.ai/v2
kind: Queue
metadata:
  name: h100.ranking
  labels:
    sublet/tenant: ranking
    kai.scheduler/node-pool: h100
  annotations:
    kustomize.toolkit.fluxcd.io/prune: disabled
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    argocd.argoproj.io/compare-options: IgnoreExtraneous
spec:
  parentQueue: h100
  priority: 100
  resources:
    gpu:
      quota: 3
      limit: 3
      overQuotaWeight: 1
    cpu:
      quota: 10285
      limit: 20000
      overQuotaWeight: 1
    memory:
      quota: 103080
      limit: 103080
      overQuotaWeight: 1
---
apiVersion: scheduling.run.ai/v2
kind: Queue
metadata:
  name: l4.ranking
  labels:
    sublet/tenant: ranking
    kai.scheduler/node-pool: l4
  annotations:
    kustomize.toolkit.fluxcd.io/prune: disabled
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    argocd.argoproj.io/compare-options: IgnoreExtraneous
spec:
  parentQueue: l4.dept.research
  priority: 100
  resources:
    gpu:
      quota: 2
      limit: 6
      overQuotaWeight: 1
    cpu:
      quota: 16000
      limit: 20000
      overQuotaWeight: 1
    memory:
      quota: 103080
      limit: 103080
      overQuotaWeight: 1
