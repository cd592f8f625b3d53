apiVersion: v1
kind: ConfigMap
metadata:
  name: agent-ttl
  namespace: shop
  labels:
    app.kubernetes.io/managed-by: langgraph-persistence-operator
    langgraph-persistence.dev/instance: agent
    app.kubernetes.io/component: settings
  ownerReferences:
  - apiVersion: langgraph-persistence.dev/v1alpha1
    kind: LangGraphPersistence
    name: agent
    uid: '0000'
    controller: true
data:
  LANGGRAPH_STORE: '{"ttl": {"default_ttl": 1, "refresh_on_read": false, "omit_expired":
    false}}'
---
apiVersion: batch/v1
kind: Job
metadata:
  name: agent-policy-53d1e25c26
  namespace: shop
  labels:
    app.kubernetes.io/managed-by: langgraph-persistence-operator
    langgraph-persistence.dev/instance: agent
    app.kubernetes.io/component: policy
  ownerReferences:
  - apiVersion: langgraph-persistence.dev/v1alpha1
    kind: LangGraphPersistence
    name: agent
    uid: '0000'
    controller: true
spec:
  activeDeadlineSeconds: 3600
  backoffLimit: 0
  podFailurePolicy:
    rules:
    - action: Ignore
      onPodConditions:
      - type: DisruptionTarget
        status: 'True'
  template:
    metadata:
      labels:
        app.kubernetes.io/managed-by: langgraph-persistence-operator
        langgraph-persistence.dev/instance: agent
        app.kubernetes.io/component: policy
      annotations:
        sidecar.istio.io/inject: 'false'
        langgraph-persistence.dev/revision: 0000/1
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile:
          type: RuntimeDefault
      nodeSelector:
        pool: batch
      tolerations:
      - key: batch
        operator: Exists
      restartPolicy: Never
      containers:
      - name: lgpersist
        image: operator.test/lgpersist:1
        resources:
          requests:
            cpu: 50m
            memory: 96Mi
          limits:
            memory: 512Mi
        securityContext:
          allowPrivilegeEscalation: false
          readOnlyRootFilesystem: true
          capabilities:
            drop:
            - ALL
        volumeMounts:
        - name: ca
          mountPath: /etc/lgpersist
          readOnly: true
        args:
        - apply
        env:
        - name: POSTGRES_URI
          valueFrom:
            secretKeyRef:
              name: db
              key: uri
        - name: LGPERSIST_POLICY
          value: '{"rules":{"checkpointer":{},"store":{"ttl":{"default_ttl":0.4,"refresh_on_read":false,"sweep_interval_minutes":25,"omit_expired":false}},"retention":{"threads":{"clock":"Created","includeExisting":false,"rules":[]},"store":{"enforceDefault":false,"includeExisting":false},"dryRun":false},"suspend":false},"revision":{"owner":"shop/agent","created":"2026-01-01T00:00:00Z","generation":1}}'
        - name: LGPERSIST_CONNECT_WAIT
          value: '30'
        - name: LGPERSIST_REPORT_FILE
          value: /dev/termination-log
        - name: LGPERSIST_SCHEMA
          value: agents
        - name: LGPERSIST_CA_FILE
          value: /etc/lgpersist/ca.crt
      volumes:
      - name: ca
        secret:
          secretName: db-ca
          items:
          - key: ca.crt
            path: ca.crt
---
apiVersion: batch/v1
kind: CronJob
metadata:
  name: agent-sweep-store
  namespace: shop
  labels:
    app.kubernetes.io/managed-by: langgraph-persistence-operator
    langgraph-persistence.dev/instance: agent
    app.kubernetes.io/component: sweep-store
  ownerReferences:
  - apiVersion: langgraph-persistence.dev/v1alpha1
    kind: LangGraphPersistence
    name: agent
    uid: '0000'
    controller: true
spec:
  schedule: 7-59/20 * * * *
  timeZone: Etc/UTC
  suspend: false
  concurrencyPolicy: Forbid
  successfulJobsHistoryLimit: 3
  failedJobsHistoryLimit: 2
  jobTemplate:
    metadata:
      labels:
        app.kubernetes.io/managed-by: langgraph-persistence-operator
        langgraph-persistence.dev/instance: agent
        app.kubernetes.io/component: sweep-store
    spec:
      activeDeadlineSeconds: 360
      backoffLimit: 0
      podFailurePolicy:
        rules:
        - action: Ignore
          onPodConditions:
          - type: DisruptionTarget
            status: 'True'
      template:
        metadata:
          labels:
            app.kubernetes.io/managed-by: langgraph-persistence-operator
            langgraph-persistence.dev/instance: agent
            app.kubernetes.io/component: sweep-store
          annotations:
            sidecar.istio.io/inject: 'false'
            langgraph-persistence.dev/revision: 0000/1
        spec:
          automountServiceAccountToken: false
          enableServiceLinks: false
          securityContext:
            runAsNonRoot: true
            fsGroupChangePolicy: OnRootMismatch
            seccompProfile:
              type: RuntimeDefault
          nodeSelector:
            pool: batch
          tolerations:
          - key: batch
            operator: Exists
          restartPolicy: Never
          containers:
          - name: lgpersist
            image: operator.test/lgpersist:1
            resources:
              requests:
                cpu: 50m
                memory: 96Mi
              limits:
                memory: 512Mi
            securityContext:
              allowPrivilegeEscalation: false
              readOnlyRootFilesystem: true
              capabilities:
                drop:
                - ALL
            volumeMounts:
            - name: ca
              mountPath: /etc/lgpersist
              readOnly: true
            args:
            - sweep
            - store
            env:
            - name: POSTGRES_URI
              valueFrom:
                secretKeyRef:
                  name: db
                  key: uri
            - name: LGPERSIST_POLICY
              value: '{"rules":{"checkpointer":{},"store":{"ttl":{"default_ttl":0.4,"refresh_on_read":false,"sweep_interval_minutes":25,"omit_expired":false}},"retention":{"threads":{"clock":"Created","includeExisting":false,"rules":[]},"store":{"enforceDefault":false,"includeExisting":false},"dryRun":false},"suspend":false},"revision":{"owner":"shop/agent","created":"2026-01-01T00:00:00Z","generation":1}}'
            - name: LGPERSIST_CONNECT_WAIT
              value: '30'
            - name: LGPERSIST_REPORT_FILE
              value: /dev/termination-log
            - name: LGPERSIST_TIME_BUDGET
              value: '60'
            - name: LGPERSIST_SCHEMA
              value: agents
            - name: LGPERSIST_CA_FILE
              value: /etc/lgpersist/ca.crt
          volumes:
          - name: ca
            secret:
              secretName: db-ca
              items:
              - key: ca.crt
                path: ca.crt
