# Conversations live for 30 days, or as their rule says, and keep only their last checkpoints.
apiVersion: langgraph-persistence.dev/v1alpha1
kind: LangGraphPersistence
metadata:
  name: agent
spec:
  checkpointer:
    ttl: {default_ttl: 43200, sweep_interval_minutes: 60}
  retention:
    threads:
      history: {keepLast: 20, keepMinutes: 60}
      rules:
        - name: assistants  # with no ttlMinutes, these never expire
          match: {idPrefix: assistant-}
        - name: paid
          match: {metadata: {plan: [pro, team]}}
          ttlMinutes: 525600
        - name: approvals
          match: {interrupted: true}
          ttlMinutes: 129600
