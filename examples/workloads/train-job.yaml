# Two nodes of a runtime that the platform team has installed.
apiVersion: trainer.kubeflow.org/v1alpha1
kind: TrainJob
metadata:
  name: train-job
spec:
  runtimeRef:
    name: torch-distributed
  trainer:
    image: registry.example.com/train:1
    numNodes: 2
    resourcesPerNode:
      limits: {nvidia.com/gpu: 1}
