# A patch for deployment.yaml, with which the agent verifies the managed database's certificate:
#   kubectl patch deployment agent --patch-file examples/agent/verify-tls.yaml
spec:
  template:
    spec:
      containers:
        - name: agent
          env:
            - {name: PGSSLMODE, value: verify-full}
            - {name: PGSSLROOTCERT, value: /etc/database/ca.crt}  # for Python
            - {name: NODE_EXTRA_CA_CERTS, value: /etc/database/ca.crt}  # for JavaScript
          volumeMounts:
            - {name: database-ca, mountPath: /etc/database, readOnly: true}
      volumes:
        - name: database-ca
          secret:
            secretName: agent-app
            items: [{key: ca.crt, path: ca.crt}]
