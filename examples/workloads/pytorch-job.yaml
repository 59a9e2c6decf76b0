# A CPU master and two GPU workers.
apiVersion: kubeflow.org/v1
kind: PyTorchJob
metadata:
  name: pytorch-job
spec:
  pytorchReplicaSpecs:
    Master:
      replicas: 1
      template:
        spec:
          containers:
          - name: pytorch
            image: registry.example.com/train:1
            resources:
              limits: {cpu: 1, memory: 2Gi}
    Worker:
      replicas: 2
      template:
        spec:
          containers:
          - name: pytorch
            image: registry.example.com/train:1
            resources:
              limits: {nvidia.com/gpu: 1}
