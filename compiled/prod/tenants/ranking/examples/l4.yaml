apiVersion: v1
kind: Pod
metadata:
  name: try-l4
  labels:
    sublet/tenant: ranking
    kai.scheduler/node-pool: l4
    kai.scheduler/queue: l4.ranking
spec:
  schedulerName: kai-scheduler
  nodeSelector:
    kai.scheduler/node-pool: l4
  priorityClassName: train
  tolerations:
  - key: nvidia.com/gpu
    operator: Equal
    value: l4
    effect: NoSchedule
  restartPolicy: Never
  securityContext:
    runAsNonRoot: true
    runAsUser: 1000
    seccompProfile:
      type: RuntimeDefault
  containers:
  - name: cuda
    image: nvcr.io/nvidia/cuda:12.4.1-base-ubuntu22.04
    command:
    - nvidia-smi
    - "-L"
    resources:
      limits:
        cpu: 100m
        memory: 256Mi
        nvidia.com/gpu: "1"
    securityContext:
      allowPrivilegeEscalation: false
      capabilities:
        drop:
        - ALL
