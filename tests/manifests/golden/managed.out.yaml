apiVersion: v1
kind: Secret
metadata:
  name: agent-app
  namespace: shop
  labels:
    app.kubernetes.io/managed-by: langgraph-persistence-operator
    langgraph-persistence.dev/instance: agent
    app.kubernetes.io/component: database
data:
  host: YWdlbnQtcG9zdGdyZXMuc2hvcC5zdmM=
  port: NTQzMg==
  dbname: YXBw
  username: YXBw
---
apiVersion: v1
kind: Secret
metadata:
  name: agent-postgres-certificates
  namespace: shop
  labels:
    app.kubernetes.io/managed-by: langgraph-persistence-operator
    langgraph-persistence.dev/instance: agent
    app.kubernetes.io/component: database
data: {}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: agent-data
  namespace: shop
  labels:
    app.kubernetes.io/managed-by: langgraph-persistence-operator
    langgraph-persistence.dev/instance: agent
    app.kubernetes.io/component: database
  annotations:
    langgraph-persistence.dev/default-image: pgvector/pgvector:0.8.7-pg18
    langgraph-persistence.dev/latest-default-image: pgvector/pgvector:0.8.7-pg18
spec:
  accessModes:
  - ReadWriteOnce
  resources:
    requests:
      storage: 10Gi
---
apiVersion: v1
kind: Service
metadata:
  name: agent-postgres
  namespace: shop
  labels:
    app.kubernetes.io/managed-by: langgraph-persistence-operator
    langgraph-persistence.dev/instance: agent
    app.kubernetes.io/component: database
  ownerReferences:
  - apiVersion: langgraph-persistence.dev/v1alpha1
    kind: LangGraphPersistence
    name: agent
    uid: '0000'
    controller: true
spec:
  selector:
    app.kubernetes.io/managed-by: langgraph-persistence-operator
    langgraph-persistence.dev/instance: agent
    app.kubernetes.io/component: database
  ports:
  - name: tcp-postgresql
    port: 5432
    targetPort: 5432
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: agent-postgres
  namespace: shop
  labels:
    app.kubernetes.io/managed-by: langgraph-persistence-operator
    langgraph-persistence.dev/instance: agent
    app.kubernetes.io/component: database
  ownerReferences:
  - apiVersion: langgraph-persistence.dev/v1alpha1
    kind: LangGraphPersistence
    name: agent
    uid: '0000'
    controller: true
spec:
  podSelector:
    matchLabels:
      app.kubernetes.io/managed-by: langgraph-persistence-operator
      langgraph-persistence.dev/instance: agent
      app.kubernetes.io/component: database
  policyTypes:
  - Ingress
  ingress:
  - from:
    - namespaceSelector:
        matchExpressions:
        - key: kubernetes.io/metadata.name
          operator: In
          values:
          - reports
          - shop
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: agent-postgres
  namespace: shop
  labels:
    app.kubernetes.io/managed-by: langgraph-persistence-operator
    langgraph-persistence.dev/instance: agent
    app.kubernetes.io/component: database
  ownerReferences:
  - apiVersion: langgraph-persistence.dev/v1alpha1
    kind: LangGraphPersistence
    name: agent
    uid: '0000'
    controller: true
  annotations:
    langgraph-persistence.dev/requested-image: pgvector/pgvector:0.8.7-pg18
    langgraph-persistence.dev/user-ids: default
