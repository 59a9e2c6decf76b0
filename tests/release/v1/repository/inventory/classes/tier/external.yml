# yaml-language-server: $schema=../../../schemas/class.schema.json
# People you do not trust. They get whole GPUs or MIG slices, never a GPU shared in software.
classes: [tenant]
parameters:
  tier:
    trust: untrusted
    isolation: vcluster
    pod_security: restricted
    internet: true
