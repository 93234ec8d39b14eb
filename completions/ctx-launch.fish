complete -c ctx-launch -s c -l context -d 'A file, -, /dev/fd/N, env:VARIABLE or ctx:ID. Sources of one name are joined by a blank line; with no unnamed source, {} is stdin' -r -F
complete -c ctx-launch -l text -d 'A source that is TEXT itself, for {NAME}; =TEXT is for {}' -r
complete -c ctx-launch -l store -d 'The store: a database file, or unix:PATH for a server [default: $CTX_STORE, or $XDG_DATA_HOME/ctxpipe/store.db]' -r -F
complete -c ctx-launch -l via -d 'The route' -r -f -a "auto\t'A route that means the same and that ps does not show; else inline if it fits; else the first route that the command is known to take'
inline\t'In the argument'
file\t'A path: the source\'s own, a sealed in-memory file, or with --persist a cached copy'
fifo\t'The path of a pipe, for endless sources'
stdin\t'On standard input; the only route that crosses sudo, ssh and docker exec'"
complete -c ctx-launch -s I -d 'MARK stands for {}, and all braces in the command are plain text' -r
complete -c ctx-launch -l file-flag -d 'The flag that takes a path in place of the flag before {}; with several, write FLAG=TWIN' -r
complete -c ctx-launch -l profile -d 'Use this program\'s known routes, as behind sudo, docker or a script of your own' -r
complete -c ctx-launch -l profiles -d 'Read more profiles from FILE, over your own and the built-in ones' -r -F
complete -c ctx-launch -l persist -d 'Take files from the verified cache in DIR, which outlive the command [default: .ctx/cache]' -r -f -a "(__fish_complete_directories)"
complete -c ctx-launch -l margin -d 'Bytes of the total to keep free, for wrappers that add arguments' -r
complete -c ctx-launch -l secrets -d 'What to do about secrets in a context [default: fail for a known program that sends text to a service; any other command gets the exact bytes]' -r -f -a "redact\t'Put a mark in place of each secret'
fail\t'Refuse a context with a vendor\'s token or a private key'"
complete -c ctx-launch -l max-bytes -d 'Refuse input that must be held whole beyond this size (takes k, M, G)' -r
complete -c ctx-launch -s o -l output -d 'Write what --dry-run prints to FILE' -r -F
complete -c ctx-launch -l generate -d 'Print the man page, the page ctxpipe(7), or a shell\'s completions' -r -f -a "man\t''
overview\t''
complete-bash\t''
complete-zsh\t''
complete-fish\t''"
complete -c ctx-launch -l default -d 'Put the default context first in {}: the first of $CTX_CONTEXT and $CTX_CONTEXT_*, .ctx/context here or above, $XDG_CONFIG_HOME/ctxpipe/context, the store\'s default pin'
complete -c ctx-launch -l allow-empty -d 'Accept a blank source or a pack with no content, which otherwise counts as a failed producer'
complete -c ctx-launch -l no-secret-check -d 'Hand over the exact bytes, whatever they hold'
complete -c ctx-launch -l probe -d 'Run COMMAND --help (for 5 s at most) to see whether it has FLAG-file'
complete -c ctx-launch -l private -d 'Never put the text in an argument, where ps shows it'
complete -c ctx-launch -l dev-fd -d 'Name descriptors /dev/fd/N, for a command that detaches or enters a sandbox'
complete -c ctx-launch -l dry-run -d 'Print the route and the command, and start nothing'
complete -c ctx-launch -l json -d 'With --dry-run, print the plan as JSON, with every argument whole'
complete -c ctx-launch -s v -l verbose -d 'Print the route and the command on stderr, and go on'
complete -c ctx-launch -l no-config -d 'Read no settings from .ctx/config.toml or $XDG_CONFIG_HOME/ctxpipe/config.toml'
complete -c ctx-launch -s h -l help -d 'Print help (see more with \'--help\')'
complete -c ctx-launch -s V -l version -d 'Print version'
