#!/usr/bin/env bash
# Runs each example, and checks what it prints. Needs curl and python3.
set -euo pipefail
cd "$(dirname "$0")/.."
cargo build --locked --bins --examples
wring=${CARGO_TARGET_DIR:-target}/debug/wring
# There is no settings file there, so yours is not read.
export XDG_CONFIG_HOME=$PWD/examples

expect() {
  local wanted=$1 output
  shift
  output=$("$@")
  grep -qF -- "$wanted" <<<"$output" || { printf '%s did not print %s:\n%s\n' "$*" "$wanted" "$output" >&2 && return 1; }
  echo "ok: $*"
}

expect 'test_subtotal[100-1] PASSED' examples/demo.sh "$wring"
expect 'valid' "$wring" validate examples/pipelines/*.yaml
link="Download: https://files.example.com/report.csv?signature=$(printf 'q7Zx9%.0s' {1..60})"
expect 'report.csv?[… query omitted]' "$wring" explain --pipeline examples/stages/urls.yaml --command ./export <<<"$link"
# shellcheck source=examples/with-sidecar.sh
source examples/with-sidecar.sh
expect '"id": 7300' examples/clients/curl.sh examples/request.json
expect '"id": 7300' python3 examples/clients/client.py examples/request.json
expect '"id": 7300' "${wring%wring}examples/client" examples/request.json
