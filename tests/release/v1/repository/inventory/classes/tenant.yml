# What is rendered for a tenant. Every tier includes this class.
classes: [base]
parameters:
  components: [tenancy, network, vcluster, kai, monitoring, gitops, handbook]
