# Three replicated instances run by CloudNativePG, which must be installed.
apiVersion: postgresql.cnpg.io/v1
kind: Cluster
metadata:
  name: agent-db
spec:
  instances: 3
  imageName: ghcr.io/cloudnative-pg/postgresql:18-standard-trixie  # the standard images have pgvector
  storage:
    size: 20Gi
---
apiVersion: postgresql.cnpg.io/v1
kind: Database
metadata:
  name: agent-db
spec:
  cluster: {name: agent-db}
  name: app
  owner: app
  extensions:
    - name: vector
---
apiVersion: langgraph-persistence.dev/v1alpha1
kind: LangGraphPersistence
metadata:
  name: agent
spec:
  database:
    external:
      # CloudNativePG makes both Secrets. The URI names the Service that follows the primary.
      secretRef: {name: agent-db-app, key: uri}
      caSecretRef: {name: agent-db-ca, key: ca.crt}
  checkpointer:
    ttl:
      default_ttl: 43200  # minutes
  store:
    ttl:
      default_ttl: 10080
      sweep_interval_minutes: 120
