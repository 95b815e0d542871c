#!/usr/bin/env bash
# Starts a sidecar, compresses an agent's request through it, and retrieves what was cut.
# Usage: examples/demo.sh [WRING]
set -euo pipefail
wring=${1:-wring}
# shellcheck source=examples/with-sidecar.sh
source "$(dirname "$0")/with-sidecar.sh"

echo "An agent ran the tests, queried 600 orders, and read a file before and after editing it:"
echo
request=$("$wring" compress --stats "$(dirname "$0")/request.json" 2>"$WRING_STATE_DIR/stats")
cat "$WRING_STATE_DIR/stats"

printf '\nThe test run, as the model now sees it:\n\n'
test_run=$(grep 'test_free_shipping' <<<"$request" | sed 's/^ *"content": "//; s/",\{0,1\}$//; s/\\"/"/g')
printf '%b\n' "$test_run"

hash=$(grep -o 'hash=[0-9a-f]\{24\}' <<<"$test_run" | cut -d= -f2)
printf '\n$ wring retrieve %s --lines 7-10\n' "$hash"
"$wring" retrieve "$hash" --lines 7-10
