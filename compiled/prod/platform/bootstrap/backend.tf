terraform {
  backend "local" {
    path = "../../../../state/prod/bootstrap.tfstate"
  }
}
