terraform {
  required_version = ">= 1.10"

  required_providers {
    scaleway = {
      source  = "scaleway/scaleway"
      version = "~> 2.81.0"
    }
  }
}

# Credentials come from SCW_ACCESS_KEY and SCW_SECRET_KEY, or from the scw command's configuration.
provider "scaleway" {
  project_id = var.project_id
  region     = var.region
  zone       = var.zone
}
