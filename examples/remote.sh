#!/bin/sh
# Packs sources here, and sends them to an agent on another machine.
#   remote.sh build-host 'llm -s "Review this"' src docs
# Only stdin crosses ssh, and the remote shell never sees the text as code.
host=$1 agent=$2
shift 2
ctx-pack "$@" | ctx-launch --via stdin -- ssh -- "$host" "$agent" {}
