# A CPU chief and two GPU workers.
apiVersion: kubeflow.org/v1
kind: TFJob
metadata:
  name: tf-job
spec:
  tfReplicaSpecs:
    Chief:
      replicas: 1
      template:
        spec:
          containers:
          - name: tensorflow
            image: registry.example.com/train:1
            resources:
              limits: {cpu: 1, memory: 2Gi}
    Worker:
      replicas: 2
      template:
        spec:
          containers:
          - name: tensorflow
            image: registry.example.com/train:1
            resources:
              limits: {nvidia.com/gpu: 1}
