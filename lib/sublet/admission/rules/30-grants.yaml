# Which pool a pod belongs to, and what it may ask for there.

- name: resource
  judges: [pods]
  when: create
  why: A queue counts all MIG profiles as one number, and a renamed GPU resource not at all.
  holds: |
    variables.gpuResources.all(names, names.all(name, variables.pool in variables.pools
      ? (variables.pool + '=' + name) in variables.grants
      : variables.grants.exists(grant, grant.endsWith('=' + name))))
  message: you have no grant of this GPU resource here. Ask for one that you have, or add it to your tenant's file.
  detail: variables.granted
  cases:
  - {about: a profile not granted, like: mig-pod, denied: {container: {resources: {limits: {nvidia.com/mig-1g.10gb: "1"}}}}}
  - {about: a renamed share, like: gpu-pod, denied: {container: {resources: {limits: {nvidia.com/gpu.shared: "1"}}}}}
  - {about: a plain pod with a profile not granted, denied: {container: {resources: {limits: {nvidia.com/mig-1g.10gb: "1"}}}}}

- name: fraction
  judges: [pods]
  when: create
  why: A fraction shares its card's memory with others, and KAI rounds a very small one to nothing.
  holds: |
    !variables.fraction || (
      (variables.pool in variables.pools
        ? (variables.pool + '=gpu-fraction') in variables.grants
        : variables.grants.exists(grant, grant.endsWith('=gpu-fraction')))
      && variables.annotations[?'gpu-fraction'].orValue('0.5').matches('^0?[.](0[1-9]|[1-9])[0-9]*$')
      && variables.annotations[?'gpu-fraction-num-devices'].orValue('1').matches('^[1-9][0-9]{0,2}$'))
  message: gpu-fraction (0.01 to 0.99) and gpu-memory work only on a fractions pool; elsewhere set a resource limit.
  detail: variables.granted
  cases:
  - {about: a fraction of a whole GPU, like: gpu-pod, denied: {annotations: {gpu-fraction: "0.25"}}}
  - {about: GPU memory on time slices, like: share-pod, denied: {annotations: {gpu-memory: "2000"}}}
  - about: a fraction that KAI rounds to nothing
    like: fraction-pod
    denied: {annotations: {gpu-fraction: "0.001"}}
    admitted: {annotations: {gpu-fraction: "0.01"}}

