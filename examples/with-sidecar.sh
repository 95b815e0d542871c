# shellcheck shell=bash
# Sourced by the other scripts: runs "$wring" as a sidecar on a throwaway store until the script ends.
WRING_STATE_DIR=$(mktemp -d)
export WRING_STATE_DIR WRING_SOCKET=$WRING_STATE_DIR/wring.sock
# The folder has no settings file, so yours is not read.
export XDG_CONFIG_HOME=$WRING_STATE_DIR
unset WRING_STORE WRING_PIPELINE
"${wring:?}" serve --log warn &
sidecar=$!
trap 'kill "$sidecar" && wait "$sidecar"; rm -rf "$WRING_STATE_DIR"' EXIT
until [[ -S $WRING_SOCKET ]]; do
  kill -0 "$sidecar"
  sleep 0.05
done
