# Prometheus rules for `kubectl edge serve`, or for `doctor -o prometheus` written every 15 minutes or more often.
# What only follows from planned downtime is no finding, so none of these fires for it.
groups:
  - name: kubectl-edge
    rules:
      - alert: KubeEdgeFault
        expr: kubectl_edge_findings{severity="error"} > 0
        for: 5m
        labels:
          severity: critical
        annotations:
          summary: "{{ $labels.code }}{{ with $labels.node }} on {{ . }}{{ end }}: run kubectl edge doctor"
      - alert: KubeEdgeWarning
        expr: kubectl_edge_findings{severity="warning", code!="node-offline"} > 0
        for: 30m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.code }}{{ with $labels.node }} on {{ . }}{{ end }}: run kubectl edge doctor"
      - alert: KubeEdgeNodeOffline
        expr: kubectl_edge_findings{code="node-offline"} > 0 unless ignoring (code, severity) kubectl_edge_node_overdue == 1
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: "Node {{ $labels.node }} is offline: run kubectl edge nodes {{ $labels.node }}"
      - alert: KubeEdgeNodeOverdue
        expr: kubectl_edge_findings{code="node-offline"} > 0 and ignoring (code, severity) kubectl_edge_node_overdue == 1
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: "Node {{ $labels.node }} has not come back from its planned downtime"
      # It needs serve, and recording-rules.yaml.
      - alert: KubeEdgeNodeFlapping
        expr: kubectl_edge:node_unplanned_disconnects:increase_1h >= 3
        labels:
          severity: warning
        annotations:
          summary: "Node {{ $labels.node }} went offline {{ $value }} times in an hour"
      - alert: KubeEdgeHealthUnknown
        expr: kubectl_edge_failed_reads > 0 or kubectl_edge_exit_status == 2
        for: 30m
        labels:
          severity: warning
        annotations:
          summary: doctor cannot read all of the cluster
      # A run that is killed, or never starts, leaves the last file in place, so only its age tells.
      - alert: KubeEdgeReportStale
        expr: time() - kubectl_edge_report_timestamp_seconds > 3600 or absent(kubectl_edge_exit_status)
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: doctor has not reported for an hour
