# KAI's PodGroups. A refusal shows as an event on the pod, which then waits.

- name: group-queue
  judges: [groups]
  why: A PodGroup is what KAI counts, whichever kind of owner its queue and pool came from.
  holds: |
    (!variables.created && variables.new.spec.?queue.orValue('') == variables.old.spec.?queue.orValue('')
      && !('kai.scheduler/node-pool' in variables.touchedLabels))
    || (variables.groupPool in variables.pools
      && variables.new.spec.?queue.orValue('') == variables.groupPool + '.' + variables.tenant)
  message: >-
    this pod's owner names a queue or a pool that is not yours, or that is not the pod's. Remove the labels
    kai.scheduler/queue and kai.scheduler/node-pool from the owner.
  detail: variables.granted
  cases:
  - {about: another's queue, like: pod-group, denied: {spec: {queue: whole.serving}}}
  - {about: another's pool, like: pod-group, denied: {labels: {kai.scheduler/node-pool: reserved}, spec: {queue: reserved.genomics}}}
  - {about: the default shard, like: pod-group, denied: {labels: {kai.scheduler/node-pool: null}}}
  - about: another's queue later
    like: pod-group
    via: update
    denied: {spec: {queue: whole.serving}}
    admitted: {spec: {minMember: 2}}

- name: group-priority
  judges: [groups]
  why: KAI takes a class from an owner's labels, or else from its kind.
  holds: |
    !(variables.created || variables.standingChanges)
    || ((variables.groupClass == '' || variables.groupClass in variables.classes)
      && (variables.preemptibility != 'non-preemptible' || variables.classes.exists(name, name in ['build', 'inference'])))
  message: "this workload would get a priority that your tier lacks. Give its pods a priorityClassName, one of:"
  detail: variables.classes.join(', ')
  cases:
  - {about: a class above the tier, like: pod-group, tenant: audited, denied: {spec: {priorityClassName: inference}}}
  - about: never being preempted
    like: pod-group
    denied: {tenant: audited, spec: {preemptibility: non-preemptible}}
    admitted: {spec: {preemptibility: non-preemptible}}

- name: group-standing
  judges: [groups]
  when: update
  why: KAI checks that non-preemptible work fits a guarantee only when it starts.
  holds: |
    !variables.standingChanges || variables.preemptibility == 'preemptible'
    || (variables.preemptibility == '' && variables.groupClass in ['train', 'build-preemptible'])
  message: a workload cannot become non-preemptible once it exists. Delete it, and create it with the new class.
  cases:
  - about: a borrower that turns into inference
    like: pod-group
    via: update
    denied: {spec: {priorityClassName: inference}}
    admitted: {spec: {priorityClassName: build-preemptible}}
  - {about: a borrower that says so, like: pod-group, via: update, denied: {spec: {preemptibility: non-preemptible}}}

- name: gang-group
  judges: [groups]
  why: Without the host's mutation, a gang's pods would start one by one, and lose their group with its newest member.
  holds: |
    !variables.new.metadata.?name.orValue('').startsWith('g.')
    || (variables.new.metadata.name.startsWith('g.' + variables.tenant + '.')
      && string(variables.new.spec.?minMember.orValue(0)) == variables.annotations[?'sublet/gang-size'].orValue(''))
  message: this gang's group is not yours, or has not been given its size. Ask the platform team to check sublet-gang-groups.
  cases:
  - about: another's gang
    like: pod-group
    before: {annotations: {sublet/gang-size: "1"}}
    denied: {name: g.serving.run}
    admitted: {name: g.genomics.run}
  - {about: a gang of eight that starts at one, like: pod-group, denied: {name: g.genomics.run, annotations: {sublet/gang-size: "8"}}}

- name: group-in-use
  judges: [group-deletion]
  when: delete
  why: A queue counts only pods that have a group, and a group goes with its owner, which the pods can outlive.
  holds: variables.byAdmin || size(variables.old.?status.?resourcesStatus.?requested.orValue({})) == 0
  message: this group still has pods. It is deleted once they have ended.
  cases:
  - about: collecting a group whose pods run
    like: pod-group
    via: delete
    by: kubernetes
    denied: {before: {status: {resourcesStatus: {requested: {nvidia.com/gpu: "1"}}}}}
