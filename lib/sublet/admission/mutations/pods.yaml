# What is filled in on a new pod. Each entry is CEL for a list of JSON patches; an ApplyConfiguration may not touch
# a selector or a list of tolerations.

# Inside a vCluster, and on the host for a namespace tenant.
placement:
- |
  variables.pool == '' ? [] :
  (variables.scheduler != 'default-scheduler' ? []
    : [JSONPatch{op: 'add', path: '/spec/schedulerName', value: 'kai-scheduler'}])
  + (has(variables.meta.labels) ? [] : [JSONPatch{op: 'add', path: '/metadata/labels', value: {}}])
  + ('kai.scheduler/node-pool' in variables.labels ? []
    : [JSONPatch{op: 'add', path: '/metadata/labels/kai.scheduler~1node-pool', value: variables.pool}])
  + ('kai.scheduler/queue' in variables.labels ? []
    : [JSONPatch{op: 'add', path: '/metadata/labels/kai.scheduler~1queue', value: variables.pool + '.' + variables.tenant}])
- |
  variables.nodeValue == '' || variables.nodeLabel in variables.selector ? [] :
  (has(variables.spec.nodeSelector) ? [] : [JSONPatch{op: 'add', path: '/spec/nodeSelector', value: {}}])
  + [JSONPatch{op: 'add', path: '/spec/nodeSelector/' + variables.nodeLabel.replace('/', '~1'), value: variables.nodeValue}]
- |
  size(variables.missingTolerations) == 0 ? [] :
  (has(variables.spec.tolerations) ? [] : [JSONPatch{op: 'add', path: '/spec/tolerations', value: []}])
  + variables.missingTolerations.map(t, JSONPatch{op: 'add', path: '/spec/tolerations/-', value: t})
- |
  !variables.usesGpu || !(variables.pool in variables.poolRuntimes) || has(variables.spec.runtimeClassName) ? [] :
  [JSONPatch{op: 'add', path: '/spec/runtimeClassName', value: variables.poolRuntimes[variables.pool]}]
- |
  !variables.usesGpu || !(variables.pool in variables.mpsUsers) || variables.spec.?securityContext.?runAsUser.hasValue() ? [] :
  (has(variables.spec.securityContext) ? [] : [JSONPatch{op: 'add', path: '/spec/securityContext', value: {}}])
  + [JSONPatch{op: 'add', path: '/spec/securityContext/runAsUser', value: variables.mpsUsers[variables.pool]}]
# For a pod with both of Spark's labels and no owner but a pod, KAI takes the second for its group's name. A gang
# makes use of that. A real Spark pod loses the first, which Spark does not need, and is scheduled alone.
- |
  variables.gang != ''
    ? [JSONPatch{op: 'add', path: '/metadata/labels/spark-app-name', value: 'gang'},
      JSONPatch{op: 'add', path: '/metadata/labels/spark-app-selector', value: variables.gang}]
  : variables.toKai && 'spark-app-name' in variables.labels && 'spark-app-selector' in variables.labels
    && !variables.labels['spark-app-selector'].startsWith(variables.gangPrefix)
    ? [JSONPatch{op: 'remove', path: '/metadata/labels/spark-app-name'}] : []

# The syncer erases priorityClassName, and lets labels through.
inside:
- |
  variables.pool == '' || size(variables.classes) == 0 || 'priorityClassName' in variables.labels ? [] :
  [JSONPatch{op: 'add', path: '/metadata/labels/priorityClassName', value: variables.chosenClass}]

# On the host, for every tenant.
host:
# The class moves a pod from the exact quota to the backlog, and keeps KAI from choosing one by the owner's kind.
# The API server then looks up its priority again.
- |
  !variables.toKai || size(variables.classes) == 0 || variables.className in variables.classes
    || (variables.className != '' && !variables.classIsTheDefault) ? [] :
  [JSONPatch{op: 'add', path: '/spec/priorityClassName', value: variables.chosenClass}]
  + (has(variables.spec.priority) ? [JSONPatch{op: 'remove', path: '/spec/priority'}] : [])
  + (has(variables.spec.preemptionPolicy) ? [JSONPatch{op: 'remove', path: '/spec/preemptionPolicy'}] : [])
# The LimitRange has given its default limit even to a container that requests more. Its annotation says which
# limits those are, as in `cpu, memory limit for container main`.
- |
  variables.amounts.filter(amount, amount.name in amount.of.requests && amount.name in amount.of.limits
    && variables.annotations['kubernetes.io/limit-ranger'].matches(amount.name + '[^;]* limit for ' + amount.of.called + '(;|$)')
    && quantity(string(amount.of.requests[amount.name])).asApproximateFloat()
      > quantity(string(amount.of.limits[amount.name])).asApproximateFloat())
  .map(amount,
    JSONPatch{op: 'add', path: amount.of.at + '/resources/limits/' + amount.name, value: amount.of.requests[amount.name]})
