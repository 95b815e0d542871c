#!/usr/bin/env bash
# Compresses a request with curl, and retrieves one row that was cut.
# Usage: WRING_SOCKET=PATH examples/clients/curl.sh REQUEST.json
set -euo pipefail
sidecar() { curl --silent --show-error --fail-with-body --unix-socket "$WRING_SOCKET" "$@"; }

reply=$(printf '{"body": %s}' "$(cat "$1")" | sidecar --data-binary @- http://localhost/v1/compress)
grep -o '"savingsPercent":[0-9.]*' <<<"$reply" | sed -n 1p

hash=$(grep -o 'CCR retrieve hash=[0-9a-f]*' <<<"$reply" | cut -d= -f2)
sidecar "http://localhost/v1/ccr/$hash?field=id&value=7300"
