# Reports the major version of this image's PostgreSQL, and of the running server.
image=$(postgres --version)
image=${image#*) }
image=${image%%[!0-9]*}

# A service mesh's sidecar can keep the server away for the first seconds.
query="SELECT current_setting('server_version_num')::int / 10000"
tries=0
while [ "$image" ] && [ $((tries += 1)) -le 10 ]; do
  server=$(psql --no-psqlrc --no-password -At -c "$query") && break
  sleep 2
done

echo "{\"image\": ${image:-null}, \"server\": ${server:-null}}" | tee "$REPORT_FILE"
