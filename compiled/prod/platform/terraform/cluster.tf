resource "scaleway_k8s_cluster" "this" {
  name               = var.name
  type               = var.cluster_type
  version            = var.kubernetes_version
  cni                = "cilium"
  private_network_id = scaleway_vpc_private_network.this.id
  pod_cidr           = var.network.pods
  service_cidr       = var.network.services
  service_dns_ip     = cidrhost(var.network.services, 10)

  # This tag makes Kapsule run the File Storage driver.
  tags = length(var.file_systems) > 0 ? ["scw-filestorage-csi"] : null

  # True would delete the tenants' volumes along with the cluster.
  delete_additional_resources = false

  auto_upgrade {
    enable                        = true
    maintenance_window_day        = var.upgrade_window.day
    maintenance_window_start_hour = var.upgrade_window.hour
  }

  dynamic "open_id_connect_config" {
    for_each = var.oidc[*]

    content {
      issuer_url      = var.oidc.issuer
      client_id       = var.oidc.client_id
      username_claim  = var.oidc.username_claim
      username_prefix = var.oidc.prefix
      groups_claim    = [var.oidc.groups_claim]
      groups_prefix   = var.oidc.prefix
    }
  }

  lifecycle {
    prevent_destroy = true
  }
}

resource "scaleway_k8s_acl" "this" {
  count = length(var.api_allow) > 0 ? 1 : 0

  cluster_id = scaleway_k8s_cluster.this.id

  acl_rules {
    scaleway_ranges = true
    description     = "The cluster's nodes"
  }

  dynamic "acl_rules" {
    for_each = var.api_allow

    content {
      ip = acl_rules.value
    }
  }
}
