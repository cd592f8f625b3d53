# The steps that start.sh and restore.sh share. Their arguments are the server's settings.
set -eu
umask 077

fail() {
  echo "$1: $2" | tee "$REPORT_FILE" >&2
  exit 1
}
fail_full() {
  fail DiskFull "The volume is full. Raise spec.database.managed.storage.size."
}
fail_if_full() {
  [ "$(df -Pk "${PGDATA%/*}" | { read -r _; read -r _ _ _ free _; echo "$free"; })" -gt 32768 ] ||
    fail_full
}
fail_to_start() {
  fail_if_full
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

# The directory gets its real name only when it is complete, so killed work is simply done again.
create_new_directory() {
  rm -rf "$PGDATA.new"
  as_known_user initdb -D "$PGDATA.new" --username=postgres --auth=reject --encoding=UTF8 \
    --locale=C.UTF-8 --data-checksums --no-instructions ||
    fail_to_start "The volume could not be initialised."
}

# Prints the settings for lz4, if this build takes them for the data directory $1.
# They go first, so that the user's win.
lz4_settings() {
  lz4='--default_toast_compression=lz4 --wal_compression=lz4'
  if postgres -C work_mem -D "$1" $lz4 >/dev/null 2>&1; then echo "$lz4"; fi
}

check_settings() {
  error=$(postgres -C work_mem "$@" 2>&1) ||
    fail InvalidParameter "Correct spec.database.managed.parameters: ${error#*FATAL:  }"
}

# A server that the network can't reach and that logs no statement.
start_private_server() {
  mkdir -p "$PGHOST"
  echo 'local all all trust' >"$PGHOST/pg_hba.conf"
  postgres "$@" -c hba_file="$PGHOST/pg_hba.conf" -c unix_socket_directories="$PGHOST" \
    -c listen_addresses= -c log_min_messages=fatal -c log_min_error_statement=panic &
  private_server=$!
  trap 'kill -INT "$private_server" 2>/dev/null && wait "$private_server"; exit 1' EXIT
  trap 'exit 1' INT TERM
  until pg_isready --quiet; do
    kill -0 "$private_server" 2>/dev/null || fail_to_start "PostgreSQL did not start."
    sleep 0.2
  done
}
stop_private_server() {
  trap - EXIT INT TERM
  kill -INT "$private_server"
  wait "$private_server" || fail_to_start "PostgreSQL did not stop cleanly."
}

# The owner's settings for its database must not steer a superuser's session.
session='-c search_path=pg_catalog -c role=none -c default_transaction_read_only=off'
session="$session -c statement_timeout=0"
as_superuser() {
  PGOPTIONS=$session psql --no-psqlrc --quiet -v ON_ERROR_STOP=1 -v VERBOSITY=terse "$@"
}

create_database() {
  as_superuser <<'SQL' ||
SELECT 'CREATE ROLE app LOGIN' WHERE to_regrole('app') IS NULL \gexec
SELECT 'CREATE DATABASE app OWNER app'
WHERE NOT EXISTS (SELECT FROM pg_database WHERE datname = 'app') \gexec
\connect app
CREATE EXTENSION IF NOT EXISTS vector SCHEMA public;
-- An image with an older pgvector has no update path, and must still start.
\set ON_ERROR_STOP off
ALTER EXTENSION vector UPDATE;
SQL
    fail_to_start "The role, its database or the vector extension could not be created."
}
