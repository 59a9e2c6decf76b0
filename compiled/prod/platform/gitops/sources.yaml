apiVersion: source.toolkit.fluxcd.io/v1
kind: GitRepository
metadata:
  name: sublet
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
apiVersion: source.toolkit.fluxcd.io/v1
kind: HelmRepository
metadata:
  name: sublet-vcluster
  namespace: flux-system
spec:
  interval: 1h
  url: https://charts.loft.sh
