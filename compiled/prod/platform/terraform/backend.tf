terraform {
  backend "local" {
    path = "../../../../state/prod/terraform.tfstate"
  }
}
