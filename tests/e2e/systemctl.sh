#!/bin/sh
# Stands in for `systemctl --user COMMAND [--now] UNIT`, so that no test reaches a real service manager.
PATH=/usr/bin:/bin
for unit; do :; done
pid="$HOME/$unit.pid"
case $2 in restart | disable)
  if [ -f "$pid" ]; then
    kill "$(cat "$pid")"
    while grep -qs '^State:.[^Z]' "/proc/$(cat "$pid")/status"; do sleep 0.02; done
    rm "$pid"
  fi
  ;;
esac
case $2 in start | restart)
  if [ ! -f "$pid" ]; then
    command=$(sed -n 's/^ExecStart=//p' "$HOME/.config/systemd/user/$unit")
    # Like a real service, it has none of the shell's variables.
    env -i HOME="$HOME" /bin/sh -c "exec $command" >"$HOME/$unit.log" 2>&1 &
    echo $! >"$pid"
  fi
  ;;
esac
