# Where a pod may run, and what it may ask for there.

- name: state
  judges: [pods]
  when: create
  why: A suspended tenant starts nothing new, though its vCluster stays up. A retired one starts nothing at all.
  holds: |
    variables.state == 'active'
    || (variables.state == 'suspended' && (variables.controlPlane || variables.coreDns))
  message: "nothing new starts until `state: active` is back in the tenant's file. It is now"
  detail: variables.state
  cases:
  - {about: starting while suspended, tenant: paused, denied: {}, admitted: {like: core-dns}}
  - {about: starting once retired, like: core-dns, denied: {tenant: gone}}

- name: node-name
  judges: [pods]
  when: create
  why: A pod that names its node goes round every scheduler, and so round its queue.
  holds: variables.spec.?nodeName.orValue('') == ''
  message: remove spec.nodeName; to pick a node, use a nodeSelector on kubernetes.io/hostname.
  cases:
  - about: naming a node
    denied: {spec: {nodeName: gpu-1}}
    admitted: {spec: {nodeSelector: {kubernetes.io/hostname: gpu-1}}}

- name: scheduler
  judges: [pods]
  when: create
  why: Only KAI counts GPUs against a queue.
  holds: "!variables.gpu || variables.kai"
  message: >-
    a pod that uses a GPU needs schedulerName: kai-scheduler. Where defaults are filled in, the label
    kai.scheduler/node-pool=<pool> is enough.
  detail: variables.granted
  cases:
  - {about: a GPU without KAI, like: gpu-pod, denied: {spec: {schedulerName: default-scheduler}}}
  - about: a GPU in an init container
    denied: {init: {resources: {limits: {nvidia.com/gpu: "1"}}}}
    admitted: {init: {resources: {limits: {nvidia.com/gpu: "0"}}}}
  - {about: a slice without KAI, denied: {container: {resources: {limits: {nvidia.com/mig-3g.40gb: "1"}}}}}
  - {about: a fraction without KAI, tenant: playground, denied: {annotations: {gpu-fraction: "0.5"}}}

