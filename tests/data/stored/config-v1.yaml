version: 1
failOn: error
only: [node-offline, pod-stuck-terminating]
ignore:
  - pod-stuck-terminating=plant/*
quiet: false
thresholds:
  settle: 15s
  nodeOffline: 6m
  syncBehind: 1m
  podTerminating: 1m
  podUndelivered: 2m
  podUnready: 2m
