apiVersion: admissionregistration.k8s.io/v1
kind: MutatingAdmissionPolicy
metadata:
  name: sublet-pod-defaults
spec:
  matchConstraints:
    resourceRules:
    - apiGroups:
      - ""
      apiVersions:
      - v1
      operations:
      - CREATE
      resources:
      - pods
    namespaceSelector:
      matchLabels:
        sublet/isolation: namespace
  failurePolicy: Fail
  reinvocationPolicy: IfNeeded
  variables:
  - name: tenant
    expression: string(dyn(namespaceObject).metadata.labels['sublet/tenant'])
  - name: grants
    expression: string(dyn(namespaceObject).metadata.?annotations.orValue({})[?'sublet/grants'].orValue(''))
  - name: ownNodes
    expression: "'dedicated-cpu' in string(dyn(namespaceObject).metadata.?annotations.orValue({})[?'sublet/flags'].orValue('')).split(',')"
  - name: meta
    expression: dyn(object).metadata
  - name: spec
    expression: dyn(object).spec
  - name: labels
    expression: variables.meta.?labels.orValue({})
  - name: selector
    expression: variables.spec.?nodeSelector.orValue({})
  - name: limits
    expression: "(variables.spec.containers + variables.spec.?initContainers.orValue([])) .map(c, c.?resources.?limits.orValue({}))"
  - name: fraction
    expression: variables.meta.?annotations.orValue({}).exists(k, k in ['gpu-fraction', 'gpu-memory'])
  - name: usable
    expression: 'variables.grants.split('','').filter(g, g.endsWith(''=gpu-fraction'') ? variables.fraction : variables.limits.exists(l, l.exists(k, g.endsWith(''='' + k) && string(l[k]) != ''0''))) .map(g, g.split(''='')[0])'
  - name: whole
    expression: variables.usable.filter(p, !((p + '=gpu-fraction') in variables.grants.split(',')))
  - name: pools
    expression: 'size(variables.whole) > 0 ? variables.whole : variables.usable'
  - name: pool
    expression: 'size(variables.pools) == 0 ? '''' : ''kai.scheduler/node-pool'' in variables.labels ? string(variables.labels[''kai.scheduler/node-pool'']) : ''kai.scheduler/node-pool'' in variables.selector ? string(variables.selector[''kai.scheduler/node-pool'']) : variables.pools.all(p, p == variables.pools[0]) ? string(variables.pools[0]) : '''''
  - name: label
    expression: 'variables.pool != '''' ? ''kai.scheduler/node-pool'' : ''sublet/dedicated'''
  - name: taint
    expression: 'variables.pool != '''' ? ''nvidia.com/gpu'' : ''sublet/dedicated'''
  - name: value
    expression: 'variables.pool != '''' ? variables.pool : variables.ownNodes ? variables.tenant : '''''
  mutations:
  - patchType: JSONPatch
    jsonPatch:
      expression: |-
        variables.pool == '' ? [] :
        (variables.spec.schedulerName != 'default-scheduler' ? [] : [JSONPatch{op: 'add', path: '/spec/schedulerName', value: 'kai-scheduler'}]) +
        (has(variables.meta.labels) ? [] : [JSONPatch{op: 'add', path: '/metadata/labels', value: {}}]) +
        ('kai.scheduler/node-pool' in variables.labels ? [] : [JSONPatch{op: 'add', path: '/metadata/labels/kai.scheduler~1node-pool', value: variables.pool}]) +
        ('kai.scheduler/queue' in variables.labels ? [] : [JSONPatch{op: 'add', path: '/metadata/labels/kai.scheduler~1queue', value: variables.pool + '.' + variables.tenant}])
  - patchType: JSONPatch
    jsonPatch:
      expression: |-
        variables.value == '' ? [] :
        (has(variables.spec.nodeSelector) ? [] : [JSONPatch{op: 'add', path: '/spec/nodeSelector', value: {}}]) +
        (variables.label in variables.selector ? [] : [JSONPatch{op: 'add', path: '/spec/nodeSelector/' + variables.label.replace('/', '~1'), value: variables.value}]) +
        (has(variables.spec.tolerations) ? [] : [JSONPatch{op: 'add', path: '/spec/tolerations', value: []}]) +
        (variables.spec.?tolerations.orValue([]).exists(t, t.?key.orValue('') == variables.taint && t.?value.orValue('') == variables.value) ? [] : [JSONPatch{op: 'add', path: '/spec/tolerations/-', value: {'key': variables.taint, 'operator': 'Equal', 'value': variables.value, 'effect': 'NoSchedule'}}])
---
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingAdmissionPolicyBinding
metadata:
  name: sublet-pod-defaults
spec:
  policyName: sublet-pod-defaults
