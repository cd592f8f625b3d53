# Fills a new volume from the dump that the other container downloads into a pipe.
# backup/pipes.py describes the folder.
trap 'exit 1' INT TERM
REPORT_FILE=$PIPES/error
mkfifo -m 0666 "$PIPES/dump" "$PIPES/result" 2>/dev/null || true
exec 3<"$PIPES/dump" 4>"$PIPES/result"

if [ -e "$PGDATA" ]; then
  echo "whole $(cat "$PGDATA/restored_from" 2>/dev/null)" >&4
  exit
fi
echo empty >&4
read -r name source <&3

create_new_directory
set -- $(lz4_settings "$PGDATA.new") "$@" -D "$PGDATA.new"
check_settings "$@"
# Nothing needs to survive a crash until the directory has its real name.
start_private_server "$@" -c fsync=off -c full_page_writes=off 3<&- 4>&-
create_database

# The dump is the application's text, so it runs with the application's rights. What needs more is
# made first. That role must own the extensions to set their comments, and gives pgvector back.
SOURCE=$source as_superuser --dbname=app 2>"$PIPES/log" <<'SQL' ||
\getenv source SOURCE
SELECT format('DO %L', format('BEGIN RAISE %L; END', format(
  'the backup is of PostgreSQL %s, which is newer than the image; set database.managed.image', major)))
FROM CAST(:'source'::json ->> 'majorVersion' AS int) AS major
WHERE major > current_setting('server_version_num')::int / 10000 \gexec
SELECT format('CREATE EXTENSION IF NOT EXISTS %I SCHEMA public', name)
FROM json_array_elements_text(:'source'::json -> 'extensions') AS name \gexec
SELECT format('CREATE ROLE %I', name) FROM json_array_elements_text(:'source'::json -> 'roles') AS name
WHERE NOT EXISTS (SELECT FROM pg_roles WHERE rolname = name) \gexec
UPDATE pg_extension SET extowner = 'app'::regrole WHERE extnamespace = 'public'::regnamespace;
SQL
  fail RestoreFailed "$(head -n 1 "$PIPES/log")"

# Only the first line: the details that follow can quote the application's data.
PGOPTIONS=$session pg_restore --username=app --dbname=app --no-owner --no-acl --exit-on-error \
  <&3 2>"$PIPES/log" || {
  status=$?
  # PostgreSQL may have given back the space by now.
  if grep -q 'No space left' "$PIPES/log"; then fail_full; fi
  fail_if_full
  fail RestoreFailed "pg_restore ended with status $status. $(head -n 1 "$PIPES/log")"
}
cat <&3 >/dev/null
[ -e "$PIPES/complete" ] || fail RestoreFailed "The download did not finish."

as_superuser --dbname=app <<'SQL' || fail_to_start "The restored database could not be analysed."
UPDATE pg_extension SET extowner = 'postgres'::regrole WHERE extname = 'vector';
ANALYZE;
SQL
stop_private_server
echo "$name" >"$PGDATA.new/restored_from"
as_known_user initdb --sync-only -D "$PGDATA.new" || fail_to_start "The volume could not be synced."
mv "$PGDATA.new" "$PGDATA"
sync "${PGDATA%/*}"
echo "whole $name" >&4
