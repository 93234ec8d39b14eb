complete -c toon-enc -l delimiter -d 'What separates values; the characters themselves are taken too' -r -f -a "comma\t''
tab\t''
pipe\t''"
complete -c toon-enc -l indent -d 'Spaces for each level' -r
complete -c toon-enc -l spec -d 'The version of the specification that the reader knows' -r -f -a "4\t''
3\t''"
complete -c toon-enc -l strip-key -d 'Drop this key at every depth, before tables are detected; may be repeated' -r
complete -c toon-enc -l base-indent -d 'Shift the output by N levels, to embed it' -r
complete -c toon-enc -l max-rows -d 'Refuse a longer array, at any depth; none is ever cut' -r
complete -c toon-enc -l encoding -d 'How tokens are counted: a name, or the path of a tokenizer.json [default: $CTX_ENCODING, or else o200k]' -r -f -a "o200k\t'GPT-4o and later'
cl100k\t'GPT-4 and GPT-3.5'
claude\t'Claude from 4.7 on, estimated'
claude-3\t'Claude 3 to 4.6, estimated'
estimate\t'Bytes divided by 4, rounded up'"
complete -c toon-enc -l max-bytes -d 'Refuse input that must be held whole beyond this size (takes k, M, G)' -r
complete -c toon-enc -s o -l output -d 'Write to FILE: atomically, and leaving it untouched if the bytes are the same' -r -F
complete -c toon-enc -l generate -d 'Print the man page, the page ctxpipe(7), or a shell\'s completions' -r -f -a "man\t''
overview\t''
complete-bash\t''
complete-zsh\t''
complete-fish\t''"
complete -c toon-enc -l table -d 'Refuse anything but a uniform array of objects'
complete -c toon-enc -s s -l slurp -d 'Read several values (JSON Lines) as one array'
complete -c toon-enc -l lenient -d 'Take comments and trailing commas, as in tsconfig.json'
complete -c toon-enc -l cheapest -d 'Write whichever of minified JSON and TOON, with each delimiter, has the fewest tokens'
complete -c toon-enc -l stats -d 'Print bytes and tokens on stderr: of the input, of minified JSON and of the output'
complete -c toon-enc -s n -l no-newline -d 'Write no final newline'
complete -c toon-enc -l no-config -d 'Read no settings from .ctx/config.toml or $XDG_CONFIG_HOME/ctxpipe/config.toml'
complete -c toon-enc -s h -l help -d 'Print help (see more with \'--help\')'
complete -c toon-enc -s V -l version -d 'Print version'
