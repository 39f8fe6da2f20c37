# A service with a configuration file and a password. Create the secret first:
#
#   berth secret set db --from-literal password=s3cret
name: reporter
spec:
  image: dev.local/hello:1
  secret_env:
    DB_PASSWORD: {secret: db, key: password}
  secret_files:
    /run/secrets/db-password: {secret: db, key: password}
  files:
    /etc/reporter/config.yaml: |
      threshold: 0.8
  service: {}
