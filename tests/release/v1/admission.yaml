apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: sublet-pods
spec:
  failurePolicy: Fail
  matchConstraints:
    namespaceSelector:
      matchExpressions:
      - key: sublet/tenant
        operator: Exists
    resourceRules:
    - apiGroups:
      - ""
      apiVersions:
      - v1
      operations:
      - CREATE
      - UPDATE
      resources:
      - pods
      - pods/ephemeralcontainers
  variables:
  - name: new
    expression: dyn(object)
  - name: created
    expression: oldObject == null || !has(dyn(oldObject).metadata)
  - name: old
    expression: 'variables.created ? dyn(object) : dyn(oldObject)'
  - name: tenant
    expression: string(dyn(namespaceObject).metadata.labels['sublet/tenant'])
  - name: user
    expression: string(dyn(request).?userInfo.?username.orValue(''))
  - name: byPlatform
    expression: |-
      'system:masters' in dyn(request).?userInfo.?groups.orValue([])
      || (variables.user.startsWith('system:')
      && !variables.user.startsWith('system:serviceaccount:' + dyn(namespaceObject).metadata.name + ':'))
  - name: labels
    expression: variables.new.metadata.?labels.orValue({})
  - name: annotations
    expression: variables.new.metadata.?annotations.orValue({})
  - name: oldLabels
    expression: variables.old.metadata.?labels.orValue({})
  - name: oldAnnotations
    expression: variables.old.metadata.?annotations.orValue({})
  - name: touchedLabels
    expression: |-
      variables.labels.filter(k, variables.created
      || !(k in variables.oldLabels) || variables.oldLabels[k] != variables.labels[k])
      + variables.oldLabels.filter(k, !(k in variables.labels))
  - name: touchedAnnotations
    expression: |-
      variables.annotations.filter(k, variables.created
      || !(k in variables.oldAnnotations) || variables.oldAnnotations[k] != variables.annotations[k])
      + variables.oldAnnotations.filter(k, !(k in variables.annotations))
  - name: grants
    expression: string(dyn(namespaceObject).metadata.?annotations.orValue({})[?'sublet/grants'].orValue('')).split(',').filter(item, item != '')
  - name: pools
    expression: variables.grants.map(g, g.split('=')[0])
  - name: classes
    expression: string(dyn(namespaceObject).metadata.?annotations.orValue({})[?'sublet/priority-classes'].orValue('')).split(',').filter(item, item != '')
  - name: byKai
    expression: variables.user.startsWith('system:serviceaccount:kai-scheduler:')
  - name: spec
    expression: variables.new.spec
  - name: containers
    expression: variables.spec.containers + variables.spec.?initContainers.orValue([]) + variables.spec.?ephemeralContainers.orValue([])
  - name: oldContainers
    expression: variables.old.spec.containers + variables.old.spec.?initContainers.orValue([]) + variables.old.spec.?ephemeralContainers.orValue([])
  - name: isolation
    expression: string(dyn(namespaceObject).metadata.labels[?'sublet/isolation'].orValue(''))
  - name: state
    expression: string(dyn(namespaceObject).metadata.labels[?'sublet/state'].orValue(''))
  - name: flags
    expression: string(dyn(namespaceObject).metadata.?annotations.orValue({})[?'sublet/flags'].orValue('')).split(',').filter(item, item != '')
  - name: registries
    expression: string(dyn(namespaceObject).metadata.?annotations.orValue({})[?'sublet/registries'].orValue('')).split(',').filter(item, item != '')
  - name: gpuLimits
    expression: |-
      variables.containers.map(c, c.?resources.?limits.orValue({}))
      .filter(l, l.exists(k, k.startsWith('nvidia.com/') && string(l[k]) != '0'))
  - name: fraction
    expression: variables.annotations.exists(k, k.startsWith('gpu-fraction') || k == 'gpu-memory')
  - name: gpu
    expression: variables.fraction || size(variables.gpuLimits) > 0
  - name: kai
    expression: variables.spec.?schedulerName.orValue('') == 'kai-scheduler'
  - name: pool
    expression: string(variables.labels[?'kai.scheduler/node-pool'].orValue(''))
  - name: selector
    expression: variables.spec.?nodeSelector.orValue({})
  - name: runtime
    expression: string(variables.spec.?runtimeClassName.orValue(''))
  - name: controlPlane
    expression: |-
      variables.isolation != 'namespace' && !('vcluster.loft.sh/managed-by' in variables.labels)
      && variables.spec.?serviceAccountName.orValue('') == 'vc-' + variables.tenant
  - name: coreDns
    expression: |-
      variables.isolation != 'namespace' && !variables.gpu
      && variables.containers.all(c, c.image.startsWith('docker.io/coredns/coredns:'))
  validations:
  - expression: |-
      !variables.created || variables.state == 'active'
      || (variables.state == 'suspended' && (variables.controlPlane || variables.coreDns))
    message: 'sublet/state: nothing new starts until `state: active` is back in the tenant''s file. It is now'
    messageExpression: "\"sublet/state: nothing new starts until `state: active` is back in the tenant's file. It is now \" + variables.state"
  - expression: "!variables.created || variables.spec.?nodeName.orValue('') == ''"
    message: 'sublet/node-name: remove spec.nodeName; to pick a node, use a nodeSelector on kubernetes.io/hostname.'
  - expression: "!variables.created || !variables.gpu || variables.kai"
    message: 'sublet/scheduler: a pod that uses a GPU needs schedulerName: kai-scheduler. Where defaults are filled in, the label kai.scheduler/node-pool=<pool> is enough.'
    messageExpression: "\"sublet/scheduler: a pod that uses a GPU needs schedulerName: kai-scheduler. Where defaults are filled in, the label kai.scheduler/node-pool=<pool> is enough. \" + 'Granted: ' + (size(variables.grants) == 0 ? 'no GPUs' : variables.grants.join(', '))"
  - expression: |-
      !variables.created || !variables.kai || (variables.pool in variables.pools
      && variables.labels[?'kai.scheduler/queue'].orValue('') == variables.pool + '.' + variables.tenant)
    message: 'sublet/queue: use a pool of your own: label kai.scheduler/node-pool=<pool> and kai.scheduler/queue=<pool>.<tenant>.'
    messageExpression: "\"sublet/queue: use a pool of your own: label kai.scheduler/node-pool=<pool> and kai.scheduler/queue=<pool>.<tenant>. \" + 'Granted: ' + (size(variables.grants) == 0 ? 'no GPUs' : variables.grants.join(', '))"
  - expression: |-
      variables.touchedLabels.all(k, !(k in variables.labels)
      || (k == 'kai.scheduler/queue' ? variables.pools.exists(p, variables.labels[k] == p + '.' + variables.tenant)
      : k != 'kai.scheduler/node-pool' || variables.labels[k] in variables.pools))
    message: 'sublet/queue: use a pool of your own: label kai.scheduler/node-pool=<pool> and kai.scheduler/queue=<pool>.<tenant>.'
    messageExpression: "\"sublet/queue: use a pool of your own: label kai.scheduler/node-pool=<pool> and kai.scheduler/queue=<pool>.<tenant>. \" + 'Granted: ' + (size(variables.grants) == 0 ? 'no GPUs' : variables.grants.join(', '))"
  - expression: |-
      !variables.created || !variables.fraction || ((variables.pool + '=gpu-fraction') in variables.grants
      && variables.annotations[?'gpu-fraction'].orValue('0.5').matches('^0?[.](0[1-9]|[1-9])[0-9]*$'))
    message: 'sublet/fraction: gpu-fraction (0.01 to 0.99) and gpu-memory work only on a fractions pool; elsewhere set a resource limit.'
    messageExpression: "\"sublet/fraction: gpu-fraction (0.01 to 0.99) and gpu-memory work only on a fractions pool; elsewhere set a resource limit. \" + 'Granted: ' + (size(variables.grants) == 0 ? 'no GPUs' : variables.grants.join(', '))"
  - expression: |-
      !variables.created || variables.gpuLimits.all(l, l.all(k, !k.startsWith('nvidia.com/')
      || string(l[k]) == '0' || (variables.pool + '=' + k) in variables.grants))
    message: 'sublet/resource: ask for a resource that you are granted in this pool.'
    messageExpression: "\"sublet/resource: ask for a resource that you are granted in this pool. \" + 'Granted: ' + (size(variables.grants) == 0 ? 'no GPUs' : variables.grants.join(', '))"
  - expression: |-
      !variables.created || !(variables.pool in string(dyn(namespaceObject).metadata.?annotations.orValue({})[?'sublet/share-pools'].orValue('')).split(',').filter(item, item != ''))
      || variables.gpuLimits.all(l, string(l['nvidia.com/gpu']) == '1')
    message: 'sublet/one-share: on a time-sliced or MPS pool, a container takes one share: write nvidia.com/gpu: 1.'
  - expression: |-
      !variables.created || (variables.gpu ? variables.selector[?'kai.scheduler/node-pool'].orValue('') == variables.pool
      : !('dedicated-cpu' in variables.flags)
      || variables.selector[?'sublet/dedicated'].orValue('') == variables.tenant)
    message: 'sublet/node-selector: a GPU pod needs the nodeSelector kai.scheduler/node-pool=<its pool>; with CPU nodes of your own, any other pod needs sublet/dedicated=<tenant>.'
  - expression: |-
      variables.spec.?tolerations.orValue([]).all(t,
      (!variables.created && t in variables.old.spec.?tolerations.orValue([]))
      || t.?key.orValue('').matches(
      '^node[.]kubernetes[.]io/(not-ready|unreachable|unschedulable|[a-z]+-pressure)$')
      || (t.?key.orValue('') == 'sublet/dedicated' && t.?value.orValue('') == variables.tenant)
      || (t.?key.orValue('').startsWith('nvidia.com/') && variables.gpu
      && t.?value.orValue('') in ['', variables.pool]))
    message: 'sublet/toleration: remove this toleration. Only a pod that uses a GPU may tolerate nvidia.com/gpu, and only for its own pool.'
  - expression: |-
      variables.created || (
      variables.touchedLabels.all(k, !(k in ['kai.scheduler/queue', 'kai.scheduler/node-pool']))
      && variables.touchedAnnotations.all(k, !k.startsWith('gpu-fraction')
      && !(k in ['gpu-memory', 'runai/shared-gpu-configmap'])))
    message: 'sublet/frozen: a pod''s queue, pool and GPU fraction cannot change; create a new pod.'
  - expression: |-
      variables.byKai || (
      variables.touchedLabels.all(k, !k.startsWith('runai-gpu-group')
      && (!k.startsWith('kai.scheduler/')
      || k in ['kai.scheduler/queue', 'kai.scheduler/node-pool', 'kai.scheduler/preemptibility'])
      && (k != 'app' || variables.labels[?k].orValue('') != 'kai-resource-reservation'))
      && variables.touchedAnnotations.all(k, !(k in ['pod-group-name', 'received-resource-type'])
      && !k.startsWith('nvidia.com/mig-')
      && (!k.startsWith('kai.scheduler/')
      || k.startsWith('kai.scheduler/topology') || k == 'kai.scheduler/batch-min-member')))
    message: 'sublet/kai-internal: KAI sets pod-group-name, received-resource-type, runai-gpu-group, nvidia.com/mig-* and most kai.scheduler/* keys itself; do not add, change or remove them.'
  - expression: |-
      (!variables.kai || !('spark-app-selector' in variables.touchedLabels))
      && (!variables.created || !('runai/shared-gpu-configmap' in variables.annotations)
      || (variables.fraction && variables.annotations['runai/shared-gpu-configmap'].endsWith('-shared-gpu')))
    message: 'sublet/kai-internal: remove spark-app-selector and runai/shared-gpu-configmap; KAI names pod groups and ConfigMaps after them.'
  - expression: |-
      variables.touchedLabels.all(k, !(k in variables.labels)
      || (k == 'priorityClassName' ? variables.labels[k] in variables.classes
      : k != 'kai.scheduler/preemptibility' || variables.labels[k] == 'preemptible'
      || variables.classes.exists(c, c in ['build', 'inference'])))
    message: 'sublet/priority: the labels priorityClassName and kai.scheduler/preemptibility must stay within the classes of your tier:'
    messageExpression: "\"sublet/priority: the labels priorityClassName and kai.scheduler/preemptibility must stay within the classes of your tier: \" + variables.classes.join(', ')"
  - expression: |-
      !variables.created || variables.spec.?priorityClassName.orValue('') == ''
      || (variables.kai ? variables.spec.priorityClassName in variables.classes
      : variables.spec.?priority.orValue(1) <= 0)
    message: 'sublet/priority: only GPU pods may set priorityClassName, to one of:'
    messageExpression: "\"sublet/priority: only GPU pods may set priorityClassName, to one of: \" + variables.classes.join(', ')"
  - expression: |-
      variables.containers.all(c, c.?env.orValue([]).all(e, e.name != 'NVIDIA_VISIBLE_DEVICES'
      || (has(e.valueFrom) ? variables.fraction && 'runai/shared-gpu-configmap' in variables.annotations
      && e.valueFrom.?configMapKeyRef.?name.orValue('').matches('-shared-gpu-i?[0-9]+$')
      && e.valueFrom.configMapKeyRef.name.startsWith(variables.annotations['runai/shared-gpu-configmap'])
      : e.?value.orValue('') in ['void', 'none'])))
    message: 'sublet/visible-devices: remove NVIDIA_VISIBLE_DEVICES; the GPUs that a container asks for are visible without it.'
  - expression: |-
      variables.runtime != 'nvidia' || variables.spec.?ephemeralContainers.orValue([]).all(c,
      c.?env.orValue([]).exists(e, e.name == 'NVIDIA_VISIBLE_DEVICES' && e.?value.orValue('') == 'void'))
    message: 'sublet/visible-devices: to debug a pod that holds a GPU fraction, pass --env NVIDIA_VISIBLE_DEVICES=void.'
  - expression: |-
      !variables.created || (variables.isolation == 'vnode' && !variables.controlPlane
      ? variables.runtime == 'vnode'
      : variables.runtime == '' || (variables.runtime == 'nvidia' && variables.fraction))
    message: 'sublet/runtime-class: remove runtimeClassName; GPU pods need none, and the platform sets it where one applies.'
  - expression: variables.touchedAnnotations.all(k, !k.matches('^([a-z0-9.-]+[.])?cdi[.]k8s[.]io/'))
    message: 'sublet/cdi: remove the cdi.k8s.io annotation, and ask for the device in resources.limits.'
  - expression: "!variables.created || size(variables.spec.?resourceClaims.orValue([])) == 0"
    message: 'sublet/resource-claims: remove resourceClaims, and ask for GPUs in resources.limits.'
  - expression: |-
      !variables.created || variables.spec.?volumes.orValue([]).all(v,
      !has(v.nfs) && !has(v.iscsi) && !has(v.rbd) && !has(v.cephfs) && !has(v.glusterfs) && !has(v.fc))
    message: 'sublet/volume: mount network storage through a PersistentVolumeClaim.'
  - expression: |-
      size(variables.registries) == 0 || variables.controlPlane || variables.coreDns || variables.containers.all(c,
      (!variables.created && variables.oldContainers.exists(o, o.name == c.name && o.image == c.image))
      || (variables.isolation != 'namespace' && c.name == 'vcluster-rewrite-hosts'
      && c.image.startsWith('mirror.gcr.io/library/alpine:'))
      || variables.registries.exists(r, c.image.startsWith(r)))
    message: 'sublet/registry: write each image with its full name, starting with one of:'
    messageExpression: "\"sublet/registry: write each image with its full name, starting with one of: \" + variables.registries.join(', ')"
  - expression: |-
      !('require-digest' in variables.flags) || variables.controlPlane || variables.coreDns || variables.containers.all(c,
      (!variables.created && variables.oldContainers.exists(o, o.name == c.name && o.image == c.image))
      || (variables.isolation != 'namespace' && c.name == 'vcluster-rewrite-hosts'
      && c.image.startsWith('mirror.gcr.io/library/alpine:'))
      || c.image.matches('@sha256:[0-9a-f]{64}$'))
    message: 'sublet/digest: pin each image, as in registry.example.com/app@sha256:<digest>.'
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: sublet-pods
spec:
  policyName: sublet-pods
  validationActions:
  - Deny
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: sublet-owners
spec:
  failurePolicy: Fail
  matchConstraints:
    namespaceSelector:
      matchExpressions:
      - key: sublet/tenant
        operator: Exists
    resourceRules:
    - apiGroups:
      - ""
      apiVersions:
      - v1
      operations:
      - CREATE
      - UPDATE
      resources:
      - configmaps
    - apiGroups:
      - apps
      apiVersions:
      - v1
      operations:
      - CREATE
      - UPDATE
      resources:
      - deployments
      - replicasets
      - statefulsets
    - apiGroups:
      - batch
      apiVersions:
      - v1
      operations:
      - CREATE
      - UPDATE
      resources:
      - cronjobs
      - jobs
  variables:
  - name: new
    expression: dyn(object)
  - name: created
    expression: oldObject == null || !has(dyn(oldObject).metadata)
  - name: old
    expression: 'variables.created ? dyn(object) : dyn(oldObject)'
  - name: tenant
    expression: string(dyn(namespaceObject).metadata.labels['sublet/tenant'])
  - name: user
    expression: string(dyn(request).?userInfo.?username.orValue(''))
  - name: byPlatform
    expression: |-
      'system:masters' in dyn(request).?userInfo.?groups.orValue([])
      || (variables.user.startsWith('system:')
      && !variables.user.startsWith('system:serviceaccount:' + dyn(namespaceObject).metadata.name + ':'))
  - name: labels
    expression: variables.new.metadata.?labels.orValue({})
  - name: annotations
    expression: variables.new.metadata.?annotations.orValue({})
  - name: oldLabels
    expression: variables.old.metadata.?labels.orValue({})
  - name: oldAnnotations
    expression: variables.old.metadata.?annotations.orValue({})
  - name: touchedLabels
    expression: |-
      variables.labels.filter(k, variables.created
      || !(k in variables.oldLabels) || variables.oldLabels[k] != variables.labels[k])
      + variables.oldLabels.filter(k, !(k in variables.labels))
  - name: touchedAnnotations
    expression: |-
      variables.annotations.filter(k, variables.created
      || !(k in variables.oldAnnotations) || variables.oldAnnotations[k] != variables.annotations[k])
      + variables.oldAnnotations.filter(k, !(k in variables.annotations))
  - name: grants
    expression: string(dyn(namespaceObject).metadata.?annotations.orValue({})[?'sublet/grants'].orValue('')).split(',').filter(item, item != '')
  - name: pools
    expression: variables.grants.map(g, g.split('=')[0])
  - name: classes
    expression: string(dyn(namespaceObject).metadata.?annotations.orValue({})[?'sublet/priority-classes'].orValue('')).split(',').filter(item, item != '')
  - name: byKai
    expression: variables.user.startsWith('system:serviceaccount:kai-scheduler:')
  validations:
  - expression: |-
      variables.touchedLabels.all(k, !(k in variables.labels)
      || (k == 'kai.scheduler/queue' ? variables.pools.exists(p, variables.labels[k] == p + '.' + variables.tenant)
      : k != 'kai.scheduler/node-pool' || variables.labels[k] in variables.pools))
    message: 'sublet/queue: use a pool of your own: label kai.scheduler/node-pool=<pool> and kai.scheduler/queue=<pool>.<tenant>.'
    messageExpression: "\"sublet/queue: use a pool of your own: label kai.scheduler/node-pool=<pool> and kai.scheduler/queue=<pool>.<tenant>. \" + 'Granted: ' + (size(variables.grants) == 0 ? 'no GPUs' : variables.grants.join(', '))"
  - expression: |-
      variables.byKai || (
      variables.touchedLabels.all(k, !k.startsWith('runai-gpu-group')
      && (!k.startsWith('kai.scheduler/')
      || k in ['kai.scheduler/queue', 'kai.scheduler/node-pool', 'kai.scheduler/preemptibility'])
      && (k != 'app' || variables.labels[?k].orValue('') != 'kai-resource-reservation'))
      && variables.touchedAnnotations.all(k, !(k in ['pod-group-name', 'received-resource-type'])
      && !k.startsWith('nvidia.com/mig-')
      && (!k.startsWith('kai.scheduler/')
      || k.startsWith('kai.scheduler/topology') || k == 'kai.scheduler/batch-min-member')))
    message: 'sublet/kai-internal: KAI sets pod-group-name, received-resource-type, runai-gpu-group, nvidia.com/mig-* and most kai.scheduler/* keys itself; do not add, change or remove them.'
  - expression: |-
      variables.touchedLabels.all(k, !(k in variables.labels)
      || (k == 'priorityClassName' ? variables.labels[k] in variables.classes
      : k != 'kai.scheduler/preemptibility' || variables.labels[k] == 'preemptible'
      || variables.classes.exists(c, c in ['build', 'inference'])))
    message: 'sublet/priority: the labels priorityClassName and kai.scheduler/preemptibility must stay within the classes of your tier:'
    messageExpression: "\"sublet/priority: the labels priorityClassName and kai.scheduler/preemptibility must stay within the classes of your tier: \" + variables.classes.join(', ')"
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: sublet-owners
spec:
  policyName: sublet-owners
  validationActions:
  - Deny
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: sublet-services
spec:
  failurePolicy: Fail
  matchConstraints:
    namespaceSelector:
      matchExpressions:
      - key: sublet/tenant
        operator: Exists
    resourceRules:
    - apiGroups:
      - ""
      apiVersions:
      - v1
      operations:
      - CREATE
      - UPDATE
      resources:
      - services
  variables:
  - name: new
    expression: dyn(object)
  - name: created
    expression: oldObject == null || !has(dyn(oldObject).metadata)
  - name: old
    expression: 'variables.created ? dyn(object) : dyn(oldObject)'
  - name: tenant
    expression: string(dyn(namespaceObject).metadata.labels['sublet/tenant'])
  - name: user
    expression: string(dyn(request).?userInfo.?username.orValue(''))
  - name: byPlatform
    expression: |-
      'system:masters' in dyn(request).?userInfo.?groups.orValue([])
      || (variables.user.startsWith('system:')
      && !variables.user.startsWith('system:serviceaccount:' + dyn(namespaceObject).metadata.name + ':'))
  validations:
  - expression: size(variables.new.spec.?externalIPs.orValue([])) == 0
    message: 'sublet/external-ips: remove spec.externalIPs, which would capture other pods'' traffic to those addresses.'
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: sublet-services
spec:
  policyName: sublet-services
  validationActions:
  - Deny
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: sublet-claims
spec:
  failurePolicy: Fail
  matchConstraints:
    namespaceSelector:
      matchExpressions:
      - key: sublet/tenant
        operator: Exists
    resourceRules:
    - apiGroups:
      - ""
      apiVersions:
      - v1
      operations:
      - CREATE
      - UPDATE
      resources:
      - persistentvolumeclaims
  variables:
  - name: new
    expression: dyn(object)
  - name: created
    expression: oldObject == null || !has(dyn(oldObject).metadata)
  - name: old
    expression: 'variables.created ? dyn(object) : dyn(oldObject)'
  - name: tenant
    expression: string(dyn(namespaceObject).metadata.labels['sublet/tenant'])
  - name: user
    expression: string(dyn(request).?userInfo.?username.orValue(''))
  - name: byPlatform
    expression: |-
      'system:masters' in dyn(request).?userInfo.?groups.orValue([])
      || (variables.user.startsWith('system:')
      && !variables.user.startsWith('system:serviceaccount:' + dyn(namespaceObject).metadata.name + ':'))
  - name: volume
    expression: variables.new.spec.?volumeName.orValue('')
  validations:
  - expression: |-
      variables.created ? variables.volume == '' && !has(variables.new.spec.selector)
      : variables.byPlatform || variables.volume == variables.old.spec.?volumeName.orValue('')
    message: 'sublet/host-volume: remove volumeName and selector; give a size and a storage class, and a volume is made for you.'
  - expression: "!variables.created || (!has(variables.new.spec.dataSource) && !has(variables.new.spec.dataSourceRef))"
    message: 'sublet/data-source: remove dataSource and dataSourceRef; copy the data with a Job.'
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: sublet-claims
spec:
  policyName: sublet-claims
  validationActions:
  - Deny
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: sublet-gpu-configmaps
spec:
  failurePolicy: Fail
  matchConstraints:
    namespaceSelector:
      matchExpressions:
      - key: sublet/tenant
        operator: Exists
    resourceRules:
    - apiGroups:
      - ""
      apiVersions:
      - v1
      operations:
      - CREATE
      - UPDATE
      resources:
      - configmaps
  variables:
  - name: new
    expression: dyn(object)
  - name: created
    expression: oldObject == null || !has(dyn(oldObject).metadata)
  - name: old
    expression: 'variables.created ? dyn(object) : dyn(oldObject)'
  - name: tenant
    expression: string(dyn(namespaceObject).metadata.labels['sublet/tenant'])
  - name: user
    expression: string(dyn(request).?userInfo.?username.orValue(''))
  - name: byPlatform
    expression: |-
      'system:masters' in dyn(request).?userInfo.?groups.orValue([])
      || (variables.user.startsWith('system:')
      && !variables.user.startsWith('system:serviceaccount:' + dyn(namespaceObject).metadata.name + ':'))
  validations:
  - expression: |-
      variables.byPlatform
      || !variables.new.metadata.?name.orValue('').matches('-shared-gpu-i?[0-9]+(-evar)?$')
    message: 'sublet/visible-devices: KAI tells a fraction its GPU in the ConfigMaps named *-shared-gpu-*; pick another name.'
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: sublet-gpu-configmaps
spec:
  policyName: sublet-gpu-configmaps
  validationActions:
  - Deny
