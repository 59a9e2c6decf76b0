# A model server on one GPU.
apiVersion: serving.kserve.io/v1beta1
kind: InferenceService
metadata:
  name: inference-service
spec:
  predictor:
    containers:
    - name: kserve-container
      image: registry.example.com/serve:1
      resources:
        limits: {nvidia.com/gpu: 1}
