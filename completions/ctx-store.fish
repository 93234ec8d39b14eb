# Print an optspec for argparse to handle cmd's options that are independent of any subcommand.
function __fish_ctx_store_global_optspecs
    string join \n store= max-bytes= o/output= no-config generate= h/help V/version
end

function __fish_ctx_store_needs_command
    # Figure out if the current invocation already has a command.
    set -l cmd (commandline -opc)
    set -e cmd[1]
    argparse -s (__fish_ctx_store_global_optspecs) -- $cmd 2>/dev/null
    or return
    if set -q argv[1]
        # Also print the command, so this can be used to figure out what it is.
        echo $argv[1]
        return 1
    end
    return 0
end

function __fish_ctx_store_using_subcommand
    set -l cmd (__fish_ctx_store_needs_command)
    test -z "$cmd"
    and return 1
    contains -- $cmd[1] $argv
end

complete -c ctx-store -n "__fish_ctx_store_needs_command" -l store -d 'The store: a database file, or unix:PATH for a server [default: $CTX_STORE, or $XDG_DATA_HOME/ctxpipe/store.db]' -r -F
complete -c ctx-store -n "__fish_ctx_store_needs_command" -l max-bytes -d 'Refuse input that must be held whole beyond this size (takes k, M, G)' -r
complete -c ctx-store -n "__fish_ctx_store_needs_command" -s o -l output -d 'Write to FILE: atomically, and leaving it untouched if the bytes are the same' -r -F
complete -c ctx-store -n "__fish_ctx_store_needs_command" -l generate -d 'Print the man page, the page ctxpipe(7), or a shell\'s completions' -r -f -a "man\t''
overview\t''
complete-bash\t''
complete-zsh\t''
complete-fish\t''"
complete -c ctx-store -n "__fish_ctx_store_needs_command" -l no-config -d 'Read no settings from .ctx/config.toml or $XDG_CONFIG_HOME/ctxpipe/config.toml'
complete -c ctx-store -n "__fish_ctx_store_needs_command" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c ctx-store -n "__fish_ctx_store_needs_command" -s V -l version -d 'Print version'
complete -c ctx-store -n "__fish_ctx_store_needs_command" -f -a "add" -d 'Store each input, and print its id'
complete -c ctx-store -n "__fish_ctx_store_needs_command" -f -a "get" -d 'Print the content of entries, with a line of --- and blank lines between them'
complete -c ctx-store -n "__fish_ctx_store_needs_command" -f -a "list" -d 'Print a line for each entry: id, size, created, expires, pins and tags, between tabs'
complete -c ctx-store -n "__fish_ctx_store_needs_command" -f -a "stats" -d 'Print how much is stored, and what dedup and compression have saved'
complete -c ctx-store -n "__fish_ctx_store_needs_command" -f -a "pin" -d 'Give an entry a name, which works as ctx:NAME and keeps it alive'
complete -c ctx-store -n "__fish_ctx_store_needs_command" -f -a "unpin" -d 'Take a name away'
complete -c ctx-store -n "__fish_ctx_store_needs_command" -f -a "rm" -d 'Remove entries; none, if one of them is pinned or referred to'
complete -c ctx-store -n "__fish_ctx_store_needs_command" -f -a "gc" -d 'Drop what has expired, print its ids, and give the disk space back'
complete -c ctx-store -n "__fish_ctx_store_needs_command" -f -a "verify" -d 'Check every chunk, and print the ids that damage touches'
complete -c ctx-store -n "__fish_ctx_store_needs_command" -f -a "export" -d 'Print entries, with all that they refer to and their metadata, as JSON Lines'
complete -c ctx-store -n "__fish_ctx_store_needs_command" -f -a "import" -d 'Take in what export printed, whole or not at all, and print its ids'
complete -c ctx-store -n "__fish_ctx_store_needs_command" -f -a "push" -d 'Send entries to a remote, with their pins and all that they refer to, and print their ids'
complete -c ctx-store -n "__fish_ctx_store_needs_command" -f -a "pull" -d 'Fetch entries from a remote, with their pins and all that they refer to, and print their ids'
complete -c ctx-store -n "__fish_ctx_store_needs_command" -f -a "run" -d 'Run a command, or replay its stdout from the last time that it succeeded'
complete -c ctx-store -n "__fish_ctx_store_needs_command" -f -a "serve" -d 'Serve the store by JSON-RPC 2.0 until INT or TERM; prints unix:PATH when it is ready'
complete -c ctx-store -n "__fish_ctx_store_needs_command" -f -a "mount" -d 'Show the store as read-only files, DIR/ID and DIR/pins/NAME, until INT or TERM'
complete -c ctx-store -n "__fish_ctx_store_using_subcommand add" -l store -d 'The store: a database file, or unix:PATH for a server [default: $CTX_STORE, or $XDG_DATA_HOME/ctxpipe/store.db]' -r -F
complete -c ctx-store -n "__fish_ctx_store_using_subcommand add" -l max-bytes -d 'Refuse input that must be held whole beyond this size (takes k, M, G)' -r
complete -c ctx-store -n "__fish_ctx_store_using_subcommand add" -s o -l output -d 'Write to FILE: atomically, and leaving it untouched if the bytes are the same' -r -F
complete -c ctx-store -n "__fish_ctx_store_using_subcommand add" -l ref -d 'Refer to this entry, which keeps it alive; may be repeated' -r
complete -c ctx-store -n "__fish_ctx_store_using_subcommand add" -l tag -d 'Tag it; may be repeated' -r
complete -c ctx-store -n "__fish_ctx_store_using_subcommand add" -l ttl -d 'Let it expire after this long, as in 90s, 12h or 7d' -r
complete -c ctx-store -n "__fish_ctx_store_using_subcommand add" -l no-config -d 'Read no settings from .ctx/config.toml or $XDG_CONFIG_HOME/ctxpipe/config.toml'
complete -c ctx-store -n "__fish_ctx_store_using_subcommand add" -l allow-empty -d 'Store a pipe\'s input even if it is empty or blank, as after a command that failed'
complete -c ctx-store -n "__fish_ctx_store_using_subcommand add" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c ctx-store -n "__fish_ctx_store_using_subcommand get" -l store -d 'The store: a database file, or unix:PATH for a server [default: $CTX_STORE, or $XDG_DATA_HOME/ctxpipe/store.db]' -r -F
complete -c ctx-store -n "__fish_ctx_store_using_subcommand get" -l max-bytes -d 'Refuse input that must be held whole beyond this size (takes k, M, G)' -r
complete -c ctx-store -n "__fish_ctx_store_using_subcommand get" -s o -l output -d 'Write to FILE: atomically, and leaving it untouched if the bytes are the same' -r -F
complete -c ctx-store -n "__fish_ctx_store_using_subcommand get" -l no-config -d 'Read no settings from .ctx/config.toml or $XDG_CONFIG_HOME/ctxpipe/config.toml'
complete -c ctx-store -n "__fish_ctx_store_using_subcommand get" -l expand -d 'Append what each refers to: depth first, once each, after a blank line'
complete -c ctx-store -n "__fish_ctx_store_using_subcommand get" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c ctx-store -n "__fish_ctx_store_using_subcommand list" -l store -d 'The store: a database file, or unix:PATH for a server [default: $CTX_STORE, or $XDG_DATA_HOME/ctxpipe/store.db]' -r -F
complete -c ctx-store -n "__fish_ctx_store_using_subcommand list" -l max-bytes -d 'Refuse input that must be held whole beyond this size (takes k, M, G)' -r
complete -c ctx-store -n "__fish_ctx_store_using_subcommand list" -s o -l output -d 'Write to FILE: atomically, and leaving it untouched if the bytes are the same' -r -F
complete -c ctx-store -n "__fish_ctx_store_using_subcommand list" -l tag -d 'Only those with this tag' -r
complete -c ctx-store -n "__fish_ctx_store_using_subcommand list" -l remote -d 'Work on this remote: s3://BUCKET/PREFIX, or a directory' -r -f -a "(__fish_complete_directories)"
complete -c ctx-store -n "__fish_ctx_store_using_subcommand list" -l timeout -d 'Give up when the remote is silent for this long [default: 20s; 5s for run]' -r
complete -c ctx-store -n "__fish_ctx_store_using_subcommand list" -l no-config -d 'Read no settings from .ctx/config.toml or $XDG_CONFIG_HOME/ctxpipe/config.toml'
complete -c ctx-store -n "__fish_ctx_store_using_subcommand list" -l expand -d 'And what they refer to, in the order of get --expand'
complete -c ctx-store -n "__fish_ctx_store_using_subcommand list" -l json -d 'Print a JSON array, with hashes and references too'
complete -c ctx-store -n "__fish_ctx_store_using_subcommand list" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c ctx-store -n "__fish_ctx_store_using_subcommand stats" -l store -d 'The store: a database file, or unix:PATH for a server [default: $CTX_STORE, or $XDG_DATA_HOME/ctxpipe/store.db]' -r -F
complete -c ctx-store -n "__fish_ctx_store_using_subcommand stats" -l max-bytes -d 'Refuse input that must be held whole beyond this size (takes k, M, G)' -r
complete -c ctx-store -n "__fish_ctx_store_using_subcommand stats" -s o -l output -d 'Write to FILE: atomically, and leaving it untouched if the bytes are the same' -r -F
complete -c ctx-store -n "__fish_ctx_store_using_subcommand stats" -l no-config -d 'Read no settings from .ctx/config.toml or $XDG_CONFIG_HOME/ctxpipe/config.toml'
complete -c ctx-store -n "__fish_ctx_store_using_subcommand stats" -l json -d 'Print a JSON object'
complete -c ctx-store -n "__fish_ctx_store_using_subcommand stats" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c ctx-store -n "__fish_ctx_store_using_subcommand pin" -l store -d 'The store: a database file, or unix:PATH for a server [default: $CTX_STORE, or $XDG_DATA_HOME/ctxpipe/store.db]' -r -F
complete -c ctx-store -n "__fish_ctx_store_using_subcommand pin" -l max-bytes -d 'Refuse input that must be held whole beyond this size (takes k, M, G)' -r
complete -c ctx-store -n "__fish_ctx_store_using_subcommand pin" -s o -l output -d 'Write to FILE: atomically, and leaving it untouched if the bytes are the same' -r -F
complete -c ctx-store -n "__fish_ctx_store_using_subcommand pin" -l no-config -d 'Read no settings from .ctx/config.toml or $XDG_CONFIG_HOME/ctxpipe/config.toml'
complete -c ctx-store -n "__fish_ctx_store_using_subcommand pin" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c ctx-store -n "__fish_ctx_store_using_subcommand unpin" -l store -d 'The store: a database file, or unix:PATH for a server [default: $CTX_STORE, or $XDG_DATA_HOME/ctxpipe/store.db]' -r -F
complete -c ctx-store -n "__fish_ctx_store_using_subcommand unpin" -l max-bytes -d 'Refuse input that must be held whole beyond this size (takes k, M, G)' -r
complete -c ctx-store -n "__fish_ctx_store_using_subcommand unpin" -s o -l output -d 'Write to FILE: atomically, and leaving it untouched if the bytes are the same' -r -F
complete -c ctx-store -n "__fish_ctx_store_using_subcommand unpin" -l remote -d 'Work on this remote: s3://BUCKET/PREFIX, or a directory' -r -f -a "(__fish_complete_directories)"
complete -c ctx-store -n "__fish_ctx_store_using_subcommand unpin" -l timeout -d 'Give up when the remote is silent for this long [default: 20s; 5s for run]' -r
complete -c ctx-store -n "__fish_ctx_store_using_subcommand unpin" -l no-config -d 'Read no settings from .ctx/config.toml or $XDG_CONFIG_HOME/ctxpipe/config.toml'
complete -c ctx-store -n "__fish_ctx_store_using_subcommand unpin" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c ctx-store -n "__fish_ctx_store_using_subcommand rm" -l store -d 'The store: a database file, or unix:PATH for a server [default: $CTX_STORE, or $XDG_DATA_HOME/ctxpipe/store.db]' -r -F
complete -c ctx-store -n "__fish_ctx_store_using_subcommand rm" -l max-bytes -d 'Refuse input that must be held whole beyond this size (takes k, M, G)' -r
complete -c ctx-store -n "__fish_ctx_store_using_subcommand rm" -s o -l output -d 'Write to FILE: atomically, and leaving it untouched if the bytes are the same' -r -F
complete -c ctx-store -n "__fish_ctx_store_using_subcommand rm" -l no-config -d 'Read no settings from .ctx/config.toml or $XDG_CONFIG_HOME/ctxpipe/config.toml'
complete -c ctx-store -n "__fish_ctx_store_using_subcommand rm" -s f -l force -d 'Remove their pins and the references to them too, and pass over those that are not there'
complete -c ctx-store -n "__fish_ctx_store_using_subcommand rm" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c ctx-store -n "__fish_ctx_store_using_subcommand gc" -l store -d 'The store: a database file, or unix:PATH for a server [default: $CTX_STORE, or $XDG_DATA_HOME/ctxpipe/store.db]' -r -F
complete -c ctx-store -n "__fish_ctx_store_using_subcommand gc" -l max-bytes -d 'Refuse input that must be held whole beyond this size (takes k, M, G)' -r
complete -c ctx-store -n "__fish_ctx_store_using_subcommand gc" -s o -l output -d 'Write to FILE: atomically, and leaving it untouched if the bytes are the same' -r -F
complete -c ctx-store -n "__fish_ctx_store_using_subcommand gc" -l max-size -d 'Then drop the least recently used, until the store is no larger (takes k, M, G)' -r
complete -c ctx-store -n "__fish_ctx_store_using_subcommand gc" -l remote -d 'Work on this remote: s3://BUCKET/PREFIX, or a directory' -r -f -a "(__fish_complete_directories)"
complete -c ctx-store -n "__fish_ctx_store_using_subcommand gc" -l timeout -d 'Give up when the remote is silent for this long [default: 20s; 5s for run]' -r
complete -c ctx-store -n "__fish_ctx_store_using_subcommand gc" -l grace -d 'Spare what an unfinished push has sent to the remote within this time [default: 1h; 0 on a full disk]' -r
complete -c ctx-store -n "__fish_ctx_store_using_subcommand gc" -l no-config -d 'Read no settings from .ctx/config.toml or $XDG_CONFIG_HOME/ctxpipe/config.toml'
complete -c ctx-store -n "__fish_ctx_store_using_subcommand gc" -l unpinned -d 'Drop all that no pin reaches'
complete -c ctx-store -n "__fish_ctx_store_using_subcommand gc" -s n -l dry-run -d 'Print what would be dropped, and drop nothing'
complete -c ctx-store -n "__fish_ctx_store_using_subcommand gc" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c ctx-store -n "__fish_ctx_store_using_subcommand verify" -l store -d 'The store: a database file, or unix:PATH for a server [default: $CTX_STORE, or $XDG_DATA_HOME/ctxpipe/store.db]' -r -F
complete -c ctx-store -n "__fish_ctx_store_using_subcommand verify" -l max-bytes -d 'Refuse input that must be held whole beyond this size (takes k, M, G)' -r
complete -c ctx-store -n "__fish_ctx_store_using_subcommand verify" -s o -l output -d 'Write to FILE: atomically, and leaving it untouched if the bytes are the same' -r -F
complete -c ctx-store -n "__fish_ctx_store_using_subcommand verify" -l no-config -d 'Read no settings from .ctx/config.toml or $XDG_CONFIG_HOME/ctxpipe/config.toml'
complete -c ctx-store -n "__fish_ctx_store_using_subcommand verify" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c ctx-store -n "__fish_ctx_store_using_subcommand export" -l store -d 'The store: a database file, or unix:PATH for a server [default: $CTX_STORE, or $XDG_DATA_HOME/ctxpipe/store.db]' -r -F
complete -c ctx-store -n "__fish_ctx_store_using_subcommand export" -l max-bytes -d 'Refuse input that must be held whole beyond this size (takes k, M, G)' -r
complete -c ctx-store -n "__fish_ctx_store_using_subcommand export" -s o -l output -d 'Write to FILE: atomically, and leaving it untouched if the bytes are the same' -r -F
complete -c ctx-store -n "__fish_ctx_store_using_subcommand export" -l no-config -d 'Read no settings from .ctx/config.toml or $XDG_CONFIG_HOME/ctxpipe/config.toml'
complete -c ctx-store -n "__fish_ctx_store_using_subcommand export" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c ctx-store -n "__fish_ctx_store_using_subcommand import" -l store -d 'The store: a database file, or unix:PATH for a server [default: $CTX_STORE, or $XDG_DATA_HOME/ctxpipe/store.db]' -r -F
complete -c ctx-store -n "__fish_ctx_store_using_subcommand import" -l max-bytes -d 'Refuse input that must be held whole beyond this size (takes k, M, G)' -r
complete -c ctx-store -n "__fish_ctx_store_using_subcommand import" -s o -l output -d 'Write to FILE: atomically, and leaving it untouched if the bytes are the same' -r -F
complete -c ctx-store -n "__fish_ctx_store_using_subcommand import" -l no-config -d 'Read no settings from .ctx/config.toml or $XDG_CONFIG_HOME/ctxpipe/config.toml'
complete -c ctx-store -n "__fish_ctx_store_using_subcommand import" -l move-pins -d 'Move a pin that names another entry here; otherwise it stays, with a warning'
complete -c ctx-store -n "__fish_ctx_store_using_subcommand import" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c ctx-store -n "__fish_ctx_store_using_subcommand push" -l store -d 'The store: a database file, or unix:PATH for a server [default: $CTX_STORE, or $XDG_DATA_HOME/ctxpipe/store.db]' -r -F
complete -c ctx-store -n "__fish_ctx_store_using_subcommand push" -l max-bytes -d 'Refuse input that must be held whole beyond this size (takes k, M, G)' -r
complete -c ctx-store -n "__fish_ctx_store_using_subcommand push" -s o -l output -d 'Write to FILE: atomically, and leaving it untouched if the bytes are the same' -r -F
complete -c ctx-store -n "__fish_ctx_store_using_subcommand push" -l timeout -d 'Give up when the remote is silent for this long [default: 20s]' -r
complete -c ctx-store -n "__fish_ctx_store_using_subcommand push" -l no-config -d 'Read no settings from .ctx/config.toml or $XDG_CONFIG_HOME/ctxpipe/config.toml'
complete -c ctx-store -n "__fish_ctx_store_using_subcommand push" -l all -d 'Send every pin of the store'
complete -c ctx-store -n "__fish_ctx_store_using_subcommand push" -l no-secret-check -d 'Send entries even if they have a vendor\'s token or a private key'
complete -c ctx-store -n "__fish_ctx_store_using_subcommand push" -s f -l force -d 'Move the remote\'s pins even if someone else has moved them'
complete -c ctx-store -n "__fish_ctx_store_using_subcommand push" -l repair -d 'Send all of the content again, to mend damage on the remote'
complete -c ctx-store -n "__fish_ctx_store_using_subcommand push" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c ctx-store -n "__fish_ctx_store_using_subcommand pull" -l store -d 'The store: a database file, or unix:PATH for a server [default: $CTX_STORE, or $XDG_DATA_HOME/ctxpipe/store.db]' -r -F
complete -c ctx-store -n "__fish_ctx_store_using_subcommand pull" -l max-bytes -d 'Refuse input that must be held whole beyond this size (takes k, M, G)' -r
complete -c ctx-store -n "__fish_ctx_store_using_subcommand pull" -s o -l output -d 'Write to FILE: atomically, and leaving it untouched if the bytes are the same' -r -F
complete -c ctx-store -n "__fish_ctx_store_using_subcommand pull" -l timeout -d 'Give up when the remote is silent for this long [default: 20s]' -r
complete -c ctx-store -n "__fish_ctx_store_using_subcommand pull" -l no-config -d 'Read no settings from .ctx/config.toml or $XDG_CONFIG_HOME/ctxpipe/config.toml'
complete -c ctx-store -n "__fish_ctx_store_using_subcommand pull" -s f -l force -d 'Move the pins here even if you have moved them and not pushed that'
complete -c ctx-store -n "__fish_ctx_store_using_subcommand pull" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c ctx-store -n "__fish_ctx_store_using_subcommand run" -l store -d 'The store: a database file, or unix:PATH for a server [default: $CTX_STORE, or $XDG_DATA_HOME/ctxpipe/store.db]' -r -F
complete -c ctx-store -n "__fish_ctx_store_using_subcommand run" -l max-bytes -d 'Refuse input that must be held whole beyond this size (takes k, M, G)' -r
complete -c ctx-store -n "__fish_ctx_store_using_subcommand run" -s o -l output -d 'Write to FILE: atomically, and leaving it untouched if the bytes are the same' -r -F
complete -c ctx-store -n "__fish_ctx_store_using_subcommand run" -l ttl -d 'Keep a new result this long, and replay none that is older' -r
complete -c ctx-store -n "__fish_ctx_store_using_subcommand run" -l key -d 'Make this file, directory, ctx:PIN or env:NAME part of the key too; may be repeated' -r -F
complete -c ctx-store -n "__fish_ctx_store_using_subcommand run" -l remote -d 'Work on this remote: s3://BUCKET/PREFIX, or a directory' -r -f -a "(__fish_complete_directories)"
complete -c ctx-store -n "__fish_ctx_store_using_subcommand run" -l timeout -d 'Give up when the remote is silent for this long [default: 20s; 5s for run]' -r
complete -c ctx-store -n "__fish_ctx_store_using_subcommand run" -l project -d 'Share results under this name [default: the address of git\'s origin, else the first commit, else the directory]' -r
complete -c ctx-store -n "__fish_ctx_store_using_subcommand run" -l no-config -d 'Read no settings from .ctx/config.toml or $XDG_CONFIG_HOME/ctxpipe/config.toml'
complete -c ctx-store -n "__fish_ctx_store_using_subcommand run" -l stdin -d 'Read stdin even if it is a terminal; a pipe or a file is always read'
complete -c ctx-store -n "__fish_ctx_store_using_subcommand run" -l no-secret-check -d 'Share a result even if it has a vendor\'s token or a private key'
complete -c ctx-store -n "__fish_ctx_store_using_subcommand run" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c ctx-store -n "__fish_ctx_store_using_subcommand serve" -l store -d 'The store: a database file, or unix:PATH for a server [default: $CTX_STORE, or $XDG_DATA_HOME/ctxpipe/store.db]' -r -F
complete -c ctx-store -n "__fish_ctx_store_using_subcommand serve" -l max-bytes -d 'Refuse input that must be held whole beyond this size (takes k, M, G)' -r
complete -c ctx-store -n "__fish_ctx_store_using_subcommand serve" -s o -l output -d 'Write to FILE: atomically, and leaving it untouched if the bytes are the same' -r -F
complete -c ctx-store -n "__fish_ctx_store_using_subcommand serve" -l socket -d 'Where to listen [default: $XDG_RUNTIME_DIR/ctxpipe/store.sock]' -r -F
complete -c ctx-store -n "__fish_ctx_store_using_subcommand serve" -l no-config -d 'Read no settings from .ctx/config.toml or $XDG_CONFIG_HOME/ctxpipe/config.toml'
complete -c ctx-store -n "__fish_ctx_store_using_subcommand serve" -l memory -d 'Serve a new store that never touches the disk'
complete -c ctx-store -n "__fish_ctx_store_using_subcommand serve" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c ctx-store -n "__fish_ctx_store_using_subcommand mount" -l store -d 'The store: a database file, or unix:PATH for a server [default: $CTX_STORE, or $XDG_DATA_HOME/ctxpipe/store.db]' -r -F
complete -c ctx-store -n "__fish_ctx_store_using_subcommand mount" -l max-bytes -d 'Refuse input that must be held whole beyond this size (takes k, M, G)' -r
complete -c ctx-store -n "__fish_ctx_store_using_subcommand mount" -s o -l output -d 'Write to FILE: atomically, and leaving it untouched if the bytes are the same' -r -F
complete -c ctx-store -n "__fish_ctx_store_using_subcommand mount" -l no-config -d 'Read no settings from .ctx/config.toml or $XDG_CONFIG_HOME/ctxpipe/config.toml'
complete -c ctx-store -n "__fish_ctx_store_using_subcommand mount" -s h -l help -d 'Print help (see more with \'--help\')'
