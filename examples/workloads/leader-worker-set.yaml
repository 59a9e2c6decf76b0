# One replica: a CPU leader and two GPU workers.
apiVersion: leaderworkerset.x-k8s.io/v1
kind: LeaderWorkerSet
metadata:
  name: leader-worker-set
spec:
  replicas: 1
  leaderWorkerTemplate:
    size: 3
    leaderTemplate:
      spec:
        containers:
        - name: router
          image: registry.example.com/serve:1
          resources:
            limits: {cpu: 1, memory: 2Gi}
    workerTemplate:
      spec:
        containers:
        - name: shard
          image: registry.example.com/serve:1
          resources:
            limits: {nvidia.com/gpu: 1}
