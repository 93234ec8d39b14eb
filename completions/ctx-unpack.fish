complete -c ctx-unpack -l into -d 'Write the files below DIR, which is made if need be' -r -f -a "(__fish_complete_directories)"
complete -c ctx-unpack -l exclude -d 'Leave out this file or directory of the reply; may be repeated' -r -F
complete -c ctx-unpack -l strip-prefix -d 'Take DIR off the start of the names that have it' -r -f -a "(__fish_complete_directories)"
complete -c ctx-unpack -l fence -d 'Print the fenced block in this language (\'\' for none), or for diff, all of them as one patch' -r
complete -c ctx-unpack -l nth -d 'With --fence, print the Nth such block' -r
complete -c ctx-unpack -l max-bytes -d 'Refuse input that must be held whole beyond this size (takes k, M, G)' -r
complete -c ctx-unpack -s o -l output -d 'Write to FILE: atomically, and leaving it untouched if the bytes are the same' -r -F
complete -c ctx-unpack -l generate -d 'Print the man page, the page ctxpipe(7), or a shell\'s completions' -r -f -a "man\t''
overview\t''
complete-bash\t''
complete-zsh\t''
complete-fish\t''"
complete -c ctx-unpack -l diff -d 'Write nothing, and print what would change here, or in --into DIR, as a patch'
complete -c ctx-unpack -l undo -d 'Take back the last reply that was written below the working directory, or below --into DIR'
complete -c ctx-unpack -l force -d 'Take a whole text even if it lacks much of the file, or the file is newer or holds credentials'
complete -c ctx-unpack -s v -l verbose -d 'Print the name of each file that is written'
complete -c ctx-unpack -s 0 -l null -d 'End each name with NUL, and do not escape it'
complete -c ctx-unpack -l no-config -d 'Read no settings from .ctx/config.toml or $XDG_CONFIG_HOME/ctxpipe/config.toml'
complete -c ctx-unpack -s h -l help -d 'Print help (see more with \'--help\')'
complete -c ctx-unpack -s V -l version -d 'Print version'
