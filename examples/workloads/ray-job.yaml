# A script on a cluster of its own, which goes when the script ends.
apiVersion: ray.io/v1
kind: RayJob
metadata:
  name: ray-job
spec:
  entrypoint: python train.py
  shutdownAfterJobFinishes: true
  rayClusterSpec:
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
