# The labels and annotations by which KAI counts, groups and ranks pods.

- name: frozen
  judges: [pods]
  when: update
  why: KAI counts a running pod by what its labels and annotations say now.
  holds: |
    variables.touchedLabels.all(key, !(key in ['kai.scheduler/queue', 'kai.scheduler/node-pool']))
    && variables.touchedAnnotations.all(key, !key.startsWith('gpu-fraction')
      && !(key in ['gpu-memory', 'runai/shared-gpu-configmap']))
  message: a pod's queue, pool and GPU fraction cannot change; create a new pod.
  cases:
  - about: moving to another own queue
    like: fraction-pod
    via: update
    denied: {labels: {kai.scheduler/queue: sliced.playground}}
    admitted: {labels: {version: "2"}}
  - {about: leaving the pool, like: fraction-pod, via: update, denied: {labels: {kai.scheduler/node-pool: null}}}
  - {about: shrinking a fraction, like: fraction-pod, via: update, denied: {annotations: {gpu-fraction: "0.01"}}}

- name: kai-internal
  judges: [pods, owners]
  why: KAI trusts the keys that it sets itself. It joins a pod to a group by name alone, across namespaces.
  holds: |
    variables.byKai || (
      variables.touchedLabels.all(key, !key.startsWith('runai-gpu-group')
        && (!key.startsWith('kai.scheduler/')
          || key in ['kai.scheduler/queue', 'kai.scheduler/node-pool', 'kai.scheduler/preemptibility'])
        && (key != 'app' || variables.labels[?key].orValue('') != 'kai-resource-reservation'))
      && variables.touchedAnnotations.all(key, !(key in ['pod-group-name', 'received-resource-type'])
        && !key.startsWith('nvidia.com/mig-')
        && (!key.startsWith('kai.scheduler/')
          || key.startsWith('kai.scheduler/topology') || key == 'kai.scheduler/batch-min-member')))
  message: >-
    KAI sets pod-group-name, received-resource-type, runai-gpu-group, nvidia.com/mig-* and most kai.scheduler/* keys
    itself; do not add, change or remove them.
  cases:
  - {about: another's pod group, like: gpu-pod, denied: {annotations: {pod-group-name: theirs}}}
  - about: skipping the grouper
    like: gpu-pod
    denied: {annotations: {kai.scheduler/skip-podgrouper: "true"}}
    admitted: {annotations: {kai.scheduler/topology: whole}}
  - {about: a GPU group, like: fraction-pod, denied: {labels: {runai-gpu-group: theirs}}}
  - about: posing as a reservation
    like: gpu-pod
    denied: {labels: {app: kai-resource-reservation}}
    admitted: {labels: {app: trainer}}
  - {about: a pod group on the owner, like: job, denied: {annotations: {pod-group-name: theirs}}}
  - about: marking a pod as KAI does
    like: gpu-pod
    via: update
    denied: {annotations: {pod-group-name: pg-probe}}
    admitted: {annotations: {pod-group-name: pg-probe}, by: pod-grouper}

- name: spark-group
  judges: [pods]
  why: KAI takes this label for the whole name of the pod's group.
  holds: "!variables.kai || !('spark-app-selector' in variables.touchedLabels)"
  message: remove the label spark-app-selector; KAI names pod groups after it.
  cases:
  - {about: a Spark group, like: gpu-pod, denied: {labels: {spark-app-selector: theirs}}}

- name: fraction-configmap
  judges: [pods]
  when: create
  why: KAI writes a fraction's GPU into the ConfigMap that this annotation names, and only those names are guarded.
  holds: |
    !('runai/shared-gpu-configmap' in variables.annotations)
    || (variables.fraction && variables.annotations['runai/shared-gpu-configmap'].endsWith('-shared-gpu'))
  message: remove the annotation runai/shared-gpu-configmap; KAI sets it.
  cases:
  - {about: a ConfigMap of one's own, like: fraction-pod, denied: {annotations: {runai/shared-gpu-configmap: mine}}}

- name: priority-label
  judges: [pods, owners]
  why: KAI prefers these labels to a pod's own priorityClassName.
  holds: |
    variables.setLabels.all(key,
      (key != 'priorityClassName' || variables.labels[key] in variables.classes)
      && (key != 'kai.scheduler/preemptibility' || variables.labels[key] == 'preemptible'
        || variables.classes.exists(name, name in ['build', 'inference'])))
  message: "the labels priorityClassName and kai.scheduler/preemptibility must stay within the classes of your tier:"
  detail: variables.classes.join(', ')
  cases:
  - about: a class by label
    like: job
    tenant: audited
    denied: {labels: {priorityClassName: build}}
    admitted: {labels: {priorityClassName: train}}
  - about: never being preempted
    like: gpu-pod
    tenant: audited
    denied: {labels: {kai.scheduler/preemptibility: non-preemptible}}
    admitted: {labels: {kai.scheduler/preemptibility: preemptible}}

- name: priority
  judges: [pods]
  when: create
  why: The default scheduler would evict other tenants' control planes for a pod with a higher class.
  holds: |
    variables.spec.?priorityClassName.orValue('') == ''
    || (variables.kai ? variables.spec.priorityClassName in variables.classes : variables.spec.?priority.orValue(1) <= 0)
  message: "only GPU pods may set priorityClassName, to one of:"
  detail: variables.classes.join(', ')
  cases:
  - about: a class above the tier
    like: gpu-pod
    tenant: audited
    denied: {spec: {priorityClassName: inference}}
    admitted: {spec: {priorityClassName: train}}
  - {about: a system class, denied: {spec: {priorityClassName: system-node-critical}}}
