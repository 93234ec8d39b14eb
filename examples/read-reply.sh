#!/bin/sh
# Shows a model JSON as TOON, and reads its TOON reply back as JSON.
#   read-reply.sh users.json llm -s 'Reply with the inactive users, as a TOON table' {}
# Prose around a fenced block is dropped. A reply that is only prose, or is cut off, is an error.
data=$1
shift
toon-enc -- "$data" | ctx-launch -- "$@" | toon-dec --lenient --structured
