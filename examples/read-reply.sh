#!/bin/sh
# Shows a model JSON as TOON, and reads its TOON reply back as JSON.
#   EXPECT=users read-reply.sh users.json llm -s 'Reply with the inactive ones, as a TOON table named users' {}
# The reply must be a root array, or an object whose one key is $EXPECT. Prose around it is dropped.
# A reply that is only prose, is an error message or has fewer rows than it declares is an error.
data=$1
shift
# A pipe would hide the agent's failure, and half an answer could pass for the whole.
reply=$(toon-enc -- "$data" | ctx-launch -- "$@") || exit
printf '%s\n' "$reply" | toon-dec --lenient --structured --expect '[]' --expect "${EXPECT:-[]}"
