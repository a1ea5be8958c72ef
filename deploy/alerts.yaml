# Prometheus rules for the output of `kubectl edge doctor -o prometheus`, written every 15 minutes or more often.
groups:
  - name: kubectl-edge
    rules:
      - alert: KubeEdgeFault
        expr: kubectl_edge_findings{severity="error"} > 0
        for: 5m
        labels:
          severity: critical
        annotations:
          summary: "{{ $labels.code }}: run kubectl edge doctor"
      - alert: KubeEdgeWarning
        expr: kubectl_edge_findings{severity="warning"} > 0
        for: 30m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.code }}: run kubectl edge doctor"
      - alert: KubeEdgeHealthUnknown
        expr: kubectl_edge_failed_reads > 0 or kubectl_edge_exit_status == 2
        for: 30m
        labels:
          severity: warning
        annotations:
          summary: doctor cannot read all of the cluster
      # A run that cannot start leaves the last file in place, so only its age tells.
      - alert: KubeEdgeReportStale
        expr: time() - kubectl_edge_report_timestamp_seconds > 3600 or absent(kubectl_edge_exit_status)
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: doctor has not reported for an hour
