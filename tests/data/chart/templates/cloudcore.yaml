apiVersion: v1
kind: ConfigMap
metadata:
  name: cloudcore
data:
  cloudcore.yaml: |
    modules: {{- toYaml .Values.cloudCore.modules | nindent 6 }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: cloudcore
spec:
  selector:
    matchLabels: {kubeedge: cloudcore}
  template:
    metadata:
      labels: {kubeedge: cloudcore}
    spec:
      serviceAccountName: cloudcore
      # With one host and a host port, a plain rollout never ends.
      nodeSelector: {kubernetes.io/hostname: edge-b}
      containers:
        - name: cloudcore
          image: kubeedge/cloudcore:{{ .Values.cloudCore.image.tag }}
          ports:
            - {containerPort: 10000, hostPort: 10000}
