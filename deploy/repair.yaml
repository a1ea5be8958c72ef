# What prune-objectsync, restore-objectsync, stop-ghost-pod, `resync --wedged` and `resync --all` need.
# Bind it together with kubectl-edge-read.
# `resync KIND/NAME` also needs patch on that object, which this role does not give.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: kubectl-edge-repair
rules:
  - apiGroups: [reliablesyncs.kubeedge.io]
    resources: [objectsyncs, clusterobjectsyncs]
    verbs: [create, delete]
  - apiGroups: [reliablesyncs.kubeedge.io]
    resources: [objectsyncs/status, clusterobjectsyncs/status]
    verbs: [patch]
