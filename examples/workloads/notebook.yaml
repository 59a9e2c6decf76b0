# One GPU to work on by hand.
apiVersion: kubeflow.org/v1
kind: Notebook
metadata:
  name: notebook
spec:
  template:
    spec:
      containers:
      - name: notebook
        image: registry.example.com/jupyter:1
        resources:
          limits: {nvidia.com/gpu: 1}
