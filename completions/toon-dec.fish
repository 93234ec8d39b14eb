complete -c toon-dec -l indent -d 'Spaces for each level of the input [default: 2]' -r
complete -c toon-dec -l expect -d 'Refuse anything but an object with just this key; repeat it for each key, or give [] for a root array' -r
complete -c toon-dec -l max-bytes -d 'Refuse input that must be held whole beyond this size (takes k, M, G)' -r
complete -c toon-dec -s o -l output -d 'Write to FILE: atomically, and leaving it untouched if the bytes are the same' -r -F
complete -c toon-dec -l generate -d 'Print the man page, the page ctxpipe(7), or a shell\'s completions' -r -f -a "man\t''
overview\t''
complete-bash\t''
complete-zsh\t''
complete-fish\t''"
complete -c toon-dec -l pretty -d 'Write indented JSON'
complete -c toon-dec -l lines -d 'Write each item of a root array on a line of its own'
complete -c toon-dec -l no-strict -d 'Take wrong counts, uneven indentation and blank lines in arrays; of a repeated key, keep the last value and warn'
complete -c toon-dec -l lenient -d 'Also read what models and older encoders write: data inside prose, fenced or not, a [TOON] line, lists without a header, loose headers, rows with no indent, another indent width. Refuse a reply that has no data, such as an apology or an error message'
complete -c toon-dec -l structured -d 'Refuse a bare scalar or an empty document, since any line of prose is a valid TOON string'
complete -c toon-dec -l check -d 'Write nothing; exit 1 if the input is invalid'
complete -c toon-dec -l no-config -d 'Read no settings from .ctx/config.toml or $XDG_CONFIG_HOME/ctxpipe/config.toml'
complete -c toon-dec -s h -l help -d 'Print help (see more with \'--help\')'
complete -c toon-dec -s V -l version -d 'Print version'
