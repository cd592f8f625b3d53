# A managed database that refuses plain text and is backed up every six hours.
# It needs the Secret `s3`, as in docs/backups.md.
apiVersion: langgraph-persistence.dev/v1alpha1
kind: LangGraphPersistence
metadata:
  name: agent
spec:
  checkpointer:
    ttl: {strategy: delete, default_ttl: 43200, sweep_interval_minutes: 60}
  store:
    ttl: {default_ttl: 10080, refresh_on_read: true, sweep_interval_minutes: 120}
  database:
    managed:
      tls: {required: true}
      backup:
        intervalMinutes: 360
        keep: 28
        destination: &backups
          url: s3://acme/agent
          secretRef: {name: s3}
      # Add this after the first backup. A volume that is lost then comes back with its data.
      # restoreFrom: *backups
