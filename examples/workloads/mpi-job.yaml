# A CPU launcher and two GPU workers.
apiVersion: kubeflow.org/v2beta1
kind: MPIJob
metadata:
  name: mpi-job
spec:
  slotsPerWorker: 1
  mpiReplicaSpecs:
    Launcher:
      replicas: 1
      template:
        spec:
          containers:
          - name: mpi
            image: registry.example.com/train:1
            resources:
              limits: {cpu: 1, memory: 2Gi}
    Worker:
      replicas: 2
      template:
        spec:
          containers:
          - name: mpi
            image: registry.example.com/train:1
            resources:
              limits: {nvidia.com/gpu: 1}
