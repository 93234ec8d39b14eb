complete -c argfit -l size -d 'Ask about a payload of this size, and read no input (takes k, M, G)' -r
complete -c argfit -s I -d 'MARK stands for {}, and all braces in the command are plain text' -r
complete -c argfit -l file-flag -d 'The flag that takes a path in place of the flag before {}; with several, write FLAG=TWIN' -r
complete -c argfit -l profile -d 'Use this program\'s known routes, as behind sudo, docker or a script of your own' -r
complete -c argfit -l profiles -d 'Read more profiles from FILE, over your own and the built-in ones' -r -F
complete -c argfit -l persist -d 'Take files from the verified cache in DIR, which outlive the command [default: .ctx/cache]' -r -f -a "(__fish_complete_directories)"
complete -c argfit -l margin -d 'Bytes of the total to keep free, for wrappers that add arguments' -r
complete -c argfit -l secrets -d 'What to do about secrets in a context [default: fail for a known program that sends text to a service; any other command gets the exact bytes]' -r -f -a "redact\t'Put a mark in place of each secret'
fail\t'Refuse a context with a vendor\'s token or a private key'"
complete -c argfit -l max-bytes -d 'Refuse input that must be held whole beyond this size (takes k, M, G)' -r
complete -c argfit -s o -l output -d 'Write to FILE: atomically, and leaving it untouched if the bytes are the same' -r -F
complete -c argfit -l generate -d 'Print the man page, the page ctxpipe(7), or a shell\'s completions' -r -f -a "man\t''
overview\t''
complete-bash\t''
complete-zsh\t''
complete-fish\t''"
complete -c argfit -l max -d 'Print the largest payload that fits, and read no input'
complete -c argfit -l explain -d 'Print the account for people: each limit, what uses it, and the way out'
complete -c argfit -l json -d 'Print the account as JSON'
complete -c argfit -l emit -d 'Print the command that works, quoted for sh or eval'
complete -c argfit -s q -l quiet -d 'Print nothing; the exit status is the answer'
complete -c argfit -l allow-empty -d 'Accept a blank source or a pack with no content, which otherwise counts as a failed producer'
complete -c argfit -l no-secret-check -d 'Hand over the exact bytes, whatever they hold'
complete -c argfit -l no-config -d 'Read no settings from .ctx/config.toml or $XDG_CONFIG_HOME/ctxpipe/config.toml'
complete -c argfit -s h -l help -d 'Print help (see more with \'--help\')'
complete -c argfit -s V -l version -d 'Print version'
