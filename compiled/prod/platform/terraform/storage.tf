resource "scaleway_file_filesystem" "dataset" {
  for_each = var.file_systems

  name       = "${var.name}-${each.key}"
  size_in_gb = each.value

  # Also stops a plan in which a dataset has left the inventory.
  lifecycle {
    prevent_destroy = true
  }
}
