# A CPU head and two GPU workers.
apiVersion: ray.io/v1
kind: RayCluster
metadata:
  name: ray-cluster
spec:
  headGroupSpec:
    template:
      spec:
        containers:
        - name: head
          image: registry.example.com/ray:1
          resources:
            limits: {cpu: 1, memory: 2Gi}
  workerGroupSpecs:
  - groupName: gpu
    replicas: 2
    minReplicas: 2
    maxReplicas: 4
    template:
      spec:
        containers:
        - name: worker
          image: registry.example.com/ray:1
          resources:
            limits: {nvidia.com/gpu: 1}
