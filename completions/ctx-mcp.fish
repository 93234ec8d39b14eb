complete -c ctx-mcp -l budget -d 'The tokens of an answer whose request names no budget (takes k and M) [default: what the client shows uncut]' -r
complete -c ctx-mcp -l include -d 'Of directories, take only the files that match, unless a request has patterns of its own' -r
complete -c ctx-mcp -l exclude -d 'Leave what matches out of every directory that is read' -r
complete -c ctx-mcp -l encoding -d 'How tokens are counted: a name, or the path of a tokenizer.json [default: $CTX_ENCODING, or else o200k]' -r -f -a "o200k\t'GPT-4o and later'
cl100k\t'GPT-4 and GPT-3.5'
claude\t'Claude from 4.7 on, estimated'
claude-3\t'Claude 3 to 4.6, estimated'
estimate\t'Bytes divided by 4, rounded up'"
complete -c ctx-mcp -l store -d 'The store: a database file, or unix:PATH for a server [default: $CTX_STORE, or $XDG_DATA_HOME/ctxpipe/store.db]' -r -F
complete -c ctx-mcp -l max-bytes -d 'Refuse input that must be held whole beyond this size (takes k, M, G)' -r
complete -c ctx-mcp -l generate -d 'Print the man page, the page ctxpipe(7), or a shell\'s completions' -r -f -a "man\t''
overview\t''
complete-bash\t''
complete-zsh\t''
complete-fish\t''"
complete -c ctx-mcp -l pins -d 'Offer the store\'s pins, which are those of all your projects, as resources'
complete -c ctx-mcp -l no-pins -d 'Do not offer them, whatever the settings say'
complete -c ctx-mcp -l no-config -d 'Read no settings from .ctx/config.toml or $XDG_CONFIG_HOME/ctxpipe/config.toml'
complete -c ctx-mcp -s h -l help -d 'Print help (see more with \'--help\')'
complete -c ctx-mcp -s V -l version -d 'Print version'
