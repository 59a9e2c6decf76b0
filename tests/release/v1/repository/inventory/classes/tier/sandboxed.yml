classes: [tenant]
parameters:
  tier: {trust: untrusted, isolation: vnode}