- name: queue
  judges: [pods, owners]
  why: KAI does not check whose a queue is, and prefers the labels of a pod's topmost owner to the pod's own.
  holds: |
    variables.setLabels.all(key,
      (key != 'kai.scheduler/node-pool' || variables.labels[key] in variables.pools)
      && (key != 'kai.scheduler/queue'
        || variables.pools.exists(pool, variables.labels[key] == pool + '.' + variables.tenant)))
  message: >-
    this names a queue or a pool that is not yours. Remove the label, or write kai.scheduler/node-pool=<pool> and
    kai.scheduler/queue=<pool>.<tenant>.
  detail: variables.granted
  cases:
  - {about: another's queue, like: gpu-pod, denied: {labels: {kai.scheduler/queue: whole.serving}}}
  - {about: the root queue, like: gpu-pod, denied: {labels: {kai.scheduler/queue: whole}}}
  - {about: another's pool, like: gpu-pod, denied: {labels: {kai.scheduler/node-pool: reserved}}}
  - about: another's queue on the owner
    like: job
    denied: {labels: {kai.scheduler/queue: whole.serving}}
    admitted: {labels: {kai.scheduler/queue: whole.genomics}}

- name: which-pool
  judges: [pods]
  when: create
  why: Nobody can tell which of several pools a pod was meant for.
  holds: |
    variables.pool != '' || variables.asked.all(grant, grant.split('=')[0] == variables.asked[0].split('=')[0])
  message: several of your pools offer this. The label kai.scheduler/node-pool=<pool> is enough to pick one.
  detail: variables.granted
  cases:
  - about: a GPU from any of three pools
    tenant: choosy
    denied: {container: {resources: {limits: {nvidia.com/gpu: "1"}}}}
    admitted: {like: gpu-pod}

- name: scheduler
  judges: [pods]
  when: create
  why: Only KAI counts GPUs against a queue.
  holds: "!variables.gpu || variables.kai"
  message: >-
    a pod that uses a GPU needs schedulerName: kai-scheduler, with the labels, selector and toleration of your
    example Pod. Where defaults are filled in, name no scheduler.
  detail: variables.granted
  cases:
  - {about: a GPU without KAI, like: gpu-pod, denied: {spec: {schedulerName: default-scheduler}}}
  - about: a GPU in an init container
    denied: {init: {resources: {limits: {nvidia.com/gpu: "1"}}}}
    admitted: {init: {resources: {limits: {nvidia.com/gpu: "0"}}}}
  - {about: a slice without KAI, denied: {container: {resources: {limits: {nvidia.com/mig-3g.40gb: "1"}}}}}
  - {about: a fraction without KAI, tenant: playground, denied: {annotations: {gpu-fraction: "0.5"}}}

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

- name: one-share
  judges: [pods]
  when: create
  why: Two shares may be turns on the same card, so the device plugin fails such a container after it is placed.
  holds: |
    !(variables.pool in variables.sharePools)
    || variables.containers.all(c, string(c.?resources.?limits[?'nvidia.com/gpu'].orValue('0')) in ['0', '1'])
  message: "on a time-sliced or MPS pool, a container takes one share: write nvidia.com/gpu: 1."
  cases:
  - {about: two shares, like: share-pod, denied: {container: {resources: {limits: {nvidia.com/gpu: "2"}}}}}

- name: over-limit
  judges: [pods]
  when: create
  why: The pod would wait for ever.
  holds: |
    variables.gpuBounds.map(bound, bound.split('=')).all(bound, bound[0] != variables.pool
      || variables.spec.containers.map(c, quantity(string(c.?resources.?limits[?bound[1]].orValue('0'))).asApproximateFloat())
        .sum() <= double(bound[2]))
  message: "this one pod asks for more than your limit. Ask for less, or raise `limit` in your tenant's file. Limits:"
  detail: variables.gpuBounds.join(', ')
  cases:
  - about: seven GPUs under a limit of six
    like: gpu-pod
    denied: {container: {resources: {limits: {nvidia.com/gpu: "7"}}}}
    admitted: {container: {resources: {limits: {nvidia.com/gpu: "6"}}}}

- name: node-share
  judges: [pods]
  why: A pod that fills a node's CPU or memory makes the GPUs beside its own useless to those who are guaranteed them.
  holds: |
    !variables.kai || !(variables.pool in variables.shares)
    || !(variables.created || dyn(request).?subResource.orValue('') == 'resize')
    || [0, 1].all(index, variables.requested[index] <= variables.share[index] * 1.000001)
  message: >-
    this pod requests more CPU or memory than comes with its GPUs, which would leave other GPUs of the node without.
    Ask for more GPUs, or request at most
  detail: string(variables.share[0]) + ' CPU and ' + string(int(variables.share[1] / 1048576.0)) + 'Mi.'
  cases:
  - about: both GPUs' CPU for one
    like: gpu-pod
    denied: {container: {resources: {limits: {cpu: 8001m}}}}
    admitted: {container: {resources: {limits: {cpu: "16", nvidia.com/gpu: "2"}}}}
  - about: both GPUs' memory for one
    like: gpu-pod
    denied: {container: {resources: {limits: {memory: 49Gi}}}}
    admitted: {container: {resources: {limits: {memory: 48Gi}}}}
  - about: in an init container
    like: gpu-pod
    denied: {init: {resources: {limits: {cpu: "9"}}}}
    admitted: {init: {resources: {limits: {cpu: "8"}}}}
  - {about: in a sidecar, like: gpu-pod, denied: {init: {restartPolicy: Always, resources: {limits: {cpu: "8"}}}, container: {resources: {limits: {cpu: "1"}}}}}
  - {about: for the pod as a whole, like: gpu-pod, denied: {spec: {resources: {requests: {cpu: "9"}, limits: {cpu: "9"}}}}}
  - about: a gang's head that fills a node
    like: head-pod
    denied: {container: {resources: {limits: {cpu: "9"}}}}
    admitted: {container: {resources: {limits: {cpu: "8"}}}}
  - about: a whole GPU's CPU for a quarter
    like: fraction-pod
    denied: {container: {resources: {limits: {cpu: 2100m}}}}
    admitted: {container: {resources: {limits: {cpu: "2"}}}}
  - about: growing later
    like: gpu-pod
    via: resize
    before: {container: {resources: {requests: {cpu: "1"}, limits: {cpu: "12"}}}}
    denied: {container: {resources: {requests: {cpu: "9"}}}}
    admitted: {container: {resources: {requests: {cpu: "8"}}}}

- name: mps-user
  judges: [pods]
  when: create
  why: MPS serves one user ID at a time, so a pod with another would wait for all others on its card to end.
  holds: |
    !(variables.pool in variables.mpsUsers) || variables.containers.all(c,
      string(c.?resources.?limits[?'nvidia.com/gpu'].orValue('0')) == '0'
      || c.?securityContext.?runAsUser.orValue(variables.spec.?securityContext.?runAsUser.orValue(-1))
        == variables.mpsUsers[variables.pool])
  message: all pods on an MPS pool run as one user. Remove runAsUser where defaults are filled in, or set it to
  detail: string(variables.mpsUsers[variables.pool])
  cases:
  - {about: another user, like: mps-pod, denied: {container: {securityContext: {runAsUser: 1001}}}}
