# A CPU driver and two GPU workers. JobSet fills in completionMode and restartPolicy only on creation,
# so a manifest without them cannot be applied twice.
apiVersion: jobset.x-k8s.io/v1alpha2
kind: JobSet
metadata:
  name: job-set
spec:
  replicatedJobs:
  - name: driver
    template:
      spec:
        completionMode: Indexed
        completions: 1
        parallelism: 1
        template:
          spec:
            restartPolicy: Never
            containers:
            - name: driver
              image: registry.example.com/train:1
              resources:
                limits: {cpu: 1, memory: 2Gi}
  - name: workers
    template:
      spec:
        completionMode: Indexed
        completions: 2
        parallelism: 2
        template:
          spec:
            restartPolicy: Never
            containers:
            - name: workers
              image: registry.example.com/train:1
              resources:
                limits: {nvidia.com/gpu: 1}
