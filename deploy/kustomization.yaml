# `kubectl apply -k deploy` runs `kubectl edge serve` in the cluster.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - read-only.yaml
  - serve.yaml
  # Leave this out if you do not run the Prometheus Operator.
  - service-monitor.yaml
images:
  # Build deploy/Dockerfile, push it to your registry, and name it here.
  - name: kubectl-edge
    newName: kubectl-edge
    newTag: 0.1.0
