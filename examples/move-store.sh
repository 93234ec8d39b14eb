#!/bin/sh
# Copies every entry of one store into another, with its tags, references and pins.
#   move-store.sh old.db unix:store.sock
# If the export fails half way, the import takes nothing.
ctx-store --store "$1" export | ctx-store --store "$2" import && ctx-store --store "$2" verify
