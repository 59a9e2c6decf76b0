output "cluster_id" {
  description = "The cluster's regional ID."
  value       = scaleway_k8s_cluster.this.id
}

output "kubeconfig" {
  description = "An administrator's kubeconfig."
  value       = scaleway_k8s_cluster.this.kubeconfig[0].config_file
  sensitive   = true
}
