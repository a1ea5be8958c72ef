rule_files: [../../deploy/recording-rules.yaml, ../../deploy/alerts.yaml]
tests:
  - name: a healthy fleet is silent until its report grows old
    interval: 1m
    input_series:
      - {series: kubectl_edge_exit_status, values: 0x90}
      - {series: kubectl_edge_failed_reads, values: 0x90}
      - {series: kubectl_edge_report_timestamp_seconds, values: 0x90}
      - {series: 'kubectl_edge_findings{code="sync-behind",severity="info",node="a"}', values: 9x90}
    promql_expr_test:
      - {expr: ALERTS, eval_time: 55m, exp_samples: []}
    alert_rule_test:
      - alertname: KubeEdgeReportStale
        eval_time: 70m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations: {summary: doctor has not reported for an hour}
  - name: findings and blindness fire
    interval: 1m
    input_series:
      - {series: kubectl_edge_failed_reads, values: 1x40}
      - {series: 'kubectl_edge_findings{code="sync-wedged",severity="error",node="a"}', values: 1x40}
      - {series: 'kubectl_edge_findings{code="node-offline",severity="warning",node="b"}', values: 1x40}
      - {series: 'kubectl_edge_findings{code="node-offline",severity="warning",node="c"}', values: 1x40}
      - {series: 'kubectl_edge_node_overdue{node="c"}', values: 1x40}
      - {series: 'kubectl_edge_findings{code="controller-off",severity="warning"}', values: 1x40}
    alert_rule_test:
      - alertname: KubeEdgeFault
        eval_time: 6m
        exp_alerts:
          - exp_labels: {severity: critical, code: sync-wedged, node: a}
            exp_annotations: {summary: "sync-wedged on a: run kubectl edge doctor"}
      - {alertname: KubeEdgeWarning, eval_time: 20m, exp_alerts: []}
      - alertname: KubeEdgeWarning
        eval_time: 35m
        exp_alerts:
          - exp_labels: {severity: warning, code: controller-off}
            exp_annotations: {summary: "controller-off: run kubectl edge doctor"}
      - alertname: KubeEdgeNodeOffline
        eval_time: 11m
        exp_alerts:
          - exp_labels: {severity: warning, code: node-offline, node: b}
            exp_annotations: {summary: "Node b is offline: run kubectl edge nodes b"}
      - alertname: KubeEdgeNodeOverdue
        eval_time: 11m
        exp_alerts:
          - exp_labels: {severity: warning, code: node-offline, node: c}
            exp_annotations: {summary: Node c has not come back from its planned downtime}
      - alertname: KubeEdgeHealthUnknown
        eval_time: 35m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations: {summary: doctor cannot read all of the cluster}
