#!/usr/bin/env bash
# Installs the wheel and the tarball of `make dist` outside the checkout, and runs the demo with each.
# Usage: packaging/check.sh DIST
set -euo pipefail
dist=$1
demo=$(dirname "$0")/../examples/demo.sh
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

python3 -m venv "$work/wheel"
"$work/wheel/bin/pip" install --quiet --disable-pip-version-check --no-index "$dist"/*.whl
mkdir "$work/tarball"
tar -C "$work/tarball" --strip-components=1 -xzf "$dist"/*.tar.gz
grep -q 'compact' "$work/tarball/share/man/man1/wring-wrap.1"
bash -n "$work/tarball/share/bash-completion/completions/wring"

for kind in wheel tarball; do
  output=$("$demo" "$work/$kind/bin/wring")
  grep -qF 'test_subtotal[100-1] PASSED' <<<"$output"
  echo "ok: the $kind installs, compresses a request and retrieves an original"
done
