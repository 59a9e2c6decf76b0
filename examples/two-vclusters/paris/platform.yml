# yaml-language-server: $schema=../../../schemas/platform.schema.json
# The smallest Kapsule cluster worth sharing: two teams, a GPU each, and room to burst.
classes: [platform]
parameters:
  cluster:
    kubernetes: "1.36"
    scaleway: {zone: fr-par-1}
    gitops: {url: https://git.example.com/paris.git}
    pools:
      system: {type: PRO2-S, nodes: 2}
      l4: {type: L4-1-24G, nodes: 2, max_nodes: 5}
