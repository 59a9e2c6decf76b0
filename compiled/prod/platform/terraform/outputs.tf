output "cluster_id" {
  description = "The cluster's regional ID."
  value       = scaleway_k8s_cluster.this.id
}

output "kubeconfig" {
  description = "An administrator's kubeconfig."
  value       = scaleway_k8s_cluster.this.kubeconfig[0].config_file
  sensitive   = true
}

output "file_systems" {
  description = "What goes in each dataset's `scaleway.id`."
  value       = { for name, file_system in scaleway_file_filesystem.dataset : name => file_system.id }
}
