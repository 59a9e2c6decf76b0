# yaml-language-server: $schema=../../../schemas/class.schema.json
# Your own teams, each with a virtual cluster. Defaults for their files go under `tenant`.
classes: [tenant]
parameters:
  tier:
    trust: trusted
    isolation: vcluster
    pod_security: baseline
    internet: true
    # ceilings: {cpu: 64, memory: 512Gi, gpu_guaranteed: 4}
