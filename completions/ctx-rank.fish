complete -c ctx-rank -l query -d 'The question; its first line counts most' -r
complete -c ctx-rank -l query-file -d 'Read the question from FILE, or from stdin with -; it may have up to 4 MiB' -r -F
complete -c ctx-rank -s n -l top -d 'Print only the best N files [default: all that match]' -r
complete -c ctx-rank -l files-from -d 'Rank the paths listed in FILE, as from git ls-files or rg -l' -r -F
complete -c ctx-rank -l input-encoding -d 'Decode the files that are not UTF-8 from this encoding, such as gbk, shift_jis or latin1' -r
complete -c ctx-rank -l secrets -d 'Treat secrets as ctx-pack does [default: rank every file as it is, since no content is printed]' -r -f -a "redact\t'Replace each secret with [REDACTED: kind]'
skip\t'Leave the source out'
fail\t'Write nothing, and exit with 1'"
complete -c ctx-rank -l store -d 'The store: a database file, or unix:PATH for a server [default: $CTX_STORE, or $XDG_DATA_HOME/ctxpipe/store.db]' -r -F
complete -c ctx-rank -l max-bytes -d 'Refuse input that must be held whole beyond this size (takes k, M, G)' -r
complete -c ctx-rank -s o -l output -d 'Write to FILE: atomically, and leaving it untouched if the bytes are the same' -r -F
complete -c ctx-rank -l include -d 'Take only files that match, as a line of .gitignore would; commas separate patterns' -r
complete -c ctx-rank -l exclude -d 'Leave out what matches; commas separate patterns' -r
complete -c ctx-rank -l generate -d 'Print the man page, the page ctxpipe(7), or a shell\'s completions' -r -f -a "man\t''
overview\t''
complete-bash\t''
complete-zsh\t''
complete-fish\t''"
complete -c ctx-rank -l json -d 'Print a JSON line for each file, with its score, its best line ranges and the reasons'
complete -c ctx-rank -s 0 -l null -d 'Lists are separated by NUL: that of --files-from, and the paths that are printed'
complete -c ctx-rank -s k -l keep-going -d 'Skip what cannot be read, and go on'
complete -c ctx-rank -l no-secret-check -d 'Look for no secrets, which is the default'
complete -c ctx-rank -s q -l quiet -d 'Print no warnings'
complete -c ctx-rank -l hidden -d 'Take hidden files even if git does not track them, but not .git'
complete -c ctx-rank -l no-ignore -d 'Disregard ignore files, and take installed dependencies, lock files and the like'
complete -c ctx-rank -l follow -d 'Take what symbolic links point to'
complete -c ctx-rank -l git -d 'Take only the files that git tracks: the same on every machine'
complete -c ctx-rank -l no-config -d 'Read no settings from .ctx/config.toml or $XDG_CONFIG_HOME/ctxpipe/config.toml'
complete -c ctx-rank -s h -l help -d 'Print help (see more with \'--help\')'
complete -c ctx-rank -s V -l version -d 'Print version'
