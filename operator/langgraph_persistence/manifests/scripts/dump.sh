# Writes a dump of the database into a pipe, from which the other container uploads it.
# backup/pipes.py describes the folder.
trap 'exit 1' INT TERM
cd "$PIPES" || exit
mkfifo -m 0666 dump 2>/dev/null
exec 3>dump

# Only the first lines: the details that follow can quote the application's data.
fail() {
  echo "$1: $2 $(head -n 2 log)" | tee error >&2
  exit 1
}

describe="SELECT json_build_object(
  'systemIdentifier', (SELECT system_identifier::text FROM pg_control_system()),
  'majorVersion', current_setting('server_version_num')::int / 10000,
  'extensions', array(
    SELECT extname FROM pg_extension WHERE extnamespace = to_regnamespace('public') ORDER BY oid),
  'roles', array(SELECT DISTINCT unnest(roles) FROM pg_policies EXCEPT SELECT 'public'))"
# A service mesh's sidecar, or a restart, can keep the server away for the first seconds.
give_up=$(($(date +%s) + CONNECT_WAIT))
until psql --no-psqlrc --no-password -At -c "$describe" >source.json 2>log; do
  [ "$(date +%s)" -lt "$give_up" ] || fail DatabaseUnreachable "cannot reach the database:"
  sleep 1
done

# pg_dump has zstd from version 16, in most builds. Its lower levels are no faster here: their window
# is too short to see that each checkpoint repeats the one before.
compression=zstd
pg_dump --format=custom --compress=$compression --schema-only --exclude-schema='*' \
  --no-password >/dev/null 2>&1 || compression=1

pg_dump --format=custom --compress=$compression --no-password >&3 2>log ||
  fail DumpFailed "pg_dump ended with status $?."
: >complete
