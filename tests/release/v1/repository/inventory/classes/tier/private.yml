classes: [tenant]
parameters:
  tier: {trust: untrusted, isolation: private-nodes}
