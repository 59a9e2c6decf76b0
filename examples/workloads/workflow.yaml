# One step on one GPU.
apiVersion: argoproj.io/v1alpha1
kind: Workflow
metadata:
  name: workflow
spec:
  entrypoint: train
  templates:
  - name: train
    container:
      image: registry.example.com/train:1
      command: [python, train.py]
      resources:
        limits: {nvidia.com/gpu: 1}
