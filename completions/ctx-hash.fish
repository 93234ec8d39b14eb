complete -c ctx-hash -l stamp -d 'Write the sums to FILE only if they changed, for content-based rebuilds in make' -r -F
complete -c ctx-hash -l cache -d 'Keep a verified copy of each input in DIR, and print its path [default: .ctx/cache]' -r -f -a "(__fish_complete_directories)"
complete -c ctx-hash -l max-bytes -d 'Refuse input that must be held whole beyond this size (takes k, M, G)' -r
complete -c ctx-hash -s o -l output -d 'Write to FILE: atomically, and leaving it untouched if the bytes are the same' -r -F
complete -c ctx-hash -l generate -d 'Print the man page, the page ctxpipe(7), or a shell\'s completions' -r -f -a "man\t''
overview\t''
complete-bash\t''
complete-zsh\t''
complete-fish\t''"
complete -c ctx-hash -s b -l binary -d 'Mark names with *; files are read the same either way'
complete -c ctx-hash -s t -l text -d 'Mark names with a space (the default)'
complete -c ctx-hash -l tag -d 'Write BSD-style lines'
complete -c ctx-hash -s z -l zero -d 'End each line with NUL, and do not escape names'
complete -c ctx-hash -l id -d 'Print ctx: and the first 16 hex digits: the store\'s id for these bytes'
complete -c ctx-hash -s c -l check -d 'Read sums from the FILEs and verify them'
complete -c ctx-hash -l ignore-missing -d 'Pass over files that are missing'
complete -c ctx-hash -l quiet -d 'Do not print OK for each file that matches'
complete -c ctx-hash -l status -d 'Print nothing; the exit status is the answer'
complete -c ctx-hash -l strict -d 'Fail if a line is malformed'
complete -c ctx-hash -s w -l warn -d 'Name each malformed line'
complete -c ctx-hash -l no-config -d 'Read no settings from .ctx/config.toml or $XDG_CONFIG_HOME/ctxpipe/config.toml'
complete -c ctx-hash -s h -l help -d 'Print help (see more with \'--help\')'
complete -c ctx-hash -s V -l version -d 'Print version'
