complete -c ctx-tokens -l encoding -d 'How tokens are counted: a name, or the path of a tokenizer.json [default: $CTX_ENCODING, or else o200k]' -r -f -a "o200k\t'GPT-4o and later'
cl100k\t'GPT-4 and GPT-3.5'
claude\t'Claude from 4.7 on, estimated'
claude-3\t'Claude 3 to 4.6, estimated'
estimate\t'Bytes divided by 4, rounded up'"
complete -c ctx-tokens -l max -d 'Exit 1 if the total is above N (each N takes k and M, as in 128k)' -r
complete -c ctx-tokens -l head -d 'Print the first text within N tokens, never cut inside a character' -r
complete -c ctx-tokens -l tail -d 'Print the last text within N tokens; after --head, a line between them marks the gap' -r
complete -c ctx-tokens -l split -d 'Print JSON Lines {text, hash, tokens} of at most N tokens each, cut at the ends of paragraphs or lines where it can' -r
complete -c ctx-tokens -l overlap -d 'Start each piece with up to N tokens from the end of the one before' -r
complete -c ctx-tokens -l max-bytes -d 'Refuse input that must be held whole beyond this size (takes k, M, G)' -r
complete -c ctx-tokens -s o -l output -d 'Write to FILE: atomically, and leaving it untouched if the bytes are the same' -r -F
complete -c ctx-tokens -l include -d 'Take only files that match, as a line of .gitignore would; commas separate patterns' -r
complete -c ctx-tokens -l exclude -d 'Leave out what matches; commas separate patterns' -r
complete -c ctx-tokens -l generate -d 'Print the man page, the page ctxpipe(7), or a shell\'s completions' -r -f -a "man\t''
overview\t''
complete-bash\t''
complete-zsh\t''
complete-fish\t''"
complete -c ctx-tokens -l json -d 'Print the counts as JSON, or give each piece its index, first_line and last_line'
complete -c ctx-tokens -l hidden -d 'Take hidden files even if git does not track them, but not .git'
complete -c ctx-tokens -l no-ignore -d 'Disregard ignore files, and take installed dependencies, lock files and the like'
complete -c ctx-tokens -l follow -d 'Take what symbolic links point to'
complete -c ctx-tokens -l git -d 'Take only the files that git tracks: the same on every machine'
complete -c ctx-tokens -l no-config -d 'Read no settings from .ctx/config.toml or $XDG_CONFIG_HOME/ctxpipe/config.toml'
complete -c ctx-tokens -s h -l help -d 'Print help (see more with \'--help\')'
complete -c ctx-tokens -s V -l version -d 'Print version'
