#!/bin/sh
# Stands in for an agent: prints its arguments and variables, and waits for its input to end.
# Asked about the user's account or models, it gives the answer that the test has put in a variable.
case " $* " in *" doctor "* | " app-server "* | " models "*)
  printf '%s\n' "${ANSWER:-}"
  exit
  ;;
esac
printf 'argument=%s\n' "$@"
env
echo ready
read -r _ || true
