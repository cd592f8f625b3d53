# Prometheus rules. The chart replaces the job's name with that of its Service.
groups:
  - name: langgraph-persistence
    rules:
      - alert: LangGraphPersistenceNotReady
        # Without the reason, so that a resource that fails in changing ways still fires.
        expr: >-
          max by (namespace, name) (
            lgpersist_condition{job="langgraph-persistence-operator", type="Ready", status!="True"}
          )
        for: 15m
        labels: {severity: critical}
        annotations:
          summary: The database of {{ $labels.namespace }}/{{ $labels.name }} is down, or its policy is not in force.
          description: kubectl describe lgpersist -n {{ $labels.namespace }} {{ $labels.name }} gives the cause and the remedy.
      - alert: LangGraphPersistenceNotExpiring
        expr: >-
          max by (namespace, name, type) (
            lgpersist_condition{
              job="langgraph-persistence-operator",
              type=~"ThreadsExpiring|StoreExpiring",
              reason=~"SweepFailed|PodRefused|ImagePullFailed|ContainerNotStarted|SweepOverdue|BacklogGrowing|ItemsWithoutExpiry|StoreTooOld|RuleKeyUnseen|ThreadsKept|ItemsKept|AlsoDeleteBlocked"
            }
          )
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: Data of {{ $labels.namespace }}/{{ $labels.name }} outlives its TTL ({{ $labels.type }} is false).
          description: kubectl describe lgpersist -n {{ $labels.namespace }} {{ $labels.name }} gives the cause and the remedy.
      - alert: LangGraphPersistenceNotBackedUp
        expr: >-
          max by (namespace, name) (
            lgpersist_condition{job="langgraph-persistence-operator", type="BackedUp", status="False"}
          )
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: Backups of {{ $labels.namespace }}/{{ $labels.name }} fail or are overdue.
          description: kubectl describe lgpersist -n {{ $labels.namespace }} {{ $labels.name }} gives the cause and the remedy.
      - alert: LangGraphPersistenceReconcileErrors
        expr: sum by (job) (increase(lgpersist_reconcile_errors_total{job="langgraph-persistence-operator"}[10m])) > 0
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: The operator keeps failing to reconcile.
          description: Its log names the resource and the error.
      - alert: LangGraphPersistenceOperatorDown
        expr: absent(up{job="langgraph-persistence-operator"} == 1)
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: The operator does not answer.
          description: Databases and sweeps carry on, but edits don't roll out and the other alerts can't fire.
