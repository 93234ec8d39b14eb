complete -c ctx-fifo -l at -d 'Stream through a FIFO at PATH, in the foreground; one that exists is used and left' -r -F
complete -c ctx-fifo -l read -d 'Be the reader: copy the FIFO at PATH to stdout; with --timeout, wait for it to be made' -r -F
complete -c ctx-fifo -l readers -d 'Serve the whole input to N readers, one after another; each open counts as one' -r
complete -c ctx-fifo -l timeout -d 'How long to wait for each open, as in 30s or 5m; 0 is for ever [default: 60s in the background, else for ever]' -r
complete -c ctx-fifo -l max-bytes -d 'Refuse input that must be held whole beyond this size (takes k, M, G)' -r
complete -c ctx-fifo -s o -l output -d 'Write to FILE: atomically, and leaving it untouched if the bytes are the same' -r -F
complete -c ctx-fifo -l generate -d 'Print the man page, the page ctxpipe(7), or a shell\'s completions' -r -f -a "man\t''
overview\t''
complete-bash\t''
complete-zsh\t''
complete-fish\t''"
complete -c ctx-fifo -l no-config -d 'Read no settings from .ctx/config.toml or $XDG_CONFIG_HOME/ctxpipe/config.toml'
complete -c ctx-fifo -s h -l help -d 'Print help (see more with \'--help\')'
complete -c ctx-fifo -s V -l version -d 'Print version'
