apiVersion: source.toolkit.fluxcd.io/v1
kind: GitRepository
metadata:
  name: sublet-root
  namespace: flux-system
spec:
  interval: 1m
  url: https://git.example.com/platform.git
  ref:
    branch: main
  ignore: |
    /*
    !/compiled/
    /compiled/*
    !/compiled/prod/
---
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata:
  name: sublet-root
  namespace: flux-system
spec:
  interval: 10m
  retryInterval: 30s
  sourceRef:
    kind: GitRepository
    name: sublet-root
  path: "./compiled/prod/platform/gitops"
  prune: true
  deletionPolicy: Orphan
