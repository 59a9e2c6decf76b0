# Kapsule refuses an empty pool until another has a node. So CPU pools come first, each starting
# with at least one node, and a GPU pool can then start empty.
locals {
  cpu_pools       = { for name, pool in var.pools : name => pool if !pool.gpu }
  gpu_pools       = { for name, pool in var.pools : name => pool if pool.gpu }
  least_gpu_nodes = length(local.cpu_pools) > 0 ? 0 : 1
}

resource "scaleway_k8s_pool" "cpu" {
  for_each = local.cpu_pools

  cluster_id             = scaleway_k8s_cluster.this.id
  name                   = each.key
  zone                   = var.zone
  node_type              = each.value.node_type
  size                   = max(each.value.min_size, 1)
  min_size               = each.value.min_size
  max_size               = each.value.max_size
  autoscaling            = each.value.max_size > each.value.min_size
  autohealing            = true
  public_ip_disabled     = var.private_nodes
  root_volume_type       = each.value.root_volume_type
  root_volume_size_in_gb = each.value.root_volume_gb
  labels                 = each.value.labels

  dynamic "taints" {
    for_each = each.value.taints

    content {
      key    = taints.value.key
      value  = taints.value.value
      effect = taints.value.effect
    }
  }

  depends_on = [scaleway_vpc_gateway_network.this]
}

resource "scaleway_k8s_pool" "gpu" {
  for_each = local.gpu_pools

  cluster_id             = scaleway_k8s_cluster.this.id
  name                   = each.key
  zone                   = var.zone
  node_type              = each.value.node_type
  size                   = max(each.value.min_size, local.least_gpu_nodes)
  min_size               = each.value.min_size
  max_size               = each.value.max_size
  autoscaling            = each.value.max_size > each.value.min_size
  autohealing            = true
  public_ip_disabled     = var.private_nodes
  root_volume_type       = each.value.root_volume_type
  root_volume_size_in_gb = each.value.root_volume_gb
  labels                 = each.value.labels

  dynamic "taints" {
    for_each = each.value.taints

    content {
      key    = taints.value.key
      value  = taints.value.value
      effect = taints.value.effect
    }
  }

  depends_on = [scaleway_vpc_gateway_network.this, scaleway_k8s_pool.cpu]
}
