terraform {
  required_version = ">= 1.10"

  required_providers {
    helm = {
      source  = "hashicorp/helm"
      version = "~> 3.1"
    }
  }
}

variable "kubeconfig" {
  description = "Path of an administrator's kubeconfig whose current context is this cluster."
  type        = string
}

variable "engine" {
  description = "The chart of Flux or Argo CD. Compiled into terraform.tfvars.json."
  type = object({
    name       = string
    namespace  = string
    repository = string
    chart      = string
    version    = string
  })
}

provider "helm" {
  kubernetes = {
    config_path = var.kubeconfig
  }
}

resource "helm_release" "engine" {
  name             = var.engine.name
  namespace        = var.engine.namespace
  create_namespace = true
  repository       = var.engine.repository
  chart            = var.engine.chart
  version          = var.engine.version
  values           = [file("${path.module}/values.yaml")]

  # Uninstalling deletes the engine's CRDs, and with them every release that it manages.
  lifecycle {
    prevent_destroy = true
  }
}

# A chart, because Terraform cannot plan a manifest whose CRD does not exist yet.
resource "helm_release" "root" {
  name      = "sublet-root"
  namespace = helm_release.engine.namespace
  chart     = "${path.module}/chart"
  values    = [yamlencode({ manifests = file("${path.module}/root.yaml") })]
  wait      = false
}
