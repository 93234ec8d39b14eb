#!/bin/sh
# Runs the tests, asks an agent for edits and applies them, until the tests pass or TRIES is used up.
#   fix.sh pytest 'Why does URLField raise ValueError? Fix it.' claude -p
# If a reply is refused, the next question holds the reason. `ctx-unpack --undo` takes back a round.
tests=$1 question=$2 refusal='' tries=${TRIES:-3}
shift 2
until log=$(sh -c "$tests" 2>&1 </dev/null); do
  [ "$((tries -= 1))" -ge 0 ] || { echo 'fix.sh: the tests still fail' >&2; exit 1; }
  reply=$(printf '%s\n' "${log:-The tests fail, and print nothing.}" |
    ctx-pack . tests.log=- --ask "$question$refusal" --reply edits --budget "${BUDGET:-50k}" |
    ctx-launch -- "$@") || exit
  if refusal=$(printf '%s\n' "$reply" | ctx-unpack --into . 2>&1); then
    refusal=''
  else
    printf '%s\n' "$refusal" >&2
    refusal=$(printf '\n\nYour last answer was refused:\n%.8000s' "$refusal")
  fi
done
