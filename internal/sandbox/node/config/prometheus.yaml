global:
  scrape_interval: 2s
scrape_configs:
  # The requests of each pod of a Knative service.
  - job_name: knative
    kubernetes_sd_configs: &pods
      - role: pod
        kubeconfig_file: {{.Kubeconfig}}
    relabel_configs:
      - {action: keep, source_labels: [__meta_kubernetes_pod_container_port_name], regex: http-usermetric}
      - {action: drop, source_labels: [__meta_kubernetes_pod_phase], regex: Succeeded|Failed}
      - {source_labels: [__meta_kubernetes_namespace], target_label: namespace}
      - {source_labels: [__meta_kubernetes_pod_name], target_label: pod}
      - {source_labels: [__meta_kubernetes_pod_container_name], target_label: container}

  # A pod's own metrics, at the port that it names, or else at each that it declares.
  - job_name: pods
    kubernetes_sd_configs: *pods
    relabel_configs:
      - {action: keep, source_labels: [__meta_kubernetes_pod_annotation_prometheus_io_scrape], regex: "true"}
      # A scrape through Knative's proxy would count as a request.
      - {action: drop, source_labels: [__meta_kubernetes_pod_container_name], regex: queue-proxy}
      - {action: drop, source_labels: [__meta_kubernetes_pod_phase], regex: Succeeded|Failed}
      - source_labels: [__meta_kubernetes_pod_ip, __meta_kubernetes_pod_annotation_prometheus_io_port]
        regex: (.+);(\d+)
        replacement: $1:$2
        target_label: __address__
      - {source_labels: [__meta_kubernetes_pod_annotation_prometheus_io_path], regex: (.+), target_label: __metrics_path__}
      - {source_labels: [__meta_kubernetes_namespace], target_label: namespace}
      - {source_labels: [__meta_kubernetes_pod_name], target_label: pod}