spec:
  replicas: 1
  serviceName: agent-postgres
  selector:
    matchLabels:
      app.kubernetes.io/managed-by: langgraph-persistence-operator
      langgraph-persistence.dev/instance: agent
      app.kubernetes.io/component: database
  updateStrategy:
    type: OnDelete
  template:
    metadata:
      labels:
        app.kubernetes.io/managed-by: langgraph-persistence-operator
        langgraph-persistence.dev/instance: agent
        app.kubernetes.io/component: database
      annotations:
        langgraph-persistence.dev/database-settings: a365ff8449
        langgraph-persistence.dev/tls: 'true'
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 999
        runAsGroup: 999
        fsGroup: 999
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile:
          type: RuntimeDefault
      terminationGracePeriodSeconds: 120
      containers:
      - name: postgres
        image: pgvector/pgvector:0.8.7-pg18
        resources:
          requests:
            cpu: 100m
            memory: 512Mi
          limits:
            memory: 1Gi
        securityContext:
          allowPrivilegeEscalation: false
          readOnlyRootFilesystem: true
          capabilities:
            drop:
            - ALL
        args:
        - --autovacuum_analyze_scale_factor=0.05
        - --autovacuum_naptime=20s
        - --autovacuum_vacuum_cost_limit=1000
        - --autovacuum_vacuum_insert_scale_factor=0.05
        - --autovacuum_vacuum_scale_factor=0.02
        - --effective_cache_size=512MB
        - --huge_pages=off
        - --jit=off
        - --maintenance_work_mem=64MB
        - --max_connections=200
        - --random_page_cost=1.1
        - --shared_buffers=256MB
        - --tcp_keepalives_idle=60
        - --tcp_keepalives_interval=10
        - --work_mem=4MB
        env:
        - name: PGDATA
          value: /data/pgdata
        - name: PGHOST
          value: /tmp/postgresql
        - name: PGPORT
          value: '5432'
        - name: PGUSER
          value: postgres
        - name: LISTEN_ADDRESSES
          value: '*'
        - name: REPORT_FILE
          value: /dev/termination-log
        - name: TLS_DIRECTORY
          value: /etc/postgresql-tls
        - name: TLS_REQUIRED
          value: 'false'
        - name: APP_PASSWORD
          valueFrom:
            secretKeyRef:
              name: agent-app
              key: password
        volumeMounts:
        - name: data
          mountPath: /data
        - name: tmp
          mountPath: /tmp
        - name: shm
          mountPath: /dev/shm
        - name: tls
          mountPath: /etc/postgresql-tls
          readOnly: true
        command:
        - sh
        - -c
        - <start.sh>
        - start
        ports:
        - name: postgresql
          containerPort: 5432
        readinessProbe:
          exec:
            command:
            - pg_isready
            - --quiet
            - --host=127.0.0.1
          periodSeconds: 5
          timeoutSeconds: 5
        lifecycle:
          preStop:
            exec:
              command:
              - pg_ctl
              - stop
              - --mode=fast
      volumes:
      - name: data
        persistentVolumeClaim:
          claimName: agent-data
      - name: tmp
        emptyDir: {}
      - name: shm
        emptyDir:
          medium: Memory
      - name: tls
        secret:
          secretName: agent-postgres-certificates
          items:
          - key: tls.crt
            path: tls.crt
          - key: tls.key
            path: tls.key
---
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
  LANGGRAPH_STORE: '{"ttl": {"refresh_on_read": true, "omit_expired": false}}'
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
        langgraph-persistence.dev/revision: 0000/1
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile:
          type: RuntimeDefault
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
              name: agent-app
              key: uri
        - name: LGPERSIST_POLICY
          value: '{"rules":{"checkpointer":{"ttl":{"strategy":"delete","default_ttl":43200.0,"sweep_interval_minutes":90}},"store":{},"retention":{"threads":{"clock":"Created","includeExisting":false,"rules":[]},"store":{"enforceDefault":false,"includeExisting":false},"dryRun":false},"suspend":false},"revision":{"owner":"shop/agent","created":"2026-01-01T00:00:00Z","generation":1}}'
        - name: LGPERSIST_CONNECT_WAIT
          value: '30'
        - name: LGPERSIST_REPORT_FILE
          value: /dev/termination-log
        - name: LGPERSIST_CA_FILE
          value: /etc/lgpersist/ca.crt
      volumes:
      - name: ca
        secret:
          secretName: agent-app
          items:
          - key: ca.crt
            path: ca.crt
---
apiVersion: batch/v1
kind: CronJob
metadata:
  name: agent-sweep-threads
  namespace: shop
  labels:
    app.kubernetes.io/managed-by: langgraph-persistence-operator
    langgraph-persistence.dev/instance: agent
    app.kubernetes.io/component: sweep-threads
  ownerReferences:
  - apiVersion: langgraph-persistence.dev/v1alpha1
    kind: LangGraphPersistence
    name: agent
    uid: '0000'
    controller: true
spec:
  schedule: 33 * * * *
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
        app.kubernetes.io/component: sweep-threads
    spec:
      activeDeadlineSeconds: 900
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
            app.kubernetes.io/component: sweep-threads
          annotations:
            langgraph-persistence.dev/revision: 0000/1
        spec:
          automountServiceAccountToken: false
          enableServiceLinks: false
          securityContext:
            runAsNonRoot: true
            fsGroupChangePolicy: OnRootMismatch
            seccompProfile:
              type: RuntimeDefault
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
            - threads
            env:
            - name: POSTGRES_URI
              valueFrom:
                secretKeyRef:
                  name: agent-app
                  key: uri
            - name: LGPERSIST_POLICY
              value: '{"rules":{"checkpointer":{"ttl":{"strategy":"delete","default_ttl":43200.0,"sweep_interval_minutes":90}},"store":{},"retention":{"threads":{"clock":"Created","includeExisting":false,"rules":[]},"store":{"enforceDefault":false,"includeExisting":false},"dryRun":false},"suspend":false},"revision":{"owner":"shop/agent","created":"2026-01-01T00:00:00Z","generation":1}}'
            - name: LGPERSIST_CONNECT_WAIT
              value: '30'
            - name: LGPERSIST_REPORT_FILE
              value: /dev/termination-log
            - name: LGPERSIST_TIME_BUDGET
              value: '600'
            - name: LGPERSIST_CA_FILE
              value: /etc/lgpersist/ca.crt
          volumes:
          - name: ca
            secret:
              secretName: agent-app
              items:
              - key: ca.crt
                path: ca.crt
