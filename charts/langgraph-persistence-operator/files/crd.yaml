# Generated from the models by `python -m devkit.generate`.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: langgraphpersistences.langgraph-persistence.dev
spec:
  group: langgraph-persistence.dev
  scope: Namespaced
  names:
    kind: LangGraphPersistence
    plural: langgraphpersistences
    singular: langgraphpersistence
    shortNames:
    - lgpersist
  versions:
  - name: v1alpha1
    served: true
    storage: true
    subresources:
      status: {}
    additionalPrinterColumns:
    - name: Ready
      type: string
      jsonPath: .status.conditions[?(@.type=="Ready")].status
    - name: Reason
      type: string
      jsonPath: .status.conditions[?(@.type=="Ready")].reason
    - name: Threads
      type: string
      jsonPath: .status.conditions[?(@.type=="ThreadsExpiring")].reason
    - name: Store
      type: string
      jsonPath: .status.conditions[?(@.type=="StoreExpiring")].reason
    - name: Last sweep
      type: date
      jsonPath: .status.lastSweepTime
    - name: Backlog
      type: integer
      jsonPath: .status.backlog
    - name: Age
      type: date
      jsonPath: .metadata.creationTimestamp
    - name: Thread TTL
      type: number
      jsonPath: .spec.checkpointer.ttl.default_ttl
      priority: 1
    - name: Store TTL
      type: number
      jsonPath: .spec.store.ttl.default_ttl
      priority: 1
    - name: Message
      type: string
      jsonPath: .status.conditions[?(@.type=="Ready")].message
      priority: 1
    schema:
      openAPIV3Schema:
        description: A PostgreSQL database for a LangGraph application, and the expiry of its data.
        type: object
        x-kubernetes-preserve-unknown-fields: true
        x-kubernetes-validations:
        - rule: (has(self.spec) && has(self.spec.database) && has(self.spec.database.external)) == (has(oldSelf.spec)
            && has(oldSelf.spec.database) && has(oldSelf.spec.database.external))
          fieldPath: .spec.database
          message: the choice of managed or external is immutable; create another resource
        - rule: '((has(self.spec) && has(self.spec.database) && has(self.spec.database.external)) && has(self.spec.database.external.schema)
            ? self.spec.database.external.schema : ''public'') == ((has(oldSelf.spec) && has(oldSelf.spec.database)
            && has(oldSelf.spec.database.external)) && has(oldSelf.spec.database.external.schema) ? oldSelf.spec.database.external.schema
            : ''public'')'
          fieldPath: .spec.database.external.schema
          message: the schema is immutable; create another resource
        - rule: self.metadata.name.matches('^[a-z]([-a-z0-9]{0,61}[a-z0-9])?$')
          message: metadata.name must be at most 63 lower-case letters, digits and hyphens, start with
            a letter and not end with a hyphen
        properties:
          apiVersion:
            type: string
          kind:
            type: string
          metadata:
            type: object
          spec:
            description: The database, and when its threads and store items expire.
            type: object
            x-kubernetes-preserve-unknown-fields: true
            properties:
              checkpointer:
                description: The `checkpointer` block of `langgraph.json`.
                type: object
                nullable: true
                x-kubernetes-preserve-unknown-fields: true
                properties:
                  ttl:
                    description: Thread expiry. If omitted, no thread is swept.
                    type: object
                    nullable: true
                    x-kubernetes-preserve-unknown-fields: true
                    properties:
                      strategy:
                        description: '`delete` removes the whole thread. `keep_latest` removes all but
                          its latest state. Default: `delete`.'
                        type: string
                        pattern: ^(delete|keep_latest)$
                        nullable: true
                      default_ttl:
                        description: Lifetime of a thread in minutes. If omitted, threads do not expire.
                        maximum: 525600000
                        minimum: 0
                        exclusiveMinimum: true
                        nullable: true
                        pattern: a number of minutes, with no unit and no quotes (30 days = 43200)
                        x-kubernetes-preserve-unknown-fields: true
                        not:
                          minimum: 1
                          maximum: 0
                          minLength: 1
                          maxLength: 0
                      sweep_interval_minutes:
                        description: 'Longest wait between two sweeps, in whole minutes. Default: `5`.'
                        maximum: 525600000
                        minimum: 0
                        exclusiveMinimum: true
                        nullable: true
                        pattern: a whole number of minutes, with no unit and no quotes (30 days = 43200)
                        x-kubernetes-preserve-unknown-fields: true
                        not:
                          minimum: 1
                          maximum: 0
                          minLength: 1
                          maxLength: 0
                        multipleOf: 1
                      sweep_limit:
                        description: Most threads that one sweep handles. If omitted, only the time budget
                          limits it.
                        type: integer
                        maximum: 2147483647
                        minimum: 0
                        exclusiveMinimum: true
                        nullable: true
                        pattern: a whole number, with no quotes
              store:
                description: The `store` block of `langgraph.json`.
                type: object
                nullable: true
                x-kubernetes-preserve-unknown-fields: true
                properties:
                  ttl:
                    description: Item expiry. If omitted, no item is swept.
                    type: object
                    nullable: true
                    x-kubernetes-preserve-unknown-fields: true
                    properties:
                      default_ttl:
                        description: Lifetime of an item in minutes, rounded up. If omitted, items do
                          not expire.
                        maximum: 525600000
                        minimum: 0
                        exclusiveMinimum: true
                        nullable: true
                        pattern: a number of minutes, with no unit and no quotes (30 days = 43200)
                        x-kubernetes-preserve-unknown-fields: true
                        not:
                          minimum: 1
                          maximum: 0
                          minLength: 1
                          maxLength: 0
                      refresh_on_read:
                        description: 'Whether `get` and `search` restart an item''s timer. If false, only
                          `put` does. Default: `true`.'
                        type: boolean
                        nullable: true
                        pattern: true or false, with no quotes
                      sweep_interval_minutes:
                        description: Longest wait between two sweeps, in whole minutes. If omitted, the
                          store is not swept.
                        maximum: 525600000
                        minimum: 0
                        exclusiveMinimum: true
                        nullable: true
                        pattern: a whole number of minutes, with no unit and no quotes (30 days = 43200)
                        x-kubernetes-preserve-unknown-fields: true
                        not:
                          minimum: 1
                          maximum: 0
                          minLength: 1
                          maxLength: 0
                        multipleOf: 1
                      omit_expired:
                        description: 'Whether the Python store hides expired items from reads before they
                          are swept. Default: `false`.'
                        type: boolean
                        nullable: true
                        pattern: true or false, with no quotes
              retention:
                description: Retention settings beyond those of `langgraph.json`.
                type: object
                nullable: true
                x-kubernetes-preserve-unknown-fields: true
                properties:
                  threads:
                    description: Which threads expire when, and how much of their history is kept.
                    type: object
                    nullable: true
                    x-kubernetes-preserve-unknown-fields: true
                    properties:
                      alsoDelete:
                        description: Up to 20 tables of the application, whose rows go when their thread
                          expires or is erased.
                        type: array
                        maxItems: 20
                        nullable: true
                        items:
                          description: A table of the application, and its column that holds thread ids.
                          type: object
                          required:
                          - table
                          - column
                          x-kubernetes-validations:
                          - message: LangGraph's tables and the schema langgraph_ttl can't be listed
                            rule: '!(self.table in [''checkpoints'', ''checkpoint_blobs'', ''checkpoint_writes'',
                              ''checkpoint_migrations'', ''store'', ''store_vectors'', ''store_migrations'',
                              ''vector_migrations'']) && !(has(self.schema) && self.schema == ''langgraph_ttl'')'
                          x-kubernetes-preserve-unknown-fields: true
                          properties:
                            table:
                              description: The table's exact name, with no quotes and no schema.
                              type: string
                              pattern: ^[^\x00-\x1f]+$
                              maxLength: 63
                            column:
                              description: The column that holds the thread's id, as text or uuid. It
                                should have an index.
                              type: string
                              pattern: ^[^\x00-\x1f]+$
                              maxLength: 63
                            schema:
                              description: The table's schema. If omitted, that of LangGraph's tables.
                              type: string
                              pattern: ^[^\x00-\x1f]+$
                              maxLength: 63
                              nullable: true
                      clock:
                        description: 'What the `delete` strategy counts from: the thread''s creation or
                          its last write. Default: `Created`.'
                        type: string
                        pattern: ^(Created|LastActivity)$
                        nullable: true
                      includeExisting:
                        description: 'Whether threads that began before this policy follow it too. This
                          can delete them at once. Default: `false`.'
                        type: boolean
                        nullable: true
                        pattern: true or false, with no quotes
                      history:
                        description: Trims the old checkpoints of threads, also of those in use. If omitted,
                          all are kept.
                        type: object
                        required:
                        - keepLast
                        nullable: true
                        x-kubernetes-preserve-unknown-fields: true
                        properties:
                          keepLast:
                            description: How many of a thread's newest checkpoints stay, whatever their
                              age.
                            type: integer
                            maximum: 2147483647
                            minimum: 0
                            exclusiveMinimum: true
                            pattern: a whole number, with no quotes
                          keepMinutes:
                            description: 'How long any checkpoint stays, in minutes. Default: `60`.'
                            minimum: 0
                            maximum: 525600000
                            nullable: true
                            pattern: a number of minutes, with no unit and no quotes (30 days = 43200)
                            x-kubernetes-preserve-unknown-fields: true
                            not:
                              minimum: 1
                              maximum: 0
                              minLength: 1
                              maxLength: 0
                      rules:
                        description: TTLs in place of `default_ttl`. The first rule that matches a thread
                          counts. At most 100.
                        type: array
                        maxItems: 100
                        x-kubernetes-validations:
                        - message: two rules have the same name; give each a name of its own
                          rule: self.all(a, self.exists_one(b, a.name == b.name))
                        nullable: true
                        items:
                          type: object
                          required:
                          - name
                          - match
                          x-kubernetes-preserve-unknown-fields: true
                          properties:
                            name:
                              description: What reports call the rule.
                              type: string
                              minLength: 1
                              maxLength: 63
                            match:
                              description: The threads that it is for. All parts must hold.
                              type: object
                              minProperties: 1
                              x-kubernetes-validations:
                              - message: give true, or leave interrupted out
                                rule: '!has(self.interrupted) || self.interrupted'
                              x-kubernetes-preserve-unknown-fields: true
                              properties:
                                idPrefix:
                                  description: The thread id starts with this text.
                                  type: string
                                  minLength: 1
                                  maxLength: 256
                                  nullable: true
                                metadata:
                                  description: For each key, the thread's newest value is the given one
                                    or in the given list, as text.
                                  type: object
                                  minProperties: 1
                                  maxProperties: 10
                                  nullable: true
                                  additionalProperties:
                                    x-kubernetes-preserve-unknown-fields: true
                                    nullable: true
                                interrupted:
                                  description: The thread's latest checkpoint waits at `interrupt()`.
                                    Only `true` can be given.
                                  type: boolean
                                  nullable: true
                                  pattern: true or false, with no quotes
                            ttlMinutes:
                              description: Their lifetime in minutes. If omitted, they never expire.
                              maximum: 525600000
                              minimum: 0
                              exclusiveMinimum: true
                              nullable: true
                              pattern: a number of minutes, with no unit and no quotes (30 days = 43200)
                              x-kubernetes-preserve-unknown-fields: true
                              not:
                                minimum: 1
                                maximum: 0
                                minLength: 1
                                maxLength: 0
                  store:
                    description: How `store.ttl` applies to items that their application gave no expiry.
                    type: object
                    nullable: true
                    x-kubernetes-preserve-unknown-fields: true
                    properties:
                      enforceDefault:
                        description: 'Whether the database gives `default_ttl` to all items written with
                          no expiry. Default: `false`.'
                        type: boolean
                        nullable: true
                        pattern: true or false, with no quotes
                      includeExisting:
                        description: 'Whether stored items with no expiry get `default_ttl`, counted from
                          when this is set. Default: `false`.'
                        type: boolean
                        nullable: true
                        pattern: true or false, with no quotes
                  dryRun:
                    description: 'Whether sweeps only report what is due. The database then adds no expiry
                      to items either. Default: `false`.'
                    type: boolean
                    nullable: true
                    pattern: true or false, with no quotes
              suspend:
                description: 'Whether sweeps are stopped, running ones too. The database keeps serving.
                  Default: `false`.'
                type: boolean
                nullable: true
                pattern: true or false, with no quotes
              database:
                description: 'The database: `managed` or `external`. The choice is immutable.'
                type: object
                x-kubernetes-validations:
                - message: set managed or external, not both
                  rule: '!(has(self.managed) && has(self.external))'
                nullable: true
                x-kubernetes-preserve-unknown-fields: true
                properties:
                  managed:
                    description: One PostgreSQL pod with pgvector on one volume, run by the operator.
                      This is the default.
                    type: object
                    nullable: true
                    x-kubernetes-preserve-unknown-fields: true
                    properties:
                      scheduling:
                        description: Where the pods run.
                        type: object
                        nullable: true
                        x-kubernetes-preserve-unknown-fields: true
                        properties:
                          nodeSelector:
                            description: Labels that the node must have.
                            type: object
                            nullable: true
                            additionalProperties:
                              type: string
                              nullable: true
                          tolerations:
                            description: As in a pod spec.
                            type: array
                            nullable: true
                            items:
                              type: object
                              x-kubernetes-preserve-unknown-fields: true
                              properties:
                                key:
                                  description: The taint's key. If omitted, with `Exists`, all taints
                                    match.
                                  type: string
                                  maxLength: 317
                                  nullable: true
                                operator:
                                  description: How `value` is compared. If omitted, `Equal`.
                                  type: string
                                  pattern: ^(Equal|Exists)$
                                  nullable: true
                                value:
                                  description: The taint's value.
                                  type: string
                                  maxLength: 317
                                  nullable: true
                                effect:
                                  description: The taint's effect. If omitted, all effects match.
                                  type: string
                                  pattern: ^(NoSchedule|PreferNoSchedule|NoExecute)$
                                  nullable: true
                                tolerationSeconds:
                                  description: How long a `NoExecute` taint is tolerated.
                                  type: integer
                                  minimum: 0
                                  maximum: 2147483647
                                  nullable: true
                                  pattern: a whole number, with no quotes
                          affinity:
                            description: Node affinity. Pod affinity is not offered, because it can select
                              other namespaces.
                            type: object
                            nullable: true
                            x-kubernetes-preserve-unknown-fields: true
                            properties:
                              nodeAffinity:
                                description: As in a pod spec, with `matchExpressions`.
                                type: object
                                nullable: true
                                x-kubernetes-preserve-unknown-fields: true
                                properties:
                                  requiredDuringSchedulingIgnoredDuringExecution:
                                    description: Nodes on which the pod may run.
                                    type: object
                                    required:
                                    - nodeSelectorTerms
                                    nullable: true
                                    x-kubernetes-preserve-unknown-fields: true
                                    properties:
                                      nodeSelectorTerms:
                                        description: Terms of which one must hold.
                                        type: array
                                        items:
                                          type: object
                                          required:
                                          - matchExpressions
                                          x-kubernetes-preserve-unknown-fields: true
                                          properties:
                                            matchExpressions:
                                              description: Requirements that must all hold.
                                              type: array
                                              items:
                                                type: object
                                                required:
                                                - key
                                                - operator
                                                x-kubernetes-preserve-unknown-fields: true
                                                properties:
                                                  key:
                                                    description: A node label.
                                                    type: string
                                                    maxLength: 317
                                                  operator:
                                                    description: How the label relates to `values`.
                                                    type: string
                                                    pattern: ^(In|NotIn|Exists|DoesNotExist|Gt|Lt)$
                                                  values:
                                                    description: The values to compare with.
                                                    type: array
                                                    nullable: true
                                                    items:
                                                      type: string
                                                      maxLength: 317
                                  preferredDuringSchedulingIgnoredDuringExecution:
                                    description: Nodes that the scheduler tries first.
                                    type: array
                                    nullable: true
                                    items:
                                      type: object
                                      required:
                                      - weight
                                      - preference
                                      x-kubernetes-preserve-unknown-fields: true
                                      properties:
                                        weight:
                                          description: How much this preference counts.
                                          type: integer
                                          minimum: 1
                                          maximum: 100
                                          pattern: a whole number, with no quotes
                                        preference:
                                          description: The preferred nodes.
                                          type: object
                                          required:
                                          - matchExpressions
                                          x-kubernetes-preserve-unknown-fields: true
                                          properties:
                                            matchExpressions:
                                              description: Requirements that must all hold.
                                              type: array
                                              items:
                                                type: object
                                                required:
                                                - key
                                                - operator
                                                x-kubernetes-preserve-unknown-fields: true
                                                properties:
                                                  key:
                                                    description: A node label.
                                                    type: string
                                                    maxLength: 317
                                                  operator:
                                                    description: How the label relates to `values`.
                                                    type: string
                                                    pattern: ^(In|NotIn|Exists|DoesNotExist|Gt|Lt)$
                                                  values:
                                                    description: The values to compare with.
                                                    type: array
                                                    nullable: true
                                                    items:
                                                      type: string
                                                      maxLength: 317
                          priorityClassName:
                            description: The pod's PriorityClass.
                            type: string
                            pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                            maxLength: 253
                            nullable: true
                      podAnnotations:
                        description: Annotations for the pods, such as a service mesh's.
                        type: object
                        nullable: true
                        additionalProperties:
                          type: string
                          nullable: true
                      podLabels:
                        description: Labels for the pods. The operator's own labels win.
                        type: object
                        nullable: true
                        additionalProperties:
                          type: string
                          nullable: true
                      securityContext:
                        description: User and group ids, for a cluster that requires certain ones and
                          does not assign them.
                        type: object
                        nullable: true
                        x-kubernetes-preserve-unknown-fields: true
                        properties:
                          runAsUser:
                            description: The user id. If omitted, the cluster's choice where it assigns
                              ids, or else 999 for the database and the image's user for Jobs. A volume's
                              data stays with the user who made it.
                            type: integer
                            minimum: 1
                            maximum: 2147483647
                            nullable: true
                            pattern: a whole number, with no quotes
                          runAsGroup:
                            description: The group id. If omitted, the same as the user id.
                            type: integer
                            minimum: 0
                            maximum: 2147483647
                            nullable: true
                            pattern: a whole number, with no quotes
                          fsGroup:
                            description: The group that owns the volumes. If omitted, the same as the
                              user id.
                            type: integer
                            minimum: 0
                            maximum: 2147483647
                            nullable: true
                            pattern: a whole number, with no quotes
                      serviceAccountName:
                        description: The pods' ServiceAccount, as for a cloud or mesh identity. Its API
                          token is not mounted.
                        type: string
                        pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                        maxLength: 253
                        nullable: true
                      storage:
                        description: The data volume, which outlives the resource.
                        type: object
                        nullable: true
                        x-kubernetes-preserve-unknown-fields: true
                        properties:
                          size:
                            description: 'Size of the volume. It can grow if its StorageClass allows,
                              and never shrinks. Default: `10Gi`.'
                            type: string
                            pattern: ^[1-9][0-9]{0,5}(\.[0-9]{1,3})?[MGTP]i?$
                            nullable: true
                          className:
                            description: The StorageClass. If omitted, the cluster's default. Fixed once
                              the volume is bound.
                            type: string
                            pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                            maxLength: 253
                            nullable: true
                      image:
                        description: An image with PostgreSQL 15 or later and pgvector. Its major version
                          can't change. If omitted, the operator's default, followed within the major
                          version at each restart.
                        type: string
                        pattern: ^[a-zA-Z0-9][-._:/@a-zA-Z0-9]*$
                        maxLength: 512
                        nullable: true
                      imagePullSecrets:
                        description: Names of Secrets for pulling the image.
                        type: array
                        nullable: true
                        items:
                          type: string
                          pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                          maxLength: 253
                      resources:
                        description: 'The container''s resources. PostgreSQL is tuned to the memory limit,
                          or else the request. Default: `{"requests": {"cpu": "100m", "memory": "512Mi"},
                          "limits": {"memory": "1Gi"}}`.'
                        type: object
                        nullable: true
                        x-kubernetes-preserve-unknown-fields: true
                        properties:
                          requests:
                            description: What the scheduler reserves.
                            type: object
                            nullable: true
                            x-kubernetes-preserve-unknown-fields: true
                            properties:
                              cpu:
                                description: Cores, such as `500m` or `2`.
                                pattern: ^[0-9]{1,15}(\.[0-9]{1,3})?m?$
                                minimum: 0
                                maximum: 1000000000000000
                                x-kubernetes-int-or-string: true
                                nullable: true
                              memory:
                                description: Memory, such as `512Mi`.
                                pattern: ^[0-9]{1,15}(\.[0-9]{1,3})?(k|Ki|[MGTP]i?)?$
                                minimum: 0
                                maximum: 1000000000000000
                                x-kubernetes-int-or-string: true
                                nullable: true
                              ephemeral-storage:
                                description: Local scratch space, such as `1Gi`.
                                pattern: ^[0-9]{1,15}(\.[0-9]{1,3})?(k|Ki|[MGTP]i?)?$
                                minimum: 0
                                maximum: 1000000000000000
                                x-kubernetes-int-or-string: true
                                nullable: true
                          limits:
                            description: What the container may not exceed.
                            type: object
                            nullable: true
                            x-kubernetes-preserve-unknown-fields: true
                            properties:
                              cpu:
                                description: Cores, such as `500m` or `2`.
                                pattern: ^[0-9]{1,15}(\.[0-9]{1,3})?m?$
                                minimum: 0
                                maximum: 1000000000000000
                                x-kubernetes-int-or-string: true
                                nullable: true
                              memory:
                                description: Memory, such as `512Mi`.
                                pattern: ^[0-9]{1,15}(\.[0-9]{1,3})?(k|Ki|[MGTP]i?)?$
                                minimum: 0
                                maximum: 1000000000000000
                                x-kubernetes-int-or-string: true
                                nullable: true
                              ephemeral-storage:
                                description: Local scratch space, such as `1Gi`.
                                pattern: ^[0-9]{1,15}(\.[0-9]{1,3})?(k|Ki|[MGTP]i?)?$
                                minimum: 0
                                maximum: 1000000000000000
                                x-kubernetes-int-or-string: true
                                nullable: true
                      parameters:
                        description: PostgreSQL settings, which win over the tuning. A change restarts
                          the database. Settings that name a command, file or library, or change how clients
                          connect, are refused.
                        type: object
                        maxProperties: 100
                        x-kubernetes-validations:
                        - message: each key must be a lower-case PostgreSQL setting that does not name
                            a command, file or library, or change how clients connect
                          messageExpression: self.filter(k, !(k.matches('^[a-z][a-z0-9_]{0,62}([.][a-z][a-z0-9_]{0,62})?$')
                            && !k.matches('_(command|file|filename|directory|library|libraries|provider)$|^(ssl|unix_socket_|include)|^(port|listen_addresses|password_encryption|(dynamic_library|extension_control)_path)$')))[0]
                            + ' must be a lower-case PostgreSQL setting that does not name a command,
                            file or library, or change how clients connect'
                          rule: self.all(k, (k.matches('^[a-z][a-z0-9_]{0,62}([.][a-z][a-z0-9_]{0,62})?$')
                            && !k.matches('_(command|file|filename|directory|library|libraries|provider)$|^(ssl|unix_socket_|include)|^(port|listen_addresses|password_encryption|(dynamic_library|extension_control)_path)$')))
                        nullable: true
                        additionalProperties:
                          pattern: ^[^\x00-\x1f]*$
                          maxLength: 1024
                          minimum: -1000000000000000
                          maximum: 1000000000000000
                          x-kubernetes-int-or-string: true
                          nullable: true
                      networkPolicy:
                        description: Who can connect.
                        type: object
                        nullable: true
                        x-kubernetes-preserve-unknown-fields: true
                        properties:
                          enabled:
                            description: 'Whether a NetworkPolicy limits who can connect. Default: `true`.'
                            type: boolean
                            nullable: true
                            pattern: true or false, with no quotes
                          allowNamespaces:
                            description: Namespaces that may connect, besides the resource's own.
                            type: array
                            nullable: true
                            items:
                              type: string
                              pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                              maxLength: 63
                      tls:
                        description: Encryption of connections, which is always offered.
                        type: object
                        nullable: true
                        x-kubernetes-preserve-unknown-fields: true
                        properties:
                          required:
                            description: 'Whether connections in plain text are refused. A change restarts
                              the database. Default: `false`.'
                            type: boolean
                            nullable: true
                            pattern: true or false, with no quotes
                          secretName:
                            description: A `kubernetes.io/tls` Secret with the server's certificate and
                              its `ca.crt`, as from cert-manager. If omitted, the operator issues one
                              from a CA of the resource's own.
                            type: string
                            pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                            maxLength: 253
                            nullable: true
                      backup:
                        description: Scheduled dumps of the whole database. If omitted, there are none.
                        type: object
                        required:
                        - destination
                        nullable: true
                        x-kubernetes-preserve-unknown-fields: true
                        properties:
                          destination:
                            description: Where backups go. Give each database a prefix or a claim of its
                              own.
                            type: object
                            x-kubernetes-validations:
                            - message: set either url or claimName
                              rule: has(self.url) != has(self.claimName)
                            - message: secretRef is for a url, not for a claim
                              rule: has(self.url) || !has(self.secretRef)
                            x-kubernetes-preserve-unknown-fields: true
                            properties:
                              url:
                                description: A bucket and a prefix in an object store, starting with `s3://`,
                                  `gs://` or `az://`.
                                type: string
                                pattern: ^(s3|gs|az)://[a-zA-Z0-9][-._a-zA-Z0-9]*(/[-._=a-zA-Z0-9]+)*/?$
                                maxLength: 512
                                nullable: true
                              claimName:
                                description: In place of `url`, a PersistentVolumeClaim in the resource's
                                  namespace.
                                type: string
                                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                maxLength: 253
                                nullable: true
                              secretRef:
                                description: The object store's settings and keys, as variables such as
                                  `AWS_ACCESS_KEY_ID`.
                                type: object
                                required:
                                - name
                                nullable: true
                                x-kubernetes-preserve-unknown-fields: true
                                properties:
                                  name:
                                    description: A Secret in the resource's namespace.
                                    type: string
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                    maxLength: 253
                              serviceAccountName:
                                description: The Job's ServiceAccount, for a cloud identity in place of
                                  keys.
                                type: string
                                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                maxLength: 253
                                nullable: true
                          intervalMinutes:
                            description: 'The longest time between two backups. Default: `1440`.'
                            maximum: 44640
                            minimum: 0
                            exclusiveMinimum: true
                            nullable: true
                            pattern: a whole number of minutes, with no unit and no quotes (30 days =
                              43200)
                            x-kubernetes-preserve-unknown-fields: true
                            not:
                              minimum: 1
                              maximum: 0
                              minLength: 1
                              maxLength: 0
                            multipleOf: 1
                          keep:
                            description: 'How many complete backups of this volume stay after a new one.
                              Default: `7`.'
                            type: integer
                            maximum: 1000
                            minimum: 0
                            exclusiveMinimum: true
                            nullable: true
                            pattern: a whole number, with no quotes
                      restoreFrom:
                        description: Backups from which a new volume is filled. It does nothing to a volume
                          that has data.
                        type: object
                        x-kubernetes-validations:
                        - message: set either url or claimName
                          rule: has(self.url) != has(self.claimName)
                        - message: secretRef is for a url, not for a claim
                          rule: has(self.url) || !has(self.secretRef)
                        nullable: true
                        x-kubernetes-preserve-unknown-fields: true
                        properties:
                          url:
                            description: A bucket and a prefix in an object store, starting with `s3://`,
                              `gs://` or `az://`.
                            type: string
                            pattern: ^(s3|gs|az)://[a-zA-Z0-9][-._a-zA-Z0-9]*(/[-._=a-zA-Z0-9]+)*/?$
                            maxLength: 512
                            nullable: true
                          claimName:
                            description: In place of `url`, a PersistentVolumeClaim in the resource's
                              namespace.
                            type: string
                            pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                            maxLength: 253
                            nullable: true
                          secretRef:
                            description: The object store's settings and keys, as variables such as `AWS_ACCESS_KEY_ID`.
                            type: object
                            required:
                            - name
                            nullable: true
                            x-kubernetes-preserve-unknown-fields: true
                            properties:
                              name:
                                description: A Secret in the resource's namespace.
                                type: string
                                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                maxLength: 253
                          serviceAccountName:
                            description: The Job's ServiceAccount, for a cloud identity in place of keys.
                            type: string
                            pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                            maxLength: 253
                            nullable: true
                          backup:
                            description: A backup's name. If omitted, the newest.
                            type: string
                            pattern: ^[-._a-zA-Z0-9]+$
                            maxLength: 253
                            nullable: true
                  external:
                    description: A PostgreSQL that something else runs.
                    type: object
                    required:
                    - secretRef
                    x-kubernetes-validations:
                    - message: in secretRef, set key or keys, not both
                      rule: '!(has(self.secretRef.keys) && has(self.secretRef.key))'
                    - message: host, port, user, database and sslMode need secretRef.keys; a URI has its
                        own
                      rule: '!(!has(self.secretRef.keys) && (has(self.host) || has(self.port) || has(self.user)
                        || has(self.database) || has(self.sslMode)))'
                    - message: with secretRef.keys, set host or secretRef.keys.host
                      rule: '!(has(self.secretRef.keys) && !has(self.secretRef.keys.host) && !has(self.host))'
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
                      rule: '!(has(self.sslMode) && self.sslMode.startsWith(''verify'') && !has(self.caSecretRef)
                        && !(has(self.systemCa) && self.systemCa))'
                    nullable: true
                    x-kubernetes-preserve-unknown-fields: true
                    properties:
                      secretRef:
                        description: Where the connection settings are.
                        type: object
                        required:
                        - name
                        x-kubernetes-preserve-unknown-fields: true
                        properties:
                          name:
                            description: A Secret in the resource's namespace.
                            type: string
                            pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                            maxLength: 253
                          key:
                            description: The key that holds a `postgresql://` URI or a `key=value` connection
                              string. If omitted, `uri`.
                            type: string
                            pattern: ^[-._a-zA-Z0-9]+$
                            maxLength: 253
                            nullable: true
                          keys:
                            description: In place of `key`, for a Secret that has one key for each part
                              of the connection.
                            type: object
                            nullable: true
                            x-kubernetes-preserve-unknown-fields: true
                            properties:
                              host:
                                description: The key that holds the server's name or address.
                                type: string
                                pattern: ^[-._a-zA-Z0-9]+$
                                maxLength: 253
                                nullable: true
                              port:
                                description: The key that holds its port.
                                type: string
                                pattern: ^[-._a-zA-Z0-9]+$
                                maxLength: 253
                                nullable: true
                              user:
                                description: The key that holds the role's name.
                                type: string
                                pattern: ^[-._a-zA-Z0-9]+$
                                maxLength: 253
                                nullable: true
                              password:
                                description: The key that holds the role's password, not encoded.
                                type: string
                                pattern: ^[-._a-zA-Z0-9]+$
                                maxLength: 253
                                nullable: true
                              database:
                                description: The key that holds the database's name.
                                type: string
                                pattern: ^[-._a-zA-Z0-9]+$
                                maxLength: 253
                                nullable: true
                      host:
                        description: The server's name or address, if `secretRef.keys` lacks it.
                        type: string
                        pattern: ^[-._:,a-zA-Z0-9]+$
                        maxLength: 1024
                        nullable: true
                      port:
                        description: Its port, if `secretRef.keys` lacks it. If both omit it, 5432.
                        type: integer
                        minimum: 1
                        maximum: 65535
                        nullable: true
                        pattern: a whole number, with no quotes
                      user:
                        description: The role, if `secretRef.keys` lacks it.
                        type: string
                        pattern: ^[^\x00-\x1f]+$
                        maxLength: 63
                        nullable: true
                      database:
                        description: The database, if `secretRef.keys` lacks it. If both omit it, the
                          role's name.
                        type: string
                        pattern: ^[^\x00-\x1f]+$
                        maxLength: 63
                        nullable: true
                      sslMode:
                        description: PostgreSQL's `sslmode`, with `secretRef.keys`. If omitted, `prefer`.
                        type: string
                        pattern: ^(disable|prefer|require|verify-ca|verify-full)$
                        nullable: true
                      schema:
                        description: The schema of LangGraph's tables. If omitted, the connection's own,
                          which is `public` unless the URI or the role sets a `search_path`. Immutable.
                        type: string
                        pattern: ^[^\x00-\x1f]+$
                        maxLength: 63
                        nullable: true
                      caSecretRef:
                        description: 'A CA to verify the server against: `verify-full`, unless the mode
                          is `verify-ca`.'
                        type: object
                        required:
                        - name
                        nullable: true
                        x-kubernetes-preserve-unknown-fields: true
                        properties:
                          name:
                            description: A Secret in the resource's namespace.
                            type: string
                            pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                            maxLength: 253
                          key:
                            description: 'The key that holds the PEM certificates. Default: `ca.crt`.'
                            type: string
                            pattern: ^[-._a-zA-Z0-9]+$
                            maxLength: 253
                            nullable: true
                      systemCa:
                        description: 'Whether to verify the server in that way against the CA store of
                          the operator''s image. Default: `false`.'
                        type: boolean
                        nullable: true
                        pattern: true or false, with no quotes
              sweeper:
                description: The pods that sweep and that install the policy.
                type: object
                nullable: true
                x-kubernetes-preserve-unknown-fields: true
                properties:
                  scheduling:
                    description: Where the pods run.
                    type: object
                    nullable: true
                    x-kubernetes-preserve-unknown-fields: true
                    properties:
                      nodeSelector:
                        description: Labels that the node must have.
                        type: object
                        nullable: true
                        additionalProperties:
                          type: string
                          nullable: true
                      tolerations:
                        description: As in a pod spec.
                        type: array
                        nullable: true
                        items:
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                          properties:
                            key:
                              description: The taint's key. If omitted, with `Exists`, all taints match.
                              type: string
                              maxLength: 317
                              nullable: true
                            operator:
                              description: How `value` is compared. If omitted, `Equal`.
                              type: string
                              pattern: ^(Equal|Exists)$
                              nullable: true
                            value:
                              description: The taint's value.
                              type: string
                              maxLength: 317
                              nullable: true
                            effect:
                              description: The taint's effect. If omitted, all effects match.
                              type: string
                              pattern: ^(NoSchedule|PreferNoSchedule|NoExecute)$
                              nullable: true
                            tolerationSeconds:
                              description: How long a `NoExecute` taint is tolerated.
                              type: integer
                              minimum: 0
                              maximum: 2147483647
                              nullable: true
                              pattern: a whole number, with no quotes
                      affinity:
                        description: Node affinity. Pod affinity is not offered, because it can select
                          other namespaces.
                        type: object
                        nullable: true
                        x-kubernetes-preserve-unknown-fields: true
                        properties:
                          nodeAffinity:
                            description: As in a pod spec, with `matchExpressions`.
                            type: object
                            nullable: true
                            x-kubernetes-preserve-unknown-fields: true
                            properties:
                              requiredDuringSchedulingIgnoredDuringExecution:
                                description: Nodes on which the pod may run.
                                type: object
                                required:
                                - nodeSelectorTerms
                                nullable: true
                                x-kubernetes-preserve-unknown-fields: true
                                properties:
                                  nodeSelectorTerms:
                                    description: Terms of which one must hold.
                                    type: array
                                    items:
                                      type: object
                                      required:
                                      - matchExpressions
                                      x-kubernetes-preserve-unknown-fields: true
                                      properties:
                                        matchExpressions:
                                          description: Requirements that must all hold.
                                          type: array
                                          items:
                                            type: object
                                            required:
                                            - key
                                            - operator
                                            x-kubernetes-preserve-unknown-fields: true
                                            properties:
                                              key:
                                                description: A node label.
                                                type: string
                                                maxLength: 317
                                              operator:
                                                description: How the label relates to `values`.
                                                type: string
                                                pattern: ^(In|NotIn|Exists|DoesNotExist|Gt|Lt)$
                                              values:
                                                description: The values to compare with.
                                                type: array
                                                nullable: true
                                                items:
                                                  type: string
                                                  maxLength: 317
                              preferredDuringSchedulingIgnoredDuringExecution:
                                description: Nodes that the scheduler tries first.
                                type: array
                                nullable: true
                                items:
                                  type: object
                                  required:
                                  - weight
                                  - preference
                                  x-kubernetes-preserve-unknown-fields: true
                                  properties:
                                    weight:
                                      description: How much this preference counts.
                                      type: integer
                                      minimum: 1
                                      maximum: 100
                                      pattern: a whole number, with no quotes
                                    preference:
                                      description: The preferred nodes.
                                      type: object
                                      required:
                                      - matchExpressions
                                      x-kubernetes-preserve-unknown-fields: true
                                      properties:
                                        matchExpressions:
                                          description: Requirements that must all hold.
                                          type: array
                                          items:
                                            type: object
                                            required:
                                            - key
                                            - operator
                                            x-kubernetes-preserve-unknown-fields: true
                                            properties:
                                              key:
                                                description: A node label.
                                                type: string
                                                maxLength: 317
                                              operator:
                                                description: How the label relates to `values`.
                                                type: string
                                                pattern: ^(In|NotIn|Exists|DoesNotExist|Gt|Lt)$
                                              values:
                                                description: The values to compare with.
                                                type: array
                                                nullable: true
                                                items:
                                                  type: string
                                                  maxLength: 317
                      priorityClassName:
                        description: The pod's PriorityClass.
                        type: string
                        pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                        maxLength: 253
                        nullable: true
                  podAnnotations:
                    description: Annotations for the pods, such as a service mesh's.
                    type: object
                    nullable: true
                    additionalProperties:
                      type: string
                      nullable: true
                  podLabels:
                    description: Labels for the pods. The operator's own labels win.
                    type: object
                    nullable: true
                    additionalProperties:
                      type: string
                      nullable: true
                  securityContext:
                    description: User and group ids, for a cluster that requires certain ones and does
                      not assign them.
                    type: object
                    nullable: true
                    x-kubernetes-preserve-unknown-fields: true
                    properties:
                      runAsUser:
                        description: The user id. If omitted, the cluster's choice where it assigns ids,
                          or else 999 for the database and the image's user for Jobs. A volume's data
                          stays with the user who made it.
                        type: integer
                        minimum: 1
                        maximum: 2147483647
                        nullable: true
                        pattern: a whole number, with no quotes
                      runAsGroup:
                        description: The group id. If omitted, the same as the user id.
                        type: integer
                        minimum: 0
                        maximum: 2147483647
                        nullable: true
                        pattern: a whole number, with no quotes
                      fsGroup:
                        description: The group that owns the volumes. If omitted, the same as the user
                          id.
                        type: integer
                        minimum: 0
                        maximum: 2147483647
                        nullable: true
                        pattern: a whole number, with no quotes
                  serviceAccountName:
                    description: The pods' ServiceAccount, as for a cloud or mesh identity. Its API token
                      is not mounted.
                    type: string
                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                    maxLength: 253
                    nullable: true
                  resources:
                    description: 'The container''s resources. Default: `{"requests": {"cpu": "50m", "memory":
                      "96Mi"}, "limits": {"memory": "512Mi"}}`.'
                    type: object
                    nullable: true
                    x-kubernetes-preserve-unknown-fields: true
                    properties:
                      requests:
                        description: What the scheduler reserves.
                        type: object
                        nullable: true
                        x-kubernetes-preserve-unknown-fields: true
                        properties:
                          cpu:
                            description: Cores, such as `500m` or `2`.
                            pattern: ^[0-9]{1,15}(\.[0-9]{1,3})?m?$
                            minimum: 0
                            maximum: 1000000000000000
                            x-kubernetes-int-or-string: true
                            nullable: true
                          memory:
                            description: Memory, such as `512Mi`.
                            pattern: ^[0-9]{1,15}(\.[0-9]{1,3})?(k|Ki|[MGTP]i?)?$
                            minimum: 0
                            maximum: 1000000000000000
                            x-kubernetes-int-or-string: true
                            nullable: true
                          ephemeral-storage:
                            description: Local scratch space, such as `1Gi`.
                            pattern: ^[0-9]{1,15}(\.[0-9]{1,3})?(k|Ki|[MGTP]i?)?$
                            minimum: 0
                            maximum: 1000000000000000
                            x-kubernetes-int-or-string: true
                            nullable: true
                      limits:
                        description: What the container may not exceed.
                        type: object
                        nullable: true
                        x-kubernetes-preserve-unknown-fields: true
                        properties:
                          cpu:
                            description: Cores, such as `500m` or `2`.
                            pattern: ^[0-9]{1,15}(\.[0-9]{1,3})?m?$
                            minimum: 0
                            maximum: 1000000000000000
                            x-kubernetes-int-or-string: true
                            nullable: true
                          memory:
                            description: Memory, such as `512Mi`.
                            pattern: ^[0-9]{1,15}(\.[0-9]{1,3})?(k|Ki|[MGTP]i?)?$
                            minimum: 0
                            maximum: 1000000000000000
                            x-kubernetes-int-or-string: true
                            nullable: true
                          ephemeral-storage:
                            description: Local scratch space, such as `1Gi`.
                            pattern: ^[0-9]{1,15}(\.[0-9]{1,3})?(k|Ki|[MGTP]i?)?$
                            minimum: 0
                            maximum: 1000000000000000
                            x-kubernetes-int-or-string: true
                            nullable: true
                  timeBudgetSeconds:
                    description: 'How long one sweep may work. What is left waits for the next sweep.
                      Default: `600`.'
                    type: integer
                    maximum: 86400
                    minimum: 0
                    exclusiveMinimum: true
                    nullable: true
                    pattern: a whole number, with no quotes
            nullable: true
          status:
            description: What the operator last saw.
            type: object
            properties:
              observedGeneration:
                description: The generation that this status describes.
                type: integer
              conditions:
                description: The state of the resource, following the conventions of kstatus and Flux.
                type: array
                items:
                  type: object
                  required:
                  - reason
                  - message
                  - type
                  - status
                  - observedGeneration
                  - lastTransitionTime
                  properties:
                    reason:
                      description: One word for tools.
                      type: string
                    message:
                      description: The cause and the remedy.
                      type: string
                    type:
                      description: '`Ready`, `Reconciling`, `Stalled`, `ThreadsExpiring`, `StoreExpiring`
                        or `BackedUp`.'
                      type: string
                    status:
                      description: Whether the condition holds.
                      type: string
                      pattern: ^(True|False|Unknown)$
                    observedGeneration:
                      description: The generation that it describes.
                      type: integer
                    lastTransitionTime:
                      description: When `status` last changed.
                      type: string
                      format: date-time
              database:
                description: How to reach the database.
                type: object
                required:
                - secretName
                properties:
                  secretName:
                    description: The Secret with the connection settings.
                    type: string
                  image:
                    description: The image of a managed database's pod.
                    type: string
                  restartPending:
                    description: True when the operator has changes for that pod, which wait for its next
                      restart.
                    type: boolean
                  nextImage:
                    description: The image that the pod gets at that restart, if it is another.
                    type: string
                  refusedImage:
                    description: An image that failed its check, and so has not replaced the running one.
                    type: object
                    required:
                    - reason
                    - message
                    - image
                    - time
                    properties:
                      reason:
                        description: One word for tools.
                        type: string
                      message:
                        description: The cause and the remedy.
                        type: string
                      image:
                        description: The image that the spec asks for.
                        type: string
                      time:
                        description: When it was checked.
                        type: string
                        format: date-time
                  capacity:
                    description: The actual size of a managed database's volume.
                    type: string
                  restore:
                    description: A restore that has yet to succeed.
                    type: object
                    required:
                    - intent
                    properties:
                      intent:
                        description: A digest of the inputs. When it changes, the restore starts again.
                        type: string
                      failures:
                        description: Failed attempts in a row.
                        type: integer
                      failure:
                        description: Why the last attempt failed.
                        type: object
                        required:
                        - reason
                        - message
                        properties:
                          reason:
                            description: One word for tools.
                            type: string
                          message:
                            description: The cause and the remedy.
                            type: string
                      retryAt:
                        description: When the next attempt starts.
                        type: string
                        format: date-time
                  restoredFrom:
                    description: The backup that the volume was filled from.
                    type: string
                  restoreSkipped:
                    description: True when `restoreFrom` did nothing, because the volume already held
                      a database.
                    type: boolean
              backup:
                description: A managed database's backups.
                type: object
                required:
                - place
                properties:
                  latest:
                    description: The name of the newest complete backup of this volume.
                    type: string
                  lastSuccessTime:
                    description: When it was complete.
                    type: string
                    format: date-time
                  sizeBytes:
                    description: Its size.
                    type: integer
                  kept:
                    description: How many complete backups of this volume there were after it.
                    type: integer
                  warnings:
                    description: What needs attention, although it is complete.
                    type: array
                    items:
                      type: object
                      required:
                      - reason
                      - message
                      properties:
                        reason:
                          description: One word for tools.
                          type: string
                        message:
                          description: The cause and the remedy.
                          type: string
                  lastRun:
                    description: The latest attempt.
                    type: object
                    required:
                    - job
                    - finishedAt
                    properties:
                      job:
                        description: The Job that made it.
                        type: string
                      finishedAt:
                        description: When that ended.
                        type: string
                        format: date-time
                      failure:
                        description: Why it failed, if it did.
                        type: object
                        required:
                        - reason
                        - message
                        properties:
                          reason:
                            description: One word for tools.
                            type: string
                          message:
                            description: The cause and the remedy.
                            type: string
                  failures:
                    description: Failed attempts since the last success.
                    type: integer
                  retryAt:
                    description: When a backup is tried again, unless the schedule comes first.
                    type: string
                    format: date-time
                  schedule:
                    description: The cron schedule, in UTC.
                    type: string
                  scheduledSince:
                    description: When the schedule last changed.
                    type: string
                    format: date-time
                  overdueAfterSeconds:
                    description: How long without a complete backup counts as overdue.
                    type: integer
                  place:
                    description: A digest of the volume and the destination. When it changes, this status
                      starts anew.
                    type: string
                  settings:
                    description: A digest of the settings. Jobs with others are stopped.
                    type: string
                  recordedJobs:
                    description: UIDs of the Jobs whose results are here.
                    type: array
                    items:
                      type: string
                  lastHandledBackupNow:
                    description: The value of the backup-now annotation that has been acted on.
                    type: string
              policy:
                description: The policy in the database.
                type: object
                properties:
                  longerTtlThreads:
                    description: Threads that keep the longer TTL that they began with, unless `includeExisting`
                      is set.
                    type: integer
                  graceThreads:
                    description: Threads that an edit under `includeExisting` would end before `graceEndsAt`.
                    type: integer
                  graceEndsAt:
                    description: Until when those threads are kept, so that a revert saves them.
                    type: string
                    format: date-time
                  installed:
                    description: The policy that the database is known to hold.
                    type: object
                    required:
                    - generation
                    - connection
                    - time
                    properties:
                      generation:
                        description: The generation whose policy is in force.
                        type: integer
                      connection:
                        description: A keyed digest of the connection settings that it was installed through.
                        type: string
                      time:
                        description: When it was last installed.
                        type: string
                        format: date-time
                      schemaName:
                        description: The schema that it covers.
                        type: string
                  existingThreads:
                    description: Threads from before the policy, which only `includeExisting` reaches.
                    type: integer
                  intent:
                    description: A digest of the inputs. When it changes, the policy is installed again.
                    type: string
                  pending:
                    description: Whether an installation has yet to succeed.
                    type: boolean
                  attempt:
                    description: Numbers the policy Jobs.
                    type: integer
                  failures:
                    description: Failed attempts in a row.
                    type: integer
                  failure:
                    description: Why the last attempt failed.
                    type: object
                    required:
                    - reason
                    - message
                    properties:
                      reason:
                        description: One word for tools.
                        type: string
                      message:
                        description: The cause and the remedy.
                        type: string
                  retryAt:
                    description: When the next attempt starts.
                    type: string
                    format: date-time
                  lastHandledTakeOver:
                    description: The value of the take-over annotation that has been used.
                    type: string
                  restoreTakenOver:
                    description: The connection whose restored policy this resource has replaced.
                    type: string
              threads:
                description: The thread sweeper.
                type: object
                properties:
                  mode:
                    description: What the spec asks of this sweeper. It is `Suspended` only once sweeps
                      have stopped.
                    type: string
                    pattern: ^(Active|DryRun|Suspended|NotConfigured|NoSweepInterval)$
                  schedule:
                    description: The cron schedule, in UTC.
                    type: string
                  scheduledSince:
                    description: When the schedule or the mode last changed.
                    type: string
                    format: date-time
                  overdueAfterSeconds:
                    description: How long without a successful sweep counts as overdue.
                    type: integer
                  lastRun:
                    description: The latest sweep.
                    type: object
                    required:
                    - job
                    - finishedAt
                    properties:
                      job:
                        description: The Job that ran it.
                        type: string
                      finishedAt:
                        description: When it ended.
                        type: string
                        format: date-time
                      failure:
                        description: Why it failed, if it did.
                        type: object
                        required:
                        - reason
                        - message
                        properties:
                          reason:
                            description: One word for tools.
                            type: string
                          message:
                            description: The cause and the remedy.
                            type: string
                      stopped:
                        description: Why it ended. Absent after a failure, or if the pod was gone before
                          its report was read.
                        type: string
                      seconds:
                        description: How long it worked.
                        type: number
                      deleted:
                        description: Threads or items removed whole.
                        type: integer
                      pruned:
                        description: Threads cut down to their latest state.
                        type: integer
                      trimmed:
                        description: Threads whose history was shortened.
                        type: integer
                      failed:
                        description: Due threads that could not be handled, and were kept.
                        type: integer
                  lastSuccessTime:
                    description: When a sweep last succeeded.
                    type: string
                    format: date-time
                  deletedTotal:
                    description: Threads or items removed by all recorded sweeps.
                    type: integer
                  prunedTotal:
                    description: Threads pruned by all recorded sweeps.
                    type: integer
                  trimmedTotal:
                    description: Times that a recorded sweep shortened a thread's history.
                    type: integer
                  backlog:
                    description: What was due and is still there. In a dry run, what would go.
                    type: integer
                  backlogGrowth:
                    description: Sweeps in a row that ran into a limit and left more than the one before.
                    type: integer
                  oldestOverdueSeconds:
                    description: How long the oldest of the backlog had been due.
                    type: number
                  storedBytes:
                    description: Disk space of the swept tables and their indexes.
                    type: integer
                  warnings:
                    description: What needs attention, from the latest sweep or installation.
                    type: array
                    items:
                      type: object
                      required:
                      - reason
                      - message
                      properties:
                        reason:
                          description: One word for tools.
                          type: string
                        message:
                          description: The cause and the remedy.
                          type: string
                  recordedJobs:
                    description: UIDs of the Jobs that the totals include, so that none is counted twice.
                    type: array
                    items:
                      type: string
              store:
                description: The store sweeper.
                type: object
                properties:
                  mode:
                    description: What the spec asks of this sweeper. It is `Suspended` only once sweeps
                      have stopped.
                    type: string
                    pattern: ^(Active|DryRun|Suspended|NotConfigured|NoSweepInterval)$
                  schedule:
                    description: The cron schedule, in UTC.
                    type: string
                  scheduledSince:
                    description: When the schedule or the mode last changed.
                    type: string
                    format: date-time
                  overdueAfterSeconds:
                    description: How long without a successful sweep counts as overdue.
                    type: integer
                  lastRun:
                    description: The latest sweep.
                    type: object
                    required:
                    - job
                    - finishedAt
                    properties:
                      job:
                        description: The Job that ran it.
                        type: string
                      finishedAt:
                        description: When it ended.
                        type: string
                        format: date-time
                      failure:
                        description: Why it failed, if it did.
                        type: object
                        required:
                        - reason
                        - message
                        properties:
                          reason:
                            description: One word for tools.
                            type: string
                          message:
                            description: The cause and the remedy.
                            type: string
                      stopped:
                        description: Why it ended. Absent after a failure, or if the pod was gone before
                          its report was read.
                        type: string
                      seconds:
                        description: How long it worked.
                        type: number
                      deleted:
                        description: Threads or items removed whole.
                        type: integer
                      pruned:
                        description: Threads cut down to their latest state.
                        type: integer
                      trimmed:
                        description: Threads whose history was shortened.
                        type: integer
                      failed:
                        description: Due threads that could not be handled, and were kept.
                        type: integer
                  lastSuccessTime:
                    description: When a sweep last succeeded.
                    type: string
                    format: date-time
                  deletedTotal:
                    description: Threads or items removed by all recorded sweeps.
                    type: integer
                  prunedTotal:
                    description: Threads pruned by all recorded sweeps.
                    type: integer
                  trimmedTotal:
                    description: Times that a recorded sweep shortened a thread's history.
                    type: integer
                  backlog:
                    description: What was due and is still there. In a dry run, what would go.
                    type: integer
                  backlogGrowth:
                    description: Sweeps in a row that ran into a limit and left more than the one before.
                    type: integer
                  oldestOverdueSeconds:
                    description: How long the oldest of the backlog had been due.
                    type: number
                  storedBytes:
                    description: Disk space of the swept tables and their indexes.
                    type: integer
                  warnings:
                    description: What needs attention, from the latest sweep or installation.
                    type: array
                    items:
                      type: object
                      required:
                      - reason
                      - message
                      properties:
                        reason:
                          description: One word for tools.
                          type: string
                        message:
                          description: The cause and the remedy.
                          type: string
                  recordedJobs:
                    description: UIDs of the Jobs that the totals include, so that none is counted twice.
                    type: array
                    items:
                      type: string
              lastSweepTime:
                description: When either sweeper last succeeded.
                type: string
                format: date-time
              backlog:
                description: The backlog of both sweepers.
                type: integer
              storeSettings:
                description: The version of the store settings that the labelled workloads were last given.
                type: string
              lastHandledSweepNow:
                description: The value of the sweep-now annotation that has been acted on.
                type: string
            default:
              observedGeneration: -1
