# Prepares the volume and becomes PostgreSQL.
# An image's own entrypoint is not used: it sets a password only once, and can't be tested without
# the image.
password=$APP_PASSWORD
unset APP_PASSWORD

if [ ! -e "$PGDATA" ]; then
  create_new_directory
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
set -- $(lz4_settings "$PGDATA") "$@" -c password_encryption=scram-sha-256
check_settings "$@"

start_private_server "$@"
create_database
(export APP_PASSWORD="$password" && as_superuser) <<'SQL' || fail_to_start "No password was set."
\getenv password APP_PASSWORD
ALTER ROLE app LOGIN PASSWORD :'password';
SQL
stop_private_server

# PostgreSQL refuses a key that others can read, so it gets a copy. Fails if that is up to date.
pem=$PGHOST/server.pem
copy_certificate() {
  mounted=$(cat "$TLS_DIRECTORY/tls.key" && echo && cat "$TLS_DIRECTORY/tls.crt") &&
    [ "$mounted" != "${copied-}" ] &&
    printf '%s\n' "$mounted" >"$pem.new" && mv "$pem.new" "$pem" && copied=$mounted
}
if copy_certificate; then
  set -- "$@" -c ssl=on -c ssl_cert_file="$pem" -c ssl_key_file="$pem"
  # This loop becomes a child of PostgreSQL, which takes a child's failure for a crash.
  while sleep 2 || true; kill -0 $$ 2>/dev/null || exit 0; do
    if copy_certificate; then kill -HUP $$ || true; fi
  done &
fi

if [ "$TLS_REQUIRED" = true ]; then echo 'hostnossl all all all reject' >>"$PGHOST/pg_hba.conf"; fi
echo 'host all all all scram-sha-256' >>"$PGHOST/pg_hba.conf"
exec postgres "$@" -c hba_file="$PGHOST/pg_hba.conf" -c unix_socket_directories="$PGHOST" \
  -c listen_addresses="$LISTEN_ADDRESSES"
