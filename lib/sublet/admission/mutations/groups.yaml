# KAI writes a gang's PodGroup anew for each member, as if that pod were alone in it. This makes it the gang's.

variables:
  group: dyn(object)
  created: oldObject == null || !has(dyn(oldObject).metadata)
  before: dyn(oldObject)

patches:
- "[JSONPatch{op: 'add', path: '/spec/minMember', value: int(variables.group.metadata.annotations['sublet/gang-size'])}]"
# With only its newest member as an owner, the group would go when that pod does, and leave the others uncounted.
- |
  variables.created ? [] :
  variables.before.metadata.?ownerReferences.orValue([])
    .filter(owner, !variables.group.metadata.ownerReferences.exists(other, other.uid == owner.uid))
    .map(owner, JSONPatch{op: 'add', path: '/metadata/ownerReferences/-', value: {
      'apiVersion': string(owner.apiVersion), 'kind': string(owner.kind), 'name': string(owner.name), 'uid': string(owner.uid)}})
# A late member cannot change the standing of those that run.
- |
  variables.created ? [] :
  ['priorityClassName', 'preemptibility'].filter(field, field in variables.before.spec)
    .map(field, JSONPatch{op: 'add', path: '/spec/' + field, value: variables.before.spec[field]})
  + ['priorityClassName', 'preemptibility'].filter(field, !(field in variables.before.spec) && field in variables.group.spec)
    .map(field, JSONPatch{op: 'remove', path: '/spec/' + field})
