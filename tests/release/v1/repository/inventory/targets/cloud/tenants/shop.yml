classes: [tier.public]
parameters:
  tenant:
    owners: [shop-team]
    network: {public_ports: [8443]}
    gpu: {single/1g.10gb: {guaranteed: 1}}
