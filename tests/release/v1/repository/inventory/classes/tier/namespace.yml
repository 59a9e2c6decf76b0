# yaml-language-server: $schema=../../../schemas/class.schema.json
# Your own teams that need no CRDs or cluster roles: a namespace on the host.
classes: [tenant]
parameters:
  tier:
    trust: trusted
    isolation: namespace
    pod_security: baseline
    internet: true
