#!/usr/bin/env bash
# Gives a command the staged changes and the project's Markdown, by process substitution.
#   substitute.bash llm -s {docs} 'Do the docs still hold? {diff}'
# The shell hides a producer's failure here. ctx-pack then writes nothing, and ctx-launch refuses an
# empty source.
exec ctx-launch -c docs=<(ctx-pack . --include '*.md') -c diff=<(git diff --cached) -- "$@"
