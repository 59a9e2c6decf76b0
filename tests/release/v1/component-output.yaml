greeting: "`hello`"
queue: single.shop
grants: single=nvidia.com/mig-1g.10gb
guaranteed: "1"
cpu: "8"
balancers: 1
dns: 1087Mi
nodes:
- "1/7"
state: true
mutates:
- admissionregistration.k8s.io
- - pods
- Fail
names:
- sublet/dedicated
- gpu-fraction
- nvidia.com/gpu
- kai.scheduler/node-pool
- kai.scheduler/queue
- kai-scheduler
- 169.254.42.42/32
types:
- true
- true
- false
- true
- true
- true
annotations:
- argocd.argoproj.io/compare-options
- argocd.argoproj.io/sync-options
- kustomize.toolkit.fluxcd.io/force
- kustomize.toolkit.fluxcd.io/prune
object:
  apiVersion: v1
  kind: ConfigMap
  metadata:
    name: example
