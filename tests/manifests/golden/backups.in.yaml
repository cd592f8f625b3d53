apiVersion: langgraph-persistence.dev/v1alpha1
kind: LangGraphPersistence
metadata: {name: agent, namespace: shop, uid: "0000", creationTimestamp: "2026-01-01T00:00:00Z"}
spec:
  database:
    managed:
      tls: {required: true}
      backup:
        intervalMinutes: 10080
        destination: {url: "s3://acme/agent", secretRef: {name: s3}}
      restoreFrom: {claimName: old-backups, backup: 20260101T000000.000Z-0123456789}