- name: queue
  judges: [pods, owners]
  why: KAI does not check whose a queue is, and prefers the labels of a pod's topmost owner to the pod's own.
  holds: |
    variables.setLabels.all(key,
      (key != 'kai.scheduler/node-pool' || variables.labels[key] in variables.pools)
      && (key != 'kai.scheduler/queue'
        || variables.pools.exists(pool, variables.labels[key] == pool + '.' + variables.tenant)))
  message: "use a pool of your own: label kai.scheduler/node-pool=<pool> and kai.scheduler/queue=<pool>.<tenant>."
  detail: variables.granted
  cases:
  - {about: another's queue, like: gpu-pod, denied: {labels: {kai.scheduler/queue: whole.serving}}}
  - {about: the root queue, like: gpu-pod, denied: {labels: {kai.scheduler/queue: whole}}}
  - {about: another's pool, like: gpu-pod, denied: {labels: {kai.scheduler/node-pool: reserved}}}
  - about: another's queue on the owner
    like: job
    denied: {labels: {kai.scheduler/queue: whole.serving}}
    admitted: {labels: {kai.scheduler/queue: whole.genomics}}

- name: queue-of-pool
  judges: [pods]
  when: create
  why: Each pool has a scheduler and queues of its own. A pod without both labels would wait for ever.
  holds: |
    !variables.kai || (variables.pool in variables.pools
      && variables.labels[?'kai.scheduler/queue'].orValue('') == variables.pool + '.' + variables.tenant)
  message: a pod for KAI needs the labels kai.scheduler/node-pool=<pool> and kai.scheduler/queue=<pool>.<tenant>.
  detail: variables.granted
  cases:
  - {about: no queue, like: gpu-pod, denied: {labels: {kai.scheduler/queue: null}}}
  - {about: no pool, like: gpu-pod, denied: {labels: {kai.scheduler/node-pool: null}}}
  - {about: a queue of another own pool, like: gpu-pod, denied: {labels: {kai.scheduler/queue: mig.genomics}}}

- name: fraction
  judges: [pods]
  when: create
  why: A fraction shares its card's memory with others, and KAI rounds a very small one to nothing.
  holds: |
    !variables.fraction || ((variables.pool + '=gpu-fraction') in variables.grants
      && variables.annotations[?'gpu-fraction'].orValue('0.5').matches('^0?[.](0[1-9]|[1-9])[0-9]*$'))
  message: gpu-fraction (0.01 to 0.99) and gpu-memory work only on a fractions pool; elsewhere set a resource limit.
  detail: variables.granted
  cases:
  - {about: a fraction of a whole GPU, like: gpu-pod, denied: {annotations: {gpu-fraction: "0.25"}}}
  - {about: GPU memory on time slices, like: share-pod, denied: {annotations: {gpu-memory: "2000"}}}
  - about: a fraction that KAI rounds to nothing
    like: fraction-pod
    denied: {annotations: {gpu-fraction: "0.001"}}
    admitted: {annotations: {gpu-fraction: "0.01"}}

- name: resource
  judges: [pods]
  when: create
  why: A queue counts all MIG profiles as one number, and a renamed GPU resource not at all.
  holds: |
    variables.gpuLimits.all(limits, limits.all(name, !name.startsWith('nvidia.com/')
      || string(limits[name]) == '0' || (variables.pool + '=' + name) in variables.grants))
  message: ask for a resource that you are granted in this pool.
  detail: variables.granted
  cases:
  - {about: a profile not granted, like: mig-pod, denied: {container: {resources: {limits: {nvidia.com/mig-1g.10gb: "1"}}}}}
  - {about: a renamed share, like: gpu-pod, denied: {container: {resources: {limits: {nvidia.com/gpu.shared: "1"}}}}}

- name: one-share
  judges: [pods]
  when: create
  why: Two shares may be turns on the same card, so the device plugin fails such a container after it is placed.
  holds: |
    !(variables.pool in variables.sharePools)
    || variables.gpuLimits.all(limits, string(limits['nvidia.com/gpu']) == '1')
  message: "on a time-sliced or MPS pool, a container takes one share: write nvidia.com/gpu: 1."
  cases:
  - {about: two shares, like: share-pod, denied: {container: {resources: {limits: {nvidia.com/gpu: "2"}}}}}

- name: node-selector
  judges: [pods]
  when: create
  why: The selector binds a pod to its pool, whatever it tolerates.
  holds: |
    variables.gpu
      ? variables.selector[?'kai.scheduler/node-pool'].orValue('') == variables.pool
      : !('dedicated-cpu' in variables.flags) || variables.selector[?'sublet/dedicated'].orValue('') == variables.tenant
  message: >-
    a GPU pod needs the nodeSelector kai.scheduler/node-pool=<its pool>; with CPU nodes of your own, any other pod
    needs sublet/dedicated=<tenant>.
  cases:
  - {about: another pool's nodes, like: gpu-pod, denied: {spec: {nodeSelector: {kai.scheduler/node-pool: reserved}}}}
  - about: shared CPU nodes
    tenant: apart
    denied: {}
    admitted: {spec: {nodeSelector: {sublet/dedicated: apart}, tolerations: [{key: sublet/dedicated, value: apart}]}}

- name: toleration
  judges: [pods]
  why: Taints keep other pods off GPU nodes and dedicated nodes.
  # Some clouds add a toleration without a value for each GPU resource. The selector still binds that pod.
  holds: |
    variables.spec.?tolerations.orValue([]).all(t,
      (!variables.created && t in variables.old.spec.?tolerations.orValue([]))
      || t.?key.orValue('').matches('^node[.]kubernetes[.]io/(not-ready|unreachable|unschedulable|[a-z]+-pressure)$')
      || (t.?key.orValue('') == 'sublet/dedicated' && t.?value.orValue('') == variables.tenant)
      || (t.?key.orValue('').startsWith('nvidia.com/') && variables.gpu && t.?value.orValue('') in ['', variables.pool]))
  message: remove this toleration. Only a pod that uses a GPU may tolerate nvidia.com/gpu, and only for its own pool.
  cases:
  - {about: tolerating everything, like: gpu-pod, denied: {spec: {tolerations: [{operator: Exists}]}}}
  - {about: tolerating another pool, like: gpu-pod, denied: {spec: {tolerations: [{key: nvidia.com/gpu, value: reserved}]}}}
  - {about: squatting on GPU nodes, denied: {spec: {tolerations: [{key: nvidia.com/gpu, value: whole}]}}}
  - {about: another's CPU nodes, denied: {spec: {tolerations: [{key: sublet/dedicated, value: apart}]}}}
