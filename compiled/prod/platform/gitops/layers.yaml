apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata:
  name: sublet-base
  namespace: flux-system
spec:
  interval: 10m
  retryInterval: 30s
  sourceRef:
    kind: GitRepository
    name: sublet
  path: "./compiled/prod/platform/manifests/base"
  prune: true
  deletionPolicy: Orphan
  wait: true
  timeout: 5m
---
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata:
  name: sublet-operators
  namespace: flux-system
spec:
  interval: 10m
  retryInterval: 30s
  sourceRef:
    kind: GitRepository
    name: sublet
  path: "./compiled/prod/platform/release"
  prune: true
  deletionPolicy: Orphan
  dependsOn:
  - name: sublet-base
  wait: true
  timeout: 20m
---
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata:
  name: sublet-policies
  namespace: flux-system
spec:
  interval: 10m
  retryInterval: 30s
  sourceRef:
    kind: GitRepository
    name: sublet
  path: "./compiled/prod/platform/manifests/policies"
  prune: true
  deletionPolicy: Orphan
  dependsOn:
  - name: sublet-operators
  wait: true
  timeout: 5m
---
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata:
  name: sublet-queues
  namespace: flux-system
spec:
  interval: 10m
  retryInterval: 30s
  sourceRef:
    kind: GitRepository
    name: sublet
  path: "./compiled/prod/platform/manifests/queues"
  prune: true
  deletionPolicy: Orphan
  dependsOn:
  - name: sublet-policies
  wait: true
  timeout: 5m
  healthCheckExprs:
  - apiVersion: kai.scheduler/v1
    kind: SchedulingShard
    current: has(status.conditions) && status.conditions.exists(c, c.type == 'Available' && c.status == 'True')
