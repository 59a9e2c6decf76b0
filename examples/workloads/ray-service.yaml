# A Ray Serve application on a cluster of its own.
apiVersion: ray.io/v1
kind: RayService
metadata:
  name: ray-service
spec:
  serveConfigV2: |
    applications:
    - {name: model, import_path: "model:app"}
  rayClusterConfig:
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
