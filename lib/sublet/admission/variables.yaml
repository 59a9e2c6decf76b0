# What the rules may refer to. A policy gets only the variables that its rules need, in this order.

# The request
new: dyn(object)
# On creation, Kyverno passes an empty object where the API server passes null.
created: oldObject == null || !has(dyn(oldObject).metadata)
# On creation the object stands in for its own past, so that "unchanged" needs no special case.
old: "variables.created ? dyn(object) : dyn(oldObject)"
user: string(dyn(request).?userInfo.?username.orValue(''))
byPlatform: |
  'system:masters' in dyn(request).?userInfo.?groups.orValue([])
  || (variables.user.startsWith('system:')
    && !variables.user.startsWith('system:serviceaccount:' + dyn(namespaceObject).metadata.name + ':'))
byKai: variables.user.startsWith('system:serviceaccount:kai-scheduler:')

# The tenant, as its Namespace describes it
tenant: string(dyn(namespaceObject).metadata.labels['sublet/tenant'])
isolation: string(dyn(namespaceObject).metadata.labels[?'sublet/isolation'].orValue(''))
state: string(dyn(namespaceObject).metadata.labels[?'sublet/state'].orValue(''))
facts: dyn(namespaceObject).metadata.?annotations.orValue({})
grants: string(variables.facts[?'sublet/grants'].orValue('')).split(',').filter(item, item != '')
sharePools: string(variables.facts[?'sublet/share-pools'].orValue('')).split(',').filter(item, item != '')
classes: string(variables.facts[?'sublet/priority-classes'].orValue('')).split(',').filter(item, item != '')
registries: string(variables.facts[?'sublet/registries'].orValue('')).split(',').filter(item, item != '')
flags: string(variables.facts[?'sublet/flags'].orValue('')).split(',')
pools: variables.grants.map(grant, grant.split('=')[0])
granted: "'Granted: ' + (size(variables.grants) == 0 ? 'no GPUs' : variables.grants.join(', '))"

# Any object's metadata
labels: variables.new.metadata.?labels.orValue({})
annotations: variables.new.metadata.?annotations.orValue({})
oldLabels: variables.old.metadata.?labels.orValue({})
oldAnnotations: variables.old.metadata.?annotations.orValue({})
# The keys that this request sets or changes. Judging only these keeps an object editable, and deletable,
# after its tenant has lost the grant that admitted it.
setLabels: |
  variables.labels.filter(key, variables.created
    || !(key in variables.oldLabels) || variables.oldLabels[key] != variables.labels[key])
setAnnotations: |
  variables.annotations.filter(key, variables.created
    || !(key in variables.oldAnnotations) || variables.oldAnnotations[key] != variables.annotations[key])
# The same, and those that it removes.
touchedLabels: variables.setLabels + variables.oldLabels.filter(key, !(key in variables.labels))
touchedAnnotations: variables.setAnnotations + variables.oldAnnotations.filter(key, !(key in variables.annotations))

# A pod
spec: variables.new.spec
containers: |
  variables.spec.containers + variables.spec.?initContainers.orValue([])
  + variables.spec.?ephemeralContainers.orValue([])
oldContainers: |
  variables.old.spec.containers + variables.old.spec.?initContainers.orValue([])
  + variables.old.spec.?ephemeralContainers.orValue([])
gpuLimits: |
  variables.containers.map(c, c.?resources.?limits.orValue({}))
    .filter(limits, limits.exists(name, name.startsWith('nvidia.com/') && string(limits[name]) != '0'))
fraction: variables.annotations.exists(key, key.startsWith('gpu-fraction') || key == 'gpu-memory')
gpu: variables.fraction || size(variables.gpuLimits) > 0
kai: variables.spec.?schedulerName.orValue('') == 'kai-scheduler'
pool: string(variables.labels[?'kai.scheduler/node-pool'].orValue(''))
selector: variables.spec.?nodeSelector.orValue({})
runtime: string(variables.spec.?runtimeClassName.orValue(''))
# The syncer gives every pod of the tenant's another service account and its own label.
controlPlane: |
  variables.isolation != 'namespace' && !('vcluster.loft.sh/managed-by' in variables.labels)
  && variables.spec.?serviceAccountName.orValue('') == 'vc-' + variables.tenant
coreDns: |
  variables.isolation != 'namespace' && !variables.gpu
  && variables.containers.all(c, c.image.startsWith('docker.io/coredns/coredns:'))
# The images that this request brings, without vCluster's own.
tenantImages: |
  variables.containers
    .filter(c, !variables.controlPlane && !variables.coreDns)
    .filter(c, variables.created || !variables.oldContainers.exists(o, o.name == c.name && o.image == c.image))
    .filter(c, variables.isolation == 'namespace' || c.name != 'vcluster-rewrite-hosts'
      || !c.image.startsWith('mirror.gcr.io/library/alpine:'))
    .map(c, string(c.image))
