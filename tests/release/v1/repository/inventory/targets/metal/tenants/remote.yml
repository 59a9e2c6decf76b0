classes: [tier.private]
parameters:
  tenant:
    owners: [remote-team]
