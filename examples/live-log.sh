#!/bin/sh
# Gives a command a log that is still being written, through a FIFO, until the command has enough.
#   live-log.sh app.log grep -m 1 ERROR {file}
log=$1
shift
tail -n +1 -f -- "$log" | ctx-launch --via fifo -- "$@"
