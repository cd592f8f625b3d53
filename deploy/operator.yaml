# Generated from the chart by `make generate`.
---
# Source: langgraph-persistence-operator/templates/rbac.yaml
apiVersion: v1
kind: ServiceAccount
metadata:
  name: "langgraph-persistence-operator"
  namespace: "langgraph-persistence"
  labels:
    app.kubernetes.io/instance: langgraph-persistence-operator
    app.kubernetes.io/name: langgraph-persistence-operator
    app.kubernetes.io/version: 0.1.0
---
# Source: langgraph-persistence-operator/templates/crd.yaml
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: langgraphpersistences.langgraph-persistence.dev
  labels:
    app.kubernetes.io/name: langgraph-persistence-operator
    app.kubernetes.io/instance: "langgraph-persistence-operator"
    app.kubernetes.io/version: "0.1.0"
  annotations:
    # Deleting the CRD would delete every resource, and so stop every managed database.
    helm.sh/resource-policy: keep
    argocd.argoproj.io/sync-options: Delete=false,Prune=false
spec:
  group: langgraph-persistence.dev
  names:
    kind: LangGraphPersistence
    plural: langgraphpersistences
    shortNames:
    - lgpersist
    singular: langgraphpersistence
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.conditions[?(@.type=="Ready")].status
      name: Ready
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].reason
      name: Reason
      type: string
    - jsonPath: .status.conditions[?(@.type=="ThreadsExpiring")].reason
      name: Threads
      type: string
    - jsonPath: .status.conditions[?(@.type=="StoreExpiring")].reason
      name: Store
      type: string
    - jsonPath: .status.lastSweepTime
      name: Last sweep
      type: date
    - jsonPath: .status.backlog
      name: Backlog
      type: integer
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    - jsonPath: .spec.checkpointer.ttl.default_ttl
      name: Thread TTL
      priority: 1
      type: number
    - jsonPath: .spec.store.ttl.default_ttl
      name: Store TTL
      priority: 1
      type: number
    - jsonPath: .status.conditions[?(@.type=="Ready")].message
      name: Message
      priority: 1
      type: string
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: A PostgreSQL database for a LangGraph application, and the expiry
          of its data.
        properties:
          apiVersion:
            type: string
          kind:
            type: string
          metadata:
            type: object
          spec:
            description: The database, and when its threads and store items expire.
            nullable: true
            properties:
              checkpointer:
                description: The `checkpointer` block of `langgraph.json`.
                nullable: true
                properties:
                  ttl:
                    description: Thread expiry. If omitted, no thread is swept.
                    nullable: true
                    properties:
                      default_ttl:
                        description: Lifetime of a thread in minutes. If omitted, threads
                          do not expire.
                        exclusiveMinimum: true
                        maximum: 525600000
                        minimum: 0
                        not:
                          maxLength: 0
                          maximum: 0
                          minLength: 1
                          minimum: 1
                        nullable: true
                        pattern: a number of minutes, with no unit and no quotes (30
                          days = 43200)
                        x-kubernetes-preserve-unknown-fields: true
                      strategy:
                        description: '`delete` removes the whole thread. `keep_latest`
                          removes all but its latest state. Default: `delete`.'
                        nullable: true
                        pattern: ^(delete|keep_latest)$
                        type: string
                      sweep_interval_minutes:
                        description: 'Longest wait between two sweeps, in whole minutes.
                          Default: `5`.'
                        exclusiveMinimum: true
                        maximum: 525600000
                        minimum: 0
                        multipleOf: 1
                        not:
                          maxLength: 0
                          maximum: 0
                          minLength: 1
                          minimum: 1
                        nullable: true
                        pattern: a whole number of minutes, with no unit and no quotes
                          (30 days = 43200)
                        x-kubernetes-preserve-unknown-fields: true
                      sweep_limit:
                        description: Most threads that one sweep handles. If omitted,
                          only the time budget limits it.
                        exclusiveMinimum: true
                        maximum: 2147483647
                        minimum: 0
                        nullable: true
                        pattern: a whole number, with no quotes
                        type: integer
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                type: object
                x-kubernetes-preserve-unknown-fields: true
              database:
                description: 'The database: `managed` or `external`. The choice is immutable.'
                nullable: true
                properties:
                  external:
                    description: A PostgreSQL that something else runs.
                    nullable: true
                    properties:
                      caSecretRef:
                        description: 'A CA to verify the server against: `verify-full`,
                          unless the mode is `verify-ca`.'
                        nullable: true
                        properties:
                          key:
                            description: 'The key that holds the PEM certificates. Default:
                              `ca.crt`.'
                            maxLength: 253
                            nullable: true
                            pattern: ^[-._a-zA-Z0-9]+$
                            type: string
                          name:
                            description: A Secret in the resource's namespace.
                            maxLength: 253
                            pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                            type: string
                        required:
                        - name
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                      database:
                        description: The database, if `secretRef.keys` lacks it. If
                          both omit it, the role's name.
                        maxLength: 63
                        nullable: true
                        pattern: ^[^\x00-\x1f]+$
                        type: string
                      host:
                        description: The server's name or address, if `secretRef.keys`
                          lacks it.
                        maxLength: 1024
                        nullable: true
                        pattern: ^[-._:,a-zA-Z0-9]+$
                        type: string
                      port:
                        description: Its port, if `secretRef.keys` lacks it. If both
                          omit it, 5432.
                        maximum: 65535
                        minimum: 1
                        nullable: true
                        pattern: a whole number, with no quotes
                        type: integer
                      schema:
                        description: The schema of LangGraph's tables. If omitted, the
                          connection's own, which is `public` unless the URI or the
                          role sets a `search_path`. Immutable.
                        maxLength: 63
                        nullable: true
                        pattern: ^[^\x00-\x1f]+$
                        type: string
                      secretRef:
                        description: Where the connection settings are.
                        properties:
                          key:
                            description: The key that holds a `postgresql://` URI or
                              a `key=value` connection string. If omitted, `uri`.
                            maxLength: 253
                            nullable: true
                            pattern: ^[-._a-zA-Z0-9]+$
                            type: string
                          keys:
                            description: In place of `key`, for a Secret that has one
                              key for each part of the connection.
                            nullable: true
                            properties:
                              database:
                                description: The key that holds the database's name.
                                maxLength: 253
                                nullable: true
                                pattern: ^[-._a-zA-Z0-9]+$
                                type: string
                              host:
                                description: The key that holds the server's name or
                                  address.
                                maxLength: 253
                                nullable: true
                                pattern: ^[-._a-zA-Z0-9]+$
                                type: string
                              password:
                                description: The key that holds the role's password,
                                  not encoded.
                                maxLength: 253
                                nullable: true
                                pattern: ^[-._a-zA-Z0-9]+$
                                type: string
                              port:
                                description: The key that holds its port.
                                maxLength: 253
                                nullable: true
                                pattern: ^[-._a-zA-Z0-9]+$
                                type: string
                              user:
                                description: The key that holds the role's name.
                                maxLength: 253
                                nullable: true
                                pattern: ^[-._a-zA-Z0-9]+$
                                type: string
                            type: object
                            x-kubernetes-preserve-unknown-fields: true
                          name:
                            description: A Secret in the resource's namespace.
                            maxLength: 253
                            pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                            type: string
                        required:
                        - name
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                      sslMode:
                        description: PostgreSQL's `sslmode`, with `secretRef.keys`.
                          If omitted, `prefer`.
                        nullable: true
                        pattern: ^(disable|prefer|require|verify-ca|verify-full)$
                        type: string
                      systemCa:
                        description: 'Whether to verify the server in that way against
                          the CA store of the operator''s image. Default: `false`.'
                        nullable: true
                        pattern: true or false, with no quotes
                        type: boolean
                      user:
                        description: The role, if `secretRef.keys` lacks it.
                        maxLength: 63
                        nullable: true
                        pattern: ^[^\x00-\x1f]+$
                        type: string
                    required:
                    - secretRef
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                    x-kubernetes-validations:
                    - message: in secretRef, set key or keys, not both
                      rule: '!(has(self.secretRef.keys) && has(self.secretRef.key))'
                    - message: host, port, user, database and sslMode need secretRef.keys;
                        a URI has its own
                      rule: '!(!has(self.secretRef.keys) && (has(self.host) || has(self.port)
                        || has(self.user) || has(self.database) || has(self.sslMode)))'
                    - message: with secretRef.keys, set host or secretRef.keys.host
                      rule: '!(has(self.secretRef.keys) && !has(self.secretRef.keys.host)
                        && !has(self.host))'
                    - message: 'set host in one place only: here, or in secretRef.keys'
                      rule: '!(has(self.host) && has(self.secretRef.keys) && has(self.secretRef.keys.host))'
                    - message: 'set port in one place only: here, or in secretRef.keys'
                      rule: '!(has(self.port) && has(self.secretRef.keys) && has(self.secretRef.keys.port))'
                    - message: 'set user in one place only: here, or in secretRef.keys'
                      rule: '!(has(self.user) && has(self.secretRef.keys) && has(self.secretRef.keys.user))'
                    - message: 'set database in one place only: here, or in secretRef.keys'
                      rule: '!(has(self.database) && has(self.secretRef.keys) && has(self.secretRef.keys.database))'
                    - message: set caSecretRef or systemCa, not both
                      rule: '!(has(self.caSecretRef) && (has(self.systemCa) && self.systemCa))'
                    - message: this sslMode needs caSecretRef or systemCa
                      rule: '!(has(self.sslMode) && self.sslMode.startsWith(''verify'')
                        && !has(self.caSecretRef) && !(has(self.systemCa) && self.systemCa))'
                  managed:
                    description: One PostgreSQL pod with pgvector on one volume, run
                      by the operator. This is the default.
                    nullable: true
                    properties:
                      backup:
                        description: Scheduled dumps of the whole database. If omitted,
                          there are none.
                        nullable: true
                        properties:
                          destination:
                            description: Where backups go. Give each database a prefix
                              or a claim of its own.
                            properties:
                              claimName:
                                description: In place of `url`, a PersistentVolumeClaim
                                  in the resource's namespace.
                                maxLength: 253
                                nullable: true
                                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                type: string
                              secretRef:
                                description: The object store's settings and keys, as
                                  variables such as `AWS_ACCESS_KEY_ID`.
                                nullable: true
                                properties:
                                  name:
                                    description: A Secret in the resource's namespace.
                                    maxLength: 253
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                    type: string
                                required:
                                - name
                                type: object
                                x-kubernetes-preserve-unknown-fields: true
                              serviceAccountName:
                                description: The Job's ServiceAccount, for a cloud identity
                                  in place of keys.
                                maxLength: 253
                                nullable: true
                                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                type: string
                              url:
                                description: A bucket and a prefix in an object store,
                                  starting with `s3://`, `gs://` or `az://`.
                                maxLength: 512
                                nullable: true
                                pattern: ^(s3|gs|az)://[a-zA-Z0-9][-._a-zA-Z0-9]*(/[-._=a-zA-Z0-9]+)*/?$
                                type: string
                            type: object
                            x-kubernetes-preserve-unknown-fields: true
                            x-kubernetes-validations:
                            - message: set either url or claimName
                              rule: has(self.url) != has(self.claimName)
                            - message: secretRef is for a url, not for a claim
                              rule: has(self.url) || !has(self.secretRef)
                          intervalMinutes:
                            description: 'The longest time between two backups. Default:
                              `1440`.'
                            exclusiveMinimum: true
                            maximum: 44640
                            minimum: 0
                            multipleOf: 1
                            not:
                              maxLength: 0
                              maximum: 0
                              minLength: 1
                              minimum: 1
                            nullable: true
                            pattern: a whole number of minutes, with no unit and no
                              quotes (30 days = 43200)
                            x-kubernetes-preserve-unknown-fields: true
                          keep:
                            description: 'How many complete backups of this volume stay
                              after a new one. Default: `7`.'
                            exclusiveMinimum: true
                            maximum: 1000
                            minimum: 0
                            nullable: true
                            pattern: a whole number, with no quotes
                            type: integer
                        required:
                        - destination
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                      image:
                        description: An image with PostgreSQL 15 or later and pgvector.
                          Its major version can't change. If omitted, the operator's
                          default, followed within the major version at each restart.
                        maxLength: 512
                        nullable: true
                        pattern: ^[a-zA-Z0-9][-._:/@a-zA-Z0-9]*$
                        type: string
                      imagePullSecrets:
                        description: Names of Secrets for pulling the image.
                        items:
                          maxLength: 253
                          pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                          type: string
                        nullable: true
                        type: array
                      networkPolicy:
                        description: Who can connect.
                        nullable: true
                        properties:
                          allowNamespaces:
                            description: Namespaces that may connect, besides the resource's
                              own.
                            items:
                              maxLength: 63
                              pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                              type: string
                            nullable: true
                            type: array
                          enabled:
                            description: 'Whether a NetworkPolicy limits who can connect.
                              Default: `true`.'
                            nullable: true
                            pattern: true or false, with no quotes
                            type: boolean
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                      parameters:
                        additionalProperties:
                          maxLength: 1024
                          maximum: 1000000000000000
                          minimum: -1000000000000000
                          nullable: true
                          pattern: ^[^\x00-\x1f]*$
                          x-kubernetes-int-or-string: true
                        description: PostgreSQL settings, which win over the tuning.
                          A change restarts the database. Settings that name a command,
                          file or library, or change how clients connect, are refused.
                        maxProperties: 100
                        nullable: true
                        type: object
                        x-kubernetes-validations:
                        - message: each key must be a lower-case PostgreSQL setting
                            that does not name a command, file or library, or change
                            how clients connect
                          messageExpression: self.filter(k, !(k.matches('^[a-z][a-z0-9_]{0,62}([.][a-z][a-z0-9_]{0,62})?$')
                            && !k.matches('_(command|file|filename|directory|library|libraries|provider)$|^(ssl|unix_socket_|include)|^(port|listen_addresses|password_encryption|(dynamic_library|extension_control)_path)$')))[0]
                            + ' must be a lower-case PostgreSQL setting that does not
                            name a command, file or library, or change how clients connect'
                          rule: self.all(k, (k.matches('^[a-z][a-z0-9_]{0,62}([.][a-z][a-z0-9_]{0,62})?$')
                            && !k.matches('_(command|file|filename|directory|library|libraries|provider)$|^(ssl|unix_socket_|include)|^(port|listen_addresses|password_encryption|(dynamic_library|extension_control)_path)$')))
                      podAnnotations:
                        additionalProperties:
                          nullable: true
                          type: string
                        description: Annotations for the pods, such as a service mesh's.
                        nullable: true
                        type: object
                      podLabels:
                        additionalProperties:
                          nullable: true
                          type: string
                        description: Labels for the pods. The operator's own labels
                          win.
                        nullable: true
                        type: object
                      resources:
                        description: 'The container''s resources. PostgreSQL is tuned
                          to the memory limit, or else the request. Default: `{"requests":
                          {"cpu": "100m", "memory": "512Mi"}, "limits": {"memory": "1Gi"}}`.'
                        nullable: true
                        properties:
                          limits:
                            description: What the container may not exceed.
                            nullable: true
                            properties:
                              cpu:
                                description: Cores, such as `500m` or `2`.
                                maximum: 1000000000000000
                                minimum: 0
                                nullable: true
                                pattern: ^[0-9]{1,15}(\.[0-9]{1,3})?m?$
                                x-kubernetes-int-or-string: true
                              ephemeral-storage:
                                description: Local scratch space, such as `1Gi`.
                                maximum: 1000000000000000
                                minimum: 0
                                nullable: true
                                pattern: ^[0-9]{1,15}(\.[0-9]{1,3})?(k|Ki|[MGTP]i?)?$
                                x-kubernetes-int-or-string: true
                              memory:
                                description: Memory, such as `512Mi`.
                                maximum: 1000000000000000
                                minimum: 0
                                nullable: true
                                pattern: ^[0-9]{1,15}(\.[0-9]{1,3})?(k|Ki|[MGTP]i?)?$
                                x-kubernetes-int-or-string: true
                            type: object
                            x-kubernetes-preserve-unknown-fields: true
                          requests:
                            description: What the scheduler reserves.
                            nullable: true
                            properties:
                              cpu:
                                description: Cores, such as `500m` or `2`.
                                maximum: 1000000000000000
                                minimum: 0
                                nullable: true
                                pattern: ^[0-9]{1,15}(\.[0-9]{1,3})?m?$
                                x-kubernetes-int-or-string: true
                              ephemeral-storage:
                                description: Local scratch space, such as `1Gi`.
                                maximum: 1000000000000000
                                minimum: 0
                                nullable: true
                                pattern: ^[0-9]{1,15}(\.[0-9]{1,3})?(k|Ki|[MGTP]i?)?$
                                x-kubernetes-int-or-string: true
                              memory:
                                description: Memory, such as `512Mi`.
                                maximum: 1000000000000000
                                minimum: 0
                                nullable: true
                                pattern: ^[0-9]{1,15}(\.[0-9]{1,3})?(k|Ki|[MGTP]i?)?$
                                x-kubernetes-int-or-string: true
                            type: object
                            x-kubernetes-preserve-unknown-fields: true
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                      restoreFrom:
                        description: Backups from which a new volume is filled. It does
                          nothing to a volume that has data.
                        nullable: true
                        properties:
                          backup:
                            description: A backup's name. If omitted, the newest.
                            maxLength: 253
                            nullable: true
                            pattern: ^[-._a-zA-Z0-9]+$
                            type: string
                          claimName:
                            description: In place of `url`, a PersistentVolumeClaim
                              in the resource's namespace.
                            maxLength: 253
                            nullable: true
                            pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                            type: string
                          secretRef:
                            description: The object store's settings and keys, as variables
                              such as `AWS_ACCESS_KEY_ID`.
                            nullable: true
                            properties:
                              name:
                                description: A Secret in the resource's namespace.
                                maxLength: 253
                                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                type: string
                            required:
                            - name
                            type: object
                            x-kubernetes-preserve-unknown-fields: true
                          serviceAccountName:
                            description: The Job's ServiceAccount, for a cloud identity
                              in place of keys.
                            maxLength: 253
                            nullable: true
                            pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                            type: string
                          url:
                            description: A bucket and a prefix in an object store, starting
                              with `s3://`, `gs://` or `az://`.
                            maxLength: 512
                            nullable: true
                            pattern: ^(s3|gs|az)://[a-zA-Z0-9][-._a-zA-Z0-9]*(/[-._=a-zA-Z0-9]+)*/?$
                            type: string
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                        x-kubernetes-validations:
                        - message: set either url or claimName
                          rule: has(self.url) != has(self.claimName)
                        - message: secretRef is for a url, not for a claim
                          rule: has(self.url) || !has(self.secretRef)
                      scheduling:
                        description: Where the pods run.
                        nullable: true
                        properties:
                          affinity:
                            description: Node affinity. Pod affinity is not offered,
                              because it can select other namespaces.
                            nullable: true
                            properties:
                              nodeAffinity:
                                description: As in a pod spec, with `matchExpressions`.
                                nullable: true
                                properties:
                                  preferredDuringSchedulingIgnoredDuringExecution:
                                    description: Nodes that the scheduler tries first.
                                    items:
                                      properties:
                                        preference:
                                          description: The preferred nodes.
                                          properties:
                                            matchExpressions:
                                              description: Requirements that must all
                                                hold.
                                              items:
                                                properties:
                                                  key:
                                                    description: A node label.
                                                    maxLength: 317
                                                    type: string
                                                  operator:
                                                    description: How the label relates
                                                      to `values`.
                                                    pattern: ^(In|NotIn|Exists|DoesNotExist|Gt|Lt)$
                                                    type: string
                                                  values:
                                                    description: The values to compare
                                                      with.
                                                    items:
                                                      maxLength: 317
                                                      type: string
                                                    nullable: true
                                                    type: array
                                                required:
                                                - key
                                                - operator
                                                type: object
                                                x-kubernetes-preserve-unknown-fields: true
                                              type: array
                                          required:
                                          - matchExpressions
                                          type: object
                                          x-kubernetes-preserve-unknown-fields: true
                                        weight:
                                          description: How much this preference counts.
                                          maximum: 100
                                          minimum: 1
                                          pattern: a whole number, with no quotes
                                          type: integer
                                      required:
                                      - weight
                                      - preference
                                      type: object
                                      x-kubernetes-preserve-unknown-fields: true
                                    nullable: true
                                    type: array
                                  requiredDuringSchedulingIgnoredDuringExecution:
                                    description: Nodes on which the pod may run.
                                    nullable: true
                                    properties:
                                      nodeSelectorTerms:
                                        description: Terms of which one must hold.
                                        items:
                                          properties:
                                            matchExpressions:
                                              description: Requirements that must all
                                                hold.
                                              items:
                                                properties:
                                                  key:
                                                    description: A node label.
                                                    maxLength: 317
                                                    type: string
                                                  operator:
                                                    description: How the label relates
                                                      to `values`.
                                                    pattern: ^(In|NotIn|Exists|DoesNotExist|Gt|Lt)$
                                                    type: string
                                                  values:
                                                    description: The values to compare
                                                      with.
                                                    items:
                                                      maxLength: 317
                                                      type: string
                                                    nullable: true
                                                    type: array
                                                required:
                                                - key
                                                - operator
                                                type: object
                                                x-kubernetes-preserve-unknown-fields: true
                                              type: array
                                          required:
                                          - matchExpressions
                                          type: object
                                          x-kubernetes-preserve-unknown-fields: true
                                        type: array
                                    required:
                                    - nodeSelectorTerms
                                    type: object
                                    x-kubernetes-preserve-unknown-fields: true
                                type: object
                                x-kubernetes-preserve-unknown-fields: true
                            type: object
                            x-kubernetes-preserve-unknown-fields: true
                          nodeSelector:
                            additionalProperties:
                              nullable: true
                              type: string
                            description: Labels that the node must have.
                            nullable: true
                            type: object
                          priorityClassName:
                            description: The pod's PriorityClass.
                            maxLength: 253
                            nullable: true
                            pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                            type: string
                          tolerations:
                            description: As in a pod spec.
                            items:
                              properties:
                                effect:
                                  description: The taint's effect. If omitted, all effects
                                    match.
                                  nullable: true
                                  pattern: ^(NoSchedule|PreferNoSchedule|NoExecute)$
                                  type: string
                                key:
                                  description: The taint's key. If omitted, with `Exists`,
                                    all taints match.
                                  maxLength: 317
                                  nullable: true
                                  type: string
                                operator:
                                  description: How `value` is compared. If omitted,
                                    `Equal`.
                                  nullable: true
                                  pattern: ^(Equal|Exists)$
                                  type: string
                                tolerationSeconds:
                                  description: How long a `NoExecute` taint is tolerated.
                                  maximum: 2147483647
                                  minimum: 0
                                  nullable: true
                                  pattern: a whole number, with no quotes
                                  type: integer
                                value:
                                  description: The taint's value.
                                  maxLength: 317
                                  nullable: true
                                  type: string
                              type: object
                              x-kubernetes-preserve-unknown-fields: true
                            nullable: true
                            type: array
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                      securityContext:
                        description: User and group ids, for a cluster that requires
                          certain ones and does not assign them.
                        nullable: true
                        properties:
                          fsGroup:
                            description: The group that owns the volumes. If omitted,
                              the same as the user id.
                            maximum: 2147483647
                            minimum: 0
                            nullable: true
                            pattern: a whole number, with no quotes
                            type: integer
                          runAsGroup:
                            description: The group id. If omitted, the same as the user
                              id.
                            maximum: 2147483647
                            minimum: 0
                            nullable: true
                            pattern: a whole number, with no quotes
                            type: integer
                          runAsUser:
                            description: The user id. If omitted, the cluster's choice
                              where it assigns ids, or else 999 for the database and
                              the image's user for Jobs. A volume's data stays with
                              the user who made it.
                            maximum: 2147483647
                            minimum: 1
                            nullable: true
                            pattern: a whole number, with no quotes
                            type: integer
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                      serviceAccountName:
                        description: The pods' ServiceAccount, as for a cloud or mesh
                          identity. Its API token is not mounted.
                        maxLength: 253
                        nullable: true
                        pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                        type: string
                      storage:
                        description: The data volume, which outlives the resource.
                        nullable: true
                        properties:
                          className:
                            description: The StorageClass. If omitted, the cluster's
                              default. Fixed once the volume is bound.
                            maxLength: 253
                            nullable: true
                            pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                            type: string
                          size:
                            description: 'Size of the volume. It can grow if its StorageClass
                              allows, and never shrinks. Default: `10Gi`.'
                            nullable: true
                            pattern: ^[1-9][0-9]{0,5}(\.[0-9]{1,3})?[MGTP]i?$
                            type: string
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                      tls:
                        description: Encryption of connections, which is always offered.
                        nullable: true
                        properties:
                          required:
                            description: 'Whether connections in plain text are refused.
                              A change restarts the database. Default: `false`.'
                            nullable: true
                            pattern: true or false, with no quotes
                            type: boolean
                          secretName:
                            description: A `kubernetes.io/tls` Secret with the server's
                              certificate and its `ca.crt`, as from cert-manager. If
                              omitted, the operator issues one from a CA of the resource's
                              own.
                            maxLength: 253
                            nullable: true
                            pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                            type: string
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                type: object
                x-kubernetes-preserve-unknown-fields: true
                x-kubernetes-validations:
                - message: set managed or external, not both
                  rule: '!(has(self.managed) && has(self.external))'
              retention:
                description: Retention settings beyond those of `langgraph.json`.
                nullable: true
                properties:
                  dryRun:
                    description: 'Whether sweeps only report what is due. The database
                      then adds no expiry to items either. Default: `false`.'
                    nullable: true
                    pattern: true or false, with no quotes
                    type: boolean
                  store:
                    description: How `store.ttl` applies to items that their application
                      gave no expiry.
                    nullable: true
                    properties:
                      enforceDefault:
                        description: 'Whether the database gives `default_ttl` to all
                          items written with no expiry. Default: `false`.'
                        nullable: true
                        pattern: true or false, with no quotes
                        type: boolean
                      includeExisting:
                        description: 'Whether stored items with no expiry get `default_ttl`,
                          counted from when this is set. Default: `false`.'
                        nullable: true
                        pattern: true or false, with no quotes
                        type: boolean
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                  threads:
                    description: Which threads expire when, and how much of their history
                      is kept.
                    nullable: true
                    properties:
                      alsoDelete:
                        description: Up to 20 tables of the application, whose rows
                          go when their thread expires or is erased.
                        items:
                          description: A table of the application, and its column that
                            holds thread ids.
                          properties:
                            column:
                              description: The column that holds the thread's id, as
                                text or uuid. It should have an index.
                              maxLength: 63
                              pattern: ^[^\x00-\x1f]+$
                              type: string
                            schema:
                              description: The table's schema. If omitted, that of LangGraph's
                                tables.
                              maxLength: 63
                              nullable: true
                              pattern: ^[^\x00-\x1f]+$
                              type: string
                            table:
                              description: The table's exact name, with no quotes and
                                no schema.
                              maxLength: 63
                              pattern: ^[^\x00-\x1f]+$
                              type: string
                          required:
                          - table
                          - column
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                          x-kubernetes-validations:
                          - message: LangGraph's tables and the schema langgraph_ttl
                              can't be listed
                            rule: '!(self.table in [''checkpoints'', ''checkpoint_blobs'',
                              ''checkpoint_writes'', ''checkpoint_migrations'', ''store'',
                              ''store_vectors'', ''store_migrations'', ''vector_migrations''])
                              && !(has(self.schema) && self.schema == ''langgraph_ttl'')'
                        maxItems: 20
                        nullable: true
                        type: array
                      clock:
                        description: 'What the `delete` strategy counts from: the thread''s
                          creation or its last write. Default: `Created`.'
                        nullable: true
                        pattern: ^(Created|LastActivity)$
                        type: string
                      history:
                        description: Trims the old checkpoints of threads, also of those
                          in use. If omitted, all are kept.
                        nullable: true
                        properties:
                          keepLast:
                            description: How many of a thread's newest checkpoints stay,
                              whatever their age.
                            exclusiveMinimum: true
                            maximum: 2147483647
                            minimum: 0
                            pattern: a whole number, with no quotes
                            type: integer
                          keepMinutes:
                            description: 'How long any checkpoint stays, in minutes.
                              Default: `60`.'
                            maximum: 525600000
                            minimum: 0
                            not:
                              maxLength: 0
                              maximum: 0
                              minLength: 1
                              minimum: 1
                            nullable: true
                            pattern: a number of minutes, with no unit and no quotes
                              (30 days = 43200)
                            x-kubernetes-preserve-unknown-fields: true
                        required:
                        - keepLast
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                      includeExisting:
                        description: 'Whether threads that began before this policy
                          follow it too. This can delete them at once. Default: `false`.'
                        nullable: true
                        pattern: true or false, with no quotes
                        type: boolean
                      rules:
                        description: TTLs in place of `default_ttl`. The first rule
                          that matches a thread counts. At most 100.
                        items:
                          properties:
                            match:
                              description: The threads that it is for. All parts must
                                hold.
                              minProperties: 1
                              properties:
                                idPrefix:
                                  description: The thread id starts with this text.
                                  maxLength: 256
                                  minLength: 1
                                  nullable: true
                                  type: string
                                interrupted:
                                  description: The thread's latest checkpoint waits
                                    at `interrupt()`. Only `true` can be given.
                                  nullable: true
                                  pattern: true or false, with no quotes
                                  type: boolean
                                metadata:
                                  additionalProperties:
                                    nullable: true
                                    x-kubernetes-preserve-unknown-fields: true
                                  description: For each key, the thread's newest value
                                    is the given one or in the given list, as text.
                                  maxProperties: 10
                                  minProperties: 1
                                  nullable: true
                                  type: object
                              type: object
                              x-kubernetes-preserve-unknown-fields: true
                              x-kubernetes-validations:
                              - message: give true, or leave interrupted out
                                rule: '!has(self.interrupted) || self.interrupted'
                            name:
                              description: What reports call the rule.
                              maxLength: 63
                              minLength: 1
                              type: string
                            ttlMinutes:
                              description: Their lifetime in minutes. If omitted, they
                                never expire.
                              exclusiveMinimum: true
                              maximum: 525600000
                              minimum: 0
                              not:
                                maxLength: 0
                                maximum: 0
                                minLength: 1
                                minimum: 1
                              nullable: true
                              pattern: a number of minutes, with no unit and no quotes
                                (30 days = 43200)
                              x-kubernetes-preserve-unknown-fields: true
                          required:
                          - name
                          - match
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                        maxItems: 100
                        nullable: true
                        type: array
                        x-kubernetes-validations:
                        - message: two rules have the same name; give each a name of
                            its own
                          rule: self.all(a, self.exists_one(b, a.name == b.name))
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                type: object
                x-kubernetes-preserve-unknown-fields: true
              store:
                description: The `store` block of `langgraph.json`.
                nullable: true
                properties:
                  ttl:
                    description: Item expiry. If omitted, no item is swept.
                    nullable: true
                    properties:
                      default_ttl:
                        description: Lifetime of an item in minutes, rounded up. If
                          omitted, items do not expire.
                        exclusiveMinimum: true
                        maximum: 525600000
                        minimum: 0
                        not:
                          maxLength: 0
                          maximum: 0
                          minLength: 1
                          minimum: 1
                        nullable: true
                        pattern: a number of minutes, with no unit and no quotes (30
                          days = 43200)
                        x-kubernetes-preserve-unknown-fields: true
                      omit_expired:
                        description: 'Whether the Python store hides expired items from
                          reads before they are swept. Default: `false`.'
                        nullable: true
                        pattern: true or false, with no quotes
                        type: boolean
                      refresh_on_read:
                        description: 'Whether `get` and `search` restart an item''s
                          timer. If false, only `put` does. Default: `true`.'
                        nullable: true
                        pattern: true or false, with no quotes
                        type: boolean
                      sweep_interval_minutes:
                        description: Longest wait between two sweeps, in whole minutes.
                          If omitted, the store is not swept.
                        exclusiveMinimum: true
                        maximum: 525600000
                        minimum: 0
                        multipleOf: 1
                        not:
                          maxLength: 0
                          maximum: 0
                          minLength: 1
                          minimum: 1
                        nullable: true
                        pattern: a whole number of minutes, with no unit and no quotes
                          (30 days = 43200)
                        x-kubernetes-preserve-unknown-fields: true
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                type: object
                x-kubernetes-preserve-unknown-fields: true
              suspend:
                description: 'Whether sweeps are stopped, running ones too. The database
                  keeps serving. Default: `false`.'
                nullable: true
                pattern: true or false, with no quotes
                type: boolean
              sweeper:
                description: The pods that sweep and that install the policy.
                nullable: true
                properties:
                  podAnnotations:
                    additionalProperties:
                      nullable: true
                      type: string
                    description: Annotations for the pods, such as a service mesh's.
                    nullable: true
                    type: object
                  podLabels:
                    additionalProperties:
                      nullable: true
                      type: string
                    description: Labels for the pods. The operator's own labels win.
                    nullable: true
                    type: object
                  resources:
                    description: 'The container''s resources. Default: `{"requests":
                      {"cpu": "50m", "memory": "96Mi"}, "limits": {"memory": "512Mi"}}`.'
                    nullable: true
                    properties:
                      limits:
                        description: What the container may not exceed.
                        nullable: true
                        properties:
                          cpu:
                            description: Cores, such as `500m` or `2`.
                            maximum: 1000000000000000
                            minimum: 0
                            nullable: true
                            pattern: ^[0-9]{1,15}(\.[0-9]{1,3})?m?$
                            x-kubernetes-int-or-string: true
                          ephemeral-storage:
                            description: Local scratch space, such as `1Gi`.
                            maximum: 1000000000000000
                            minimum: 0
                            nullable: true
                            pattern: ^[0-9]{1,15}(\.[0-9]{1,3})?(k|Ki|[MGTP]i?)?$
                            x-kubernetes-int-or-string: true
                          memory:
                            description: Memory, such as `512Mi`.
                            maximum: 1000000000000000
                            minimum: 0
                            nullable: true
                            pattern: ^[0-9]{1,15}(\.[0-9]{1,3})?(k|Ki|[MGTP]i?)?$
                            x-kubernetes-int-or-string: true
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                      requests:
                        description: What the scheduler reserves.
                        nullable: true
                        properties:
                          cpu:
                            description: Cores, such as `500m` or `2`.
                            maximum: 1000000000000000
                            minimum: 0
                            nullable: true
                            pattern: ^[0-9]{1,15}(\.[0-9]{1,3})?m?$
                            x-kubernetes-int-or-string: true
                          ephemeral-storage:
                            description: Local scratch space, such as `1Gi`.
                            maximum: 1000000000000000
                            minimum: 0
                            nullable: true
                            pattern: ^[0-9]{1,15}(\.[0-9]{1,3})?(k|Ki|[MGTP]i?)?$
                            x-kubernetes-int-or-string: true
                          memory:
                            description: Memory, such as `512Mi`.
                            maximum: 1000000000000000
                            minimum: 0
                            nullable: true
                            pattern: ^[0-9]{1,15}(\.[0-9]{1,3})?(k|Ki|[MGTP]i?)?$
                            x-kubernetes-int-or-string: true
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                  scheduling:
                    description: Where the pods run.
                    nullable: true
                    properties:
                      affinity:
                        description: Node affinity. Pod affinity is not offered, because
                          it can select other namespaces.
                        nullable: true
                        properties:
                          nodeAffinity:
                            description: As in a pod spec, with `matchExpressions`.
                            nullable: true
                            properties:
                              preferredDuringSchedulingIgnoredDuringExecution:
                                description: Nodes that the scheduler tries first.
                                items:
                                  properties:
                                    preference:
                                      description: The preferred nodes.
                                      properties:
                                        matchExpressions:
                                          description: Requirements that must all hold.
                                          items:
                                            properties:
                                              key:
                                                description: A node label.
                                                maxLength: 317
                                                type: string
                                              operator:
                                                description: How the label relates to
                                                  `values`.
                                                pattern: ^(In|NotIn|Exists|DoesNotExist|Gt|Lt)$
                                                type: string
                                              values:
                                                description: The values to compare with.
                                                items:
                                                  maxLength: 317
                                                  type: string
                                                nullable: true
                                                type: array
                                            required:
                                            - key
                                            - operator
                                            type: object
                                            x-kubernetes-preserve-unknown-fields: true
                                          type: array
                                      required:
                                      - matchExpressions
                                      type: object
                                      x-kubernetes-preserve-unknown-fields: true
                                    weight:
                                      description: How much this preference counts.
                                      maximum: 100
                                      minimum: 1
                                      pattern: a whole number, with no quotes
                                      type: integer
                                  required:
                                  - weight
                                  - preference
                                  type: object
                                  x-kubernetes-preserve-unknown-fields: true
                                nullable: true
                                type: array
                              requiredDuringSchedulingIgnoredDuringExecution:
                                description: Nodes on which the pod may run.
                                nullable: true
                                properties:
                                  nodeSelectorTerms:
                                    description: Terms of which one must hold.
                                    items:
                                      properties:
                                        matchExpressions:
                                          description: Requirements that must all hold.
                                          items:
                                            properties:
                                              key:
                                                description: A node label.
                                                maxLength: 317
                                                type: string
                                              operator:
                                                description: How the label relates to
                                                  `values`.
                                                pattern: ^(In|NotIn|Exists|DoesNotExist|Gt|Lt)$
                                                type: string
                                              values:
                                                description: The values to compare with.
                                                items:
                                                  maxLength: 317
                                                  type: string
                                                nullable: true
                                                type: array
                                            required:
                                            - key
                                            - operator
                                            type: object
                                            x-kubernetes-preserve-unknown-fields: true
                                          type: array
                                      required:
                                      - matchExpressions
                                      type: object
                                      x-kubernetes-preserve-unknown-fields: true
                                    type: array
                                required:
                                - nodeSelectorTerms
                                type: object
                                x-kubernetes-preserve-unknown-fields: true
                            type: object
                            x-kubernetes-preserve-unknown-fields: true
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                      nodeSelector:
                        additionalProperties:
                          nullable: true
                          type: string
                        description: Labels that the node must have.
                        nullable: true
                        type: object
                      priorityClassName:
                        description: The pod's PriorityClass.
                        maxLength: 253
                        nullable: true
                        pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                        type: string
                      tolerations:
                        description: As in a pod spec.
                        items:
                          properties:
                            effect:
                              description: The taint's effect. If omitted, all effects
                                match.
                              nullable: true
                              pattern: ^(NoSchedule|PreferNoSchedule|NoExecute)$
                              type: string
                            key:
                              description: The taint's key. If omitted, with `Exists`,
                                all taints match.
                              maxLength: 317
                              nullable: true
                              type: string
                            operator:
                              description: How `value` is compared. If omitted, `Equal`.
                              nullable: true
                              pattern: ^(Equal|Exists)$
                              type: string
                            tolerationSeconds:
                              description: How long a `NoExecute` taint is tolerated.
                              maximum: 2147483647
                              minimum: 0
                              nullable: true
                              pattern: a whole number, with no quotes
                              type: integer
                            value:
                              description: The taint's value.
                              maxLength: 317
                              nullable: true
                              type: string
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                        nullable: true
                        type: array
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                  securityContext:
                    description: User and group ids, for a cluster that requires certain
                      ones and does not assign them.
                    nullable: true
                    properties:
                      fsGroup:
                        description: The group that owns the volumes. If omitted, the
                          same as the user id.
                        maximum: 2147483647
                        minimum: 0
                        nullable: true
                        pattern: a whole number, with no quotes
                        type: integer
                      runAsGroup:
                        description: The group id. If omitted, the same as the user
                          id.
                        maximum: 2147483647
                        minimum: 0
                        nullable: true
                        pattern: a whole number, with no quotes
                        type: integer
                      runAsUser:
                        description: The user id. If omitted, the cluster's choice where
                          it assigns ids, or else 999 for the database and the image's
                          user for Jobs. A volume's data stays with the user who made
                          it.
                        maximum: 2147483647
                        minimum: 1
                        nullable: true
                        pattern: a whole number, with no quotes
                        type: integer
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                  serviceAccountName:
                    description: The pods' ServiceAccount, as for a cloud or mesh identity.
                      Its API token is not mounted.
                    maxLength: 253
                    nullable: true
                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                    type: string
                  timeBudgetSeconds:
                    description: 'How long one sweep may work. What is left waits for
                      the next sweep. Default: `600`.'
                    exclusiveMinimum: true
                    maximum: 86400
                    minimum: 0
                    nullable: true
                    pattern: a whole number, with no quotes
                    type: integer
                type: object
                x-kubernetes-preserve-unknown-fields: true
            type: object
            x-kubernetes-preserve-unknown-fields: true
          status:
            default:
              observedGeneration: -1
            description: What the operator last saw.
            properties:
              backlog:
                description: The backlog of both sweepers.
                type: integer
              backup:
                description: A managed database's backups.
                properties:
                  failures:
                    description: Failed attempts since the last success.
                    type: integer
                  kept:
                    description: How many complete backups of this volume there were
                      after it.
                    type: integer
                  lastHandledBackupNow:
                    description: The value of the backup-now annotation that has been
                      acted on.
                    type: string
                  lastRun:
                    description: The latest attempt.
                    properties:
                      failure:
                        description: Why it failed, if it did.
                        properties:
                          message:
                            description: The cause and the remedy.
                            type: string
                          reason:
                            description: One word for tools.
                            type: string
                        required:
                        - reason
                        - message
                        type: object
                      finishedAt:
                        description: When that ended.
                        format: date-time
                        type: string
                      job:
                        description: The Job that made it.
                        type: string
                    required:
                    - job
                    - finishedAt
                    type: object
                  lastSuccessTime:
                    description: When it was complete.
                    format: date-time
                    type: string
                  latest:
                    description: The name of the newest complete backup of this volume.
                    type: string
                  overdueAfterSeconds:
                    description: How long without a complete backup counts as overdue.
                    type: integer
                  place:
                    description: A digest of the volume and the destination. When it
                      changes, this status starts anew.
                    type: string
                  recordedJobs:
                    description: UIDs of the Jobs whose results are here.
                    items:
                      type: string
                    type: array
                  retryAt:
                    description: When a backup is tried again, unless the schedule comes
                      first.
                    format: date-time
                    type: string
                  schedule:
                    description: The cron schedule, in UTC.
                    type: string
                  scheduledSince:
                    description: When the schedule last changed.
                    format: date-time
                    type: string
                  settings:
                    description: A digest of the settings. Jobs with others are stopped.
                    type: string
                  sizeBytes:
                    description: Its size.
                    type: integer
                  warnings:
                    description: What needs attention, although it is complete.
                    items:
                      properties:
                        message:
                          description: The cause and the remedy.
                          type: string
                        reason:
                          description: One word for tools.
                          type: string
                      required:
                      - reason
                      - message
                      type: object
                    type: array
                required:
                - place
                type: object
              conditions:
                description: The state of the resource, following the conventions of
                  kstatus and Flux.
                items:
                  properties:
                    lastTransitionTime:
                      description: When `status` last changed.
                      format: date-time
                      type: string
                    message:
                      description: The cause and the remedy.
                      type: string
                    observedGeneration:
                      description: The generation that it describes.
                      type: integer
                    reason:
                      description: One word for tools.
                      type: string
                    status:
                      description: Whether the condition holds.
                      pattern: ^(True|False|Unknown)$
                      type: string
                    type:
                      description: '`Ready`, `Reconciling`, `Stalled`, `ThreadsExpiring`,
                        `StoreExpiring` or `BackedUp`.'
                      type: string
                  required:
                  - reason
                  - message
                  - type
                  - status
                  - observedGeneration
                  - lastTransitionTime
                  type: object
                type: array
              database:
                description: How to reach the database.
                properties:
                  capacity:
                    description: The actual size of a managed database's volume.
                    type: string
                  image:
                    description: The image of a managed database's pod.
                    type: string
                  nextImage:
                    description: The image that the pod gets at that restart, if it
                      is another.
                    type: string
                  refusedImage:
                    description: An image that failed its check, and so has not replaced
                      the running one.
                    properties:
                      image:
                        description: The image that the spec asks for.
                        type: string
                      message:
                        description: The cause and the remedy.
                        type: string
                      reason:
                        description: One word for tools.
                        type: string
                      time:
                        description: When it was checked.
                        format: date-time
                        type: string
                    required:
                    - reason
                    - message
                    - image
                    - time
                    type: object
                  restartPending:
                    description: True when the operator has changes for that pod, which
                      wait for its next restart.
                    type: boolean
                  restore:
                    description: A restore that has yet to succeed.
                    properties:
                      failure:
                        description: Why the last attempt failed.
                        properties:
                          message:
                            description: The cause and the remedy.
                            type: string
                          reason:
                            description: One word for tools.
                            type: string
                        required:
                        - reason
                        - message
                        type: object
                      failures:
                        description: Failed attempts in a row.
                        type: integer
                      intent:
                        description: A digest of the inputs. When it changes, the restore
                          starts again.
                        type: string
                      retryAt:
                        description: When the next attempt starts.
                        format: date-time
                        type: string
                    required:
                    - intent
                    type: object
                  restoreSkipped:
                    description: True when `restoreFrom` did nothing, because the volume
                      already held a database.
                    type: boolean
                  restoredFrom:
                    description: The backup that the volume was filled from.
                    type: string
                  secretName:
                    description: The Secret with the connection settings.
                    type: string
                required:
                - secretName
                type: object
              lastHandledSweepNow:
                description: The value of the sweep-now annotation that has been acted
                  on.
                type: string
              lastSweepTime:
                description: When either sweeper last succeeded.
                format: date-time
                type: string
              observedGeneration:
                description: The generation that this status describes.
                type: integer
              policy:
                description: The policy in the database.
                properties:
                  attempt:
                    description: Numbers the policy Jobs.
                    type: integer
                  existingThreads:
                    description: Threads from before the policy, which only `includeExisting`
                      reaches.
                    type: integer
                  failure:
                    description: Why the last attempt failed.
                    properties:
                      message:
                        description: The cause and the remedy.
                        type: string
                      reason:
                        description: One word for tools.
                        type: string
                    required:
                    - reason
                    - message
                    type: object
                  failures:
                    description: Failed attempts in a row.
                    type: integer
                  graceEndsAt:
                    description: Until when those threads are kept, so that a revert
                      saves them.
                    format: date-time
                    type: string
                  graceThreads:
                    description: Threads that an edit under `includeExisting` would
                      end before `graceEndsAt`.
                    type: integer
                  installed:
                    description: The policy that the database is known to hold.
                    properties:
                      connection:
                        description: A keyed digest of the connection settings that
                          it was installed through.
                        type: string
                      generation:
                        description: The generation whose policy is in force.
                        type: integer
                      schemaName:
                        description: The schema that it covers.
                        type: string
                      time:
                        description: When it was last installed.
                        format: date-time
                        type: string
                    required:
                    - generation
                    - connection
                    - time
                    type: object
                  intent:
                    description: A digest of the inputs. When it changes, the policy
                      is installed again.
                    type: string
                  lastHandledTakeOver:
                    description: The value of the take-over annotation that has been
                      used.
                    type: string
                  longerTtlThreads:
                    description: Threads that keep the longer TTL that they began with,
                      unless `includeExisting` is set.
                    type: integer
                  pending:
                    description: Whether an installation has yet to succeed.
                    type: boolean
                  restoreTakenOver:
                    description: The connection whose restored policy this resource
                      has replaced.
                    type: string
                  retryAt:
                    description: When the next attempt starts.
                    format: date-time
                    type: string
                type: object
              store:
                description: The store sweeper.
                properties:
                  backlog:
                    description: What was due and is still there. In a dry run, what
                      would go.
                    type: integer
                  backlogGrowth:
                    description: Sweeps in a row that ran into a limit and left more
                      than the one before.
                    type: integer
                  deletedTotal:
                    description: Threads or items removed by all recorded sweeps.
                    type: integer
                  lastRun:
                    description: The latest sweep.
                    properties:
                      deleted:
                        description: Threads or items removed whole.
                        type: integer
                      failed:
                        description: Due threads that could not be handled, and were
                          kept.
                        type: integer
                      failure:
                        description: Why it failed, if it did.
                        properties:
                          message:
                            description: The cause and the remedy.
                            type: string
                          reason:
                            description: One word for tools.
                            type: string
                        required:
                        - reason
                        - message
                        type: object
                      finishedAt:
                        description: When it ended.
                        format: date-time
                        type: string
                      job:
                        description: The Job that ran it.
                        type: string
                      pruned:
                        description: Threads cut down to their latest state.
                        type: integer
                      seconds:
                        description: How long it worked.
                        type: number
                      stopped:
                        description: Why it ended. Absent after a failure, or if the
                          pod was gone before its report was read.
                        type: string
                      trimmed:
                        description: Threads whose history was shortened.
                        type: integer
                    required:
                    - job
                    - finishedAt
                    type: object
                  lastSuccessTime:
                    description: When a sweep last succeeded.
                    format: date-time
                    type: string
                  mode:
                    description: What the spec asks of this sweeper. It is `Suspended`
                      only once sweeps have stopped.
                    pattern: ^(Active|DryRun|Suspended|NotConfigured|NoSweepInterval)$
                    type: string
                  oldestOverdueSeconds:
                    description: How long the oldest of the backlog had been due.
                    type: number
                  overdueAfterSeconds:
                    description: How long without a successful sweep counts as overdue.
                    type: integer
                  prunedTotal:
                    description: Threads pruned by all recorded sweeps.
                    type: integer
                  recordedJobs:
                    description: UIDs of the Jobs that the totals include, so that none
                      is counted twice.
                    items:
                      type: string
                    type: array
                  schedule:
                    description: The cron schedule, in UTC.
                    type: string
                  scheduledSince:
                    description: When the schedule or the mode last changed.
                    format: date-time
                    type: string
                  storedBytes:
                    description: Disk space of the swept tables and their indexes.
                    type: integer
                  trimmedTotal:
                    description: Times that a recorded sweep shortened a thread's history.
                    type: integer
                  warnings:
                    description: What needs attention, from the latest sweep or installation.
                    items:
                      properties:
                        message:
                          description: The cause and the remedy.
                          type: string
                        reason:
                          description: One word for tools.
                          type: string
                      required:
                      - reason
                      - message
                      type: object
                    type: array
                type: object
              storeSettings:
                description: The version of the store settings that the labelled workloads
                  were last given.
                type: string
              threads:
                description: The thread sweeper.
                properties:
                  backlog:
                    description: What was due and is still there. In a dry run, what
                      would go.
                    type: integer
                  backlogGrowth:
                    description: Sweeps in a row that ran into a limit and left more
                      than the one before.
                    type: integer
                  deletedTotal:
                    description: Threads or items removed by all recorded sweeps.
                    type: integer
                  lastRun:
                    description: The latest sweep.
                    properties:
                      deleted:
                        description: Threads or items removed whole.
                        type: integer
                      failed:
                        description: Due threads that could not be handled, and were
                          kept.
                        type: integer
                      failure:
                        description: Why it failed, if it did.
                        properties:
                          message:
                            description: The cause and the remedy.
                            type: string
                          reason:
                            description: One word for tools.
                            type: string
                        required:
                        - reason
                        - message
                        type: object
                      finishedAt:
                        description: When it ended.
                        format: date-time
                        type: string
                      job:
                        description: The Job that ran it.
                        type: string
                      pruned:
                        description: Threads cut down to their latest state.
                        type: integer
                      seconds:
                        description: How long it worked.
                        type: number
                      stopped:
                        description: Why it ended. Absent after a failure, or if the
                          pod was gone before its report was read.
                        type: string
                      trimmed:
                        description: Threads whose history was shortened.
                        type: integer
                    required:
                    - job
                    - finishedAt
                    type: object
                  lastSuccessTime:
                    description: When a sweep last succeeded.
                    format: date-time
                    type: string
                  mode:
                    description: What the spec asks of this sweeper. It is `Suspended`
                      only once sweeps have stopped.
                    pattern: ^(Active|DryRun|Suspended|NotConfigured|NoSweepInterval)$
                    type: string
                  oldestOverdueSeconds:
                    description: How long the oldest of the backlog had been due.
                    type: number
                  overdueAfterSeconds:
                    description: How long without a successful sweep counts as overdue.
                    type: integer
                  prunedTotal:
                    description: Threads pruned by all recorded sweeps.
                    type: integer
                  recordedJobs:
                    description: UIDs of the Jobs that the totals include, so that none
                      is counted twice.
                    items:
                      type: string
                    type: array
                  schedule:
                    description: The cron schedule, in UTC.
                    type: string
                  scheduledSince:
                    description: When the schedule or the mode last changed.
                    format: date-time
                    type: string
                  storedBytes:
                    description: Disk space of the swept tables and their indexes.
                    type: integer
                  trimmedTotal:
                    description: Times that a recorded sweep shortened a thread's history.
                    type: integer
                  warnings:
                    description: What needs attention, from the latest sweep or installation.
                    items:
                      properties:
                        message:
                          description: The cause and the remedy.
                          type: string
                        reason:
                          description: One word for tools.
                          type: string
                      required:
                      - reason
                      - message
                      type: object
                    type: array
                type: object
            type: object
        type: object
        x-kubernetes-preserve-unknown-fields: true
        x-kubernetes-validations:
        - fieldPath: .spec.database
          message: the choice of managed or external is immutable; create another resource
          rule: (has(self.spec) && has(self.spec.database) && has(self.spec.database.external))
            == (has(oldSelf.spec) && has(oldSelf.spec.database) && has(oldSelf.spec.database.external))
        - fieldPath: .spec.database.external.schema
          message: the schema is immutable; create another resource
          rule: '((has(self.spec) && has(self.spec.database) && has(self.spec.database.external))
            && has(self.spec.database.external.schema) ? self.spec.database.external.schema
            : ''public'') == ((has(oldSelf.spec) && has(oldSelf.spec.database) && has(oldSelf.spec.database.external))
            && has(oldSelf.spec.database.external.schema) ? oldSelf.spec.database.external.schema
            : ''public'')'
        - message: metadata.name must be at most 63 lower-case letters, digits and hyphens,
            start with a letter and not end with a hyphen
          rule: self.metadata.name.matches('^[a-z]([-a-z0-9]{0,61}[a-z0-9])?$')
    served: true
    storage: true
    subresources:
      status: {}
---
# Source: langgraph-persistence-operator/templates/rbac.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  labels:
    app.kubernetes.io/instance: langgraph-persistence-operator
    app.kubernetes.io/name: langgraph-persistence-operator
    app.kubernetes.io/version: 0.1.0
  name: langgraph-persistence-operator
rules:
  # All that the operator may do, in the whole cluster or in each watched namespace.
  - apiGroups: [langgraph-persistence.dev]
    resources: [langgraphpersistences]
    verbs: [get, list, watch]
  - apiGroups: [langgraph-persistence.dev]
    resources: [langgraphpersistences/status]
    verbs: [patch]
  # No delete: a password outlives its resource.
  - apiGroups: [""]
    resources: [secrets]
    verbs: [get, list, watch, create, patch]
  - apiGroups: [""]
    resources: [configmaps, services, persistentvolumeclaims]
    verbs: [get, list, watch, create, patch, delete]
  - apiGroups: [apps]
    resources: [statefulsets]
    verbs: [get, list, watch, create, patch, delete]
  - apiGroups: [batch]
    resources: [cronjobs, jobs]
    verbs: [get, list, watch, create, patch, delete]
  - apiGroups: [networking.k8s.io]
    resources: [networkpolicies]
    verbs: [get, list, watch, create, patch, delete]
  # To read the reports of Jobs, and to replace a database's pod.
  - apiGroups: [""]
    resources: [pods]
    verbs: [list, watch, delete]
  # To restart the applications that ask for it.
  - apiGroups: [apps]
    resources: [deployments]
    verbs: [list, watch, patch]
  # To report, and to read why a pod was refused.
  - apiGroups: [""]
    resources: [events]
    verbs: [create, list]
---
# Source: langgraph-persistence-operator/templates/user-roles.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: langgraph-persistence-operator-edit
  labels:
    app.kubernetes.io/name: langgraph-persistence-operator
    app.kubernetes.io/instance: "langgraph-persistence-operator"
    app.kubernetes.io/version: "0.1.0"
    rbac.authorization.k8s.io/aggregate-to-edit: "true"
rules:
  - apiGroups: [langgraph-persistence.dev]
    resources: [langgraphpersistences]
    verbs: ["create","update","patch","delete","deletecollection"]
---
# Source: langgraph-persistence-operator/templates/user-roles.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: langgraph-persistence-operator-view
  labels:
    app.kubernetes.io/name: langgraph-persistence-operator
    app.kubernetes.io/instance: "langgraph-persistence-operator"
    app.kubernetes.io/version: "0.1.0"
    rbac.authorization.k8s.io/aggregate-to-view: "true"
rules:
  - apiGroups: [langgraph-persistence.dev]
    resources: [langgraphpersistences]
    verbs: ["get","list","watch"]
---
# Source: langgraph-persistence-operator/templates/rbac.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  labels:
    app.kubernetes.io/instance: langgraph-persistence-operator
    app.kubernetes.io/name: langgraph-persistence-operator
    app.kubernetes.io/version: 0.1.0
  name: langgraph-persistence-operator
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: "langgraph-persistence-operator"
subjects:
  - kind: ServiceAccount
    name: "langgraph-persistence-operator"
    namespace: "langgraph-persistence"
---
# Source: langgraph-persistence-operator/templates/service.yaml
apiVersion: v1
kind: Service
metadata:
  name: "langgraph-persistence-operator"
  namespace: "langgraph-persistence"
  labels:
    app.kubernetes.io/instance: langgraph-persistence-operator
    app.kubernetes.io/name: langgraph-persistence-operator
    app.kubernetes.io/version: 0.1.0
spec:
  selector:
    app.kubernetes.io/name: langgraph-persistence-operator
    app.kubernetes.io/instance: "langgraph-persistence-operator"
  ports:
    - {name: metrics, port: 8080, targetPort: metrics}
---
# Source: langgraph-persistence-operator/templates/deployment.yaml
apiVersion: apps/v1
kind: Deployment
metadata:
  name: "langgraph-persistence-operator"
  namespace: "langgraph-persistence"
  labels:
    app.kubernetes.io/instance: langgraph-persistence-operator
    app.kubernetes.io/name: langgraph-persistence-operator
    app.kubernetes.io/version: 0.1.0
spec:
  # There is no leader election, so two must never run at once.
  replicas: 1
  strategy:
    type: Recreate
  selector:
    matchLabels:
      app.kubernetes.io/name: langgraph-persistence-operator
      app.kubernetes.io/instance: "langgraph-persistence-operator"
  template:
    metadata:
      labels:
        app.kubernetes.io/instance: langgraph-persistence-operator
        app.kubernetes.io/name: langgraph-persistence-operator
        app.kubernetes.io/version: 0.1.0
      # The Jobs' image is an annotation, not an argument, so that Kustomize's `images` reaches it.
      annotations:
        langgraph-persistence.dev/image: langgraph-persistence-operator:0.1.0
    spec:
      serviceAccountName: "langgraph-persistence-operator"
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        seccompProfile:
          type: RuntimeDefault
      containers:
        - name: operator
          image: "langgraph-persistence-operator:0.1.0"
          imagePullPolicy: IfNotPresent
          args:
            - operator
            - --image=$(JOB_IMAGE)
            - --image-pull-policy=IfNotPresent
            - --port=8080
            - --log-format=json
          env:
            - name: JOB_IMAGE
              valueFrom:
                fieldRef:
                  fieldPath: metadata.annotations['langgraph-persistence.dev/image']
          ports:
            - name: metrics
              containerPort: 8080
          startupProbe:
            httpGet: {path: /healthz, port: metrics}
            periodSeconds: 2
            timeoutSeconds: 2
            failureThreshold: 90
          livenessProbe:
            httpGet: {path: /healthz, port: metrics}
            periodSeconds: 20
            timeoutSeconds: 10
          resources:
            limits:
              memory: 512Mi
            requests:
              cpu: 50m
              memory: 128Mi
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          volumeMounts:
            # The Kubernetes client writes its credentials to temporary files.
            - {name: tmp, mountPath: /tmp}
      volumes:
        - name: tmp
          emptyDir: {medium: Memory, sizeLimit: 8Mi}
