# The image of the operator, and of the Jobs that it makes.
image:
  # Required. None is published: build and push it from the project's Dockerfile.
  repository: ""
  # Defaults to the chart's appVersion.
  tag: ""
  # Such as sha256:..., which wins over the tag.
  digest: ""
  pullPolicy: IfNotPresent

# Such as [{name: registry}]. Jobs run beside their resource, so each namespace with a resource
# needs these Secrets too.
imagePullSecrets: []

# The image of managed databases that name none. An existing one takes it at its next restart, if
# the tags show the same major version of PostgreSQL, as in pgvector:0.8.7-pg18.
postgresImage: ""

# Empty is the whole cluster. With names, the operator gets a Role in each and no ClusterRole.
watchNamespaces: []

crd:
  # Turn off when another release, or an administrator, provides the CRD.
  install: true

rbac:
  # Adds the resource to Kubernetes' view, edit and admin roles. Ignored with watchNamespaces.
  aggregate: true

# json or text.
logFormat: json

resources:
  requests: {cpu: 50m, memory: 128Mi}
  limits: {memory: 512Mi}

podAnnotations: {}
podLabels: {}
nodeSelector: {}
tolerations: []
affinity: {}
priorityClassName: ""

# The first two need the Prometheus Operator's CRDs.
monitoring:
  serviceMonitor:
    enabled: false
    interval: 60s
    labels: {}
  alerts:
    enabled: false
    labels: {}
  # A ConfigMap for Grafana's dashboard sidecar.
  dashboard:
    enabled: false
    labels: {grafana_dashboard: "1"}
