#!/bin/sh
# Stands in for an agent: prints its arguments and variables, and waits for its input to end.
printf 'argument=%s\n' "$@"
env
echo ready
read -r _ || true
