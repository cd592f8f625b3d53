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
  replicas: 0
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
        langgraph-persistence.dev/database-settings: 9741b8d42b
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
          value: 'true'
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
apiVersion: batch/v1
kind: Job
metadata:
  name: agent-restore-a6ef3c1a75
  namespace: shop
  labels:
    app.kubernetes.io/managed-by: langgraph-persistence-operator
    langgraph-persistence.dev/instance: agent
    app.kubernetes.io/component: restore
  ownerReferences:
  - apiVersion: langgraph-persistence.dev/v1alpha1
    kind: LangGraphPersistence
    name: agent
    uid: '0000'
    controller: true
spec:
  activeDeadlineSeconds: 259200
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
        app.kubernetes.io/component: restore
      annotations:
        langgraph-persistence.dev/claim-uid: ''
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
      restartPolicy: Never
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
        - name: PIPES
          value: /run/pipes
        volumeMounts:
        - name: data
          mountPath: /data
        - name: tmp
          mountPath: /tmp
        - name: shm
          mountPath: /dev/shm
        - name: pipes
          mountPath: /run/pipes
        command:
        - sh
        - -c
        - <restore.sh>
        - restore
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
        args:
        - backup
        - download
        - --name=20260101T000000.000Z-0123456789
        - --pipes
        - /run/pipes
        - /backups
        env:
        - name: LGPERSIST_REPORT_FILE
          value: /dev/termination-log
        volumeMounts:
        - name: pipes
          mountPath: /run/pipes
        - name: backups
          mountPath: /backups
          readOnly: true
      volumes:
      - name: data
        persistentVolumeClaim:
          claimName: agent-data
      - name: tmp
        emptyDir: {}
      - name: shm
        emptyDir:
          medium: Memory
      - name: pipes
        emptyDir: {}
      - name: backups
        persistentVolumeClaim:
          claimName: old-backups
---
apiVersion: batch/v1
kind: CronJob
metadata:
  name: agent-backup
  namespace: shop
  labels:
    app.kubernetes.io/managed-by: langgraph-persistence-operator
    langgraph-persistence.dev/instance: agent
    app.kubernetes.io/component: backup
  ownerReferences:
  - apiVersion: langgraph-persistence.dev/v1alpha1
    kind: LangGraphPersistence
    name: agent
    uid: '0000'
    controller: true
spec:
  schedule: 18 1 * * */7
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
        app.kubernetes.io/component: backup
    spec:
      activeDeadlineSeconds: 43200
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
            app.kubernetes.io/component: backup
          annotations:
            langgraph-persistence.dev/backup-settings: fc75ccc05e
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
          restartPolicy: Never
          containers:
          - name: postgres
            image: pgvector/pgvector:0.8.7-pg18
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
            command:
            - sh
            - -c
            - <dump.sh>
            - dump
            env:
            - name: PIPES
              value: /run/pipes
            - name: CONNECT_WAIT
              value: '30'
            - name: PGHOST
              value: agent-postgres.shop.svc
            - name: PGPORT
              value: '5432'
            - name: PGUSER
              value: app
            - name: PGDATABASE
              value: app
            - name: PGCONNECT_TIMEOUT
              value: '3'
            - name: PGSSLMODE
              value: verify-full
            - name: PGSSLROOTCERT
              value: /etc/lgpersist/ca.crt
            - name: PGPASSWORD
              valueFrom:
                secretKeyRef:
                  name: agent-app
                  key: password
            volumeMounts:
            - name: ca
              mountPath: /etc/lgpersist
              readOnly: true
            - name: pipes
              mountPath: /run/pipes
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
            args:
            - backup
            - upload
            - --resource=shop/agent
            - --keep=7
            - --pipes
            - /run/pipes
            - s3://acme/agent
            - --require-keys
            env:
            - name: LGPERSIST_REPORT_FILE
              value: /dev/termination-log
            volumeMounts:
            - name: pipes
              mountPath: /run/pipes
            envFrom:
            - secretRef:
                name: s3
          volumes:
          - name: ca
            secret:
              secretName: agent-app
              items:
              - key: ca.crt
                path: ca.crt
          - name: pipes
            emptyDir: {}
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
          value: '{"rules":{"checkpointer":{},"store":{},"retention":{"threads":{"clock":"Created","includeExisting":false,"rules":[]},"store":{"enforceDefault":false,"includeExisting":false},"dryRun":false},"suspend":false},"revision":{"owner":"shop/agent","created":"2026-01-01T00:00:00Z","generation":1}}'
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
