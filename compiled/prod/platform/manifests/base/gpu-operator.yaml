apiVersion: v1
kind: ConfigMap
metadata:
  name: sublet-device-plugin
  namespace: kube-system
  annotations:
    kustomize.toolkit.fluxcd.io/prune: disabled
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    argocd.argoproj.io/compare-options: IgnoreExtraneous
data:
  whole: |
    version: v1
    flags:
      migStrategy: none
  time-slicing-4: |
    version: v1
    flags:
      migStrategy: none
    sharing:
      timeSlicing:
        renameByDefault: false
        failRequestsGreaterThanOne: true
        resources:
        - name: nvidia.com/gpu
          replicas: 4
  mig: |
    version: v1
    flags:
      migStrategy: mixed
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: sublet-mig-layouts
  namespace: kube-system
  annotations:
    kustomize.toolkit.fluxcd.io/prune: disabled
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    argocd.argoproj.io/compare-options: IgnoreExtraneous
data:
  config.yaml: |
    version: v1
    mig-configs:
      all-disabled:
      - devices: all
        mig-enabled: false
      h100-8896f1e7:
      - devices: all
        mig-enabled: true
        mig-devices:
          "3g.40gb": 1
          "1g.10gb": 4
