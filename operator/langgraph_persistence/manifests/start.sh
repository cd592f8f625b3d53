# Prepares the volume and becomes PostgreSQL. The arguments are the server's settings.
# An image's own entrypoint is not used: it sets a password only once, and can't be tested without
# the image.
set -eu
umask 077
password=$APP_PASSWORD
unset APP_PASSWORD

fail() {
  echo "$1: $2" | tee "$REPORT_FILE" >&2
  exit 1
}
fail_to_start() {
  [ "$(df -Pk "${PGDATA%/*}" | { read -r _; read -r _ _ _ free _; echo "$free"; })" -gt 32768 ] ||
    fail DiskFull "The volume is full. Raise spec.database.managed.storage.size."
  fail DatabaseUnavailable "$1 The pod's log has the details."
}

# initdb refuses a user id that has no passwd entry, such as one that the cluster assigned.
as_known_user() (
  if ! id -un >/dev/null 2>&1; then
    accounts=$(mktemp -d)
    echo "postgres:x:$(id -u):$(id -g)::/:/bin/sh" >"$accounts/passwd"
    echo "postgres:x:$(id -g):" >"$accounts/group"
    export LD_PRELOAD=libnss_wrapper.so NSS_WRAPPER_PASSWD="$accounts/passwd" \
      NSS_WRAPPER_GROUP="$accounts/group"
  fi
  exec "$@"
)

# The directory gets its name only when it is complete, so a killed initdb is simply done again.
if [ ! -e "$PGDATA" ]; then
  rm -rf "$PGDATA.new"
  as_known_user initdb -D "$PGDATA.new" --username=postgres --auth=reject --encoding=UTF8 \
    --locale=C.UTF-8 --data-checksums --no-instructions ||
    fail_to_start "The volume could not be initialised."
  mv "$PGDATA.new" "$PGDATA"
fi

owner=$(stat -c %u "$PGDATA")
[ "$owner" = "$(id -u)" ] || fail DatabaseUnavailable "The data belongs to user id $owner, and the \
pod runs as $(id -u). Set spec.database.managed.securityContext.runAsUser to $owner."

read -r written_by <"$PGDATA/PG_VERSION"
version=$(postgres --version)
version=${version#*) }
version=${version%%[!0-9]*}
[ "$version" = "$written_by" ] || fail MajorVersionMismatch "The volume holds data of PostgreSQL \
$written_by, and the image has PostgreSQL $version. The data is untouched. Set \
spec.database.managed.image to an image of PostgreSQL $written_by."

# The kubelet opens a volume to its group, and PostgreSQL refuses such a directory.
chmod 0700 "$PGDATA"
mkdir -p "$PGHOST"
printf '%s\n' 'local all all trust' 'host all all all scram-sha-256' >"$PGHOST/pg_hba.conf"
set -- "$@" -c hba_file="$PGHOST/pg_hba.conf" -c unix_socket_directories="$PGHOST" \
  -c password_encryption=scram-sha-256

error=$(postgres -C work_mem "$@" 2>&1) ||
  fail InvalidParameter "Correct spec.database.managed.parameters: ${error#*FATAL:  }"

# A first server, which the network can't reach and which logs no statement, takes the password.
postgres "$@" -c listen_addresses= -c log_min_messages=fatal -c log_min_error_statement=panic &
first=$!
trap 'kill -INT "$first"; wait "$first"; exit 1' INT TERM
until pg_isready --quiet; do
  kill -0 "$first" 2>/dev/null || fail_to_start "PostgreSQL did not start."
  sleep 0.2
done
# The owner's settings for its database must not steer a superuser's session.
session='-c search_path=pg_catalog -c role=none -c default_transaction_read_only=off'
APP_PASSWORD=$password PGOPTIONS="$session -c statement_timeout=0" \
  psql --no-psqlrc --quiet -v ON_ERROR_STOP=1 -v VERBOSITY=terse <<'SQL' && prepared=yes
\getenv password APP_PASSWORD
SELECT 'CREATE ROLE app' WHERE to_regrole('app') IS NULL \gexec
ALTER ROLE app LOGIN PASSWORD :'password';
SELECT 'CREATE DATABASE app OWNER app'
WHERE NOT EXISTS (SELECT FROM pg_database WHERE datname = 'app') \gexec
\connect app
CREATE EXTENSION IF NOT EXISTS vector SCHEMA public;
-- An image with an older pgvector has no update path, and must still start.
\set ON_ERROR_STOP off
ALTER EXTENSION vector UPDATE;
SQL
trap - INT TERM
kill -INT "$first"
wait "$first" || fail_to_start "PostgreSQL did not stop cleanly."
[ "${prepared-}" ] ||
  fail_to_start "The role, its database or the vector extension could not be created."

exec postgres "$@" -c listen_addresses="$LISTEN_ADDRESSES"
