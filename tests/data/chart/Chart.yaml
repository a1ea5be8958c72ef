# Written for the tests. It shares only the names of some values with KubeEdge's chart.
apiVersion: v2
name: cloudcore
version: 1.0.0
