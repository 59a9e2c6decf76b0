# A step on one GPU, for workflows to refer to.
apiVersion: argoproj.io/v1alpha1
kind: WorkflowTemplate
metadata:
  name: workflow-template
spec:
  entrypoint: train
  templates:
  - name: train
    container:
      image: registry.example.com/train:1
      command: [python, train.py]
      resources:
        limits: {nvidia.com/gpu: 1}
