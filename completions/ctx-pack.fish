complete -c ctx-pack -l ask -d 'Choose what matters to this question, and put the question last in the pack' -r
complete -c ctx-pack -l reply -d 'Tell the model to answer in this form, which ctx-unpack reads' -r -f -a "edits\t'SEARCH/REPLACE blocks'
diff\t'A unified diff'
files\t'Whole files'"
complete -c ctx-pack -l budget -d 'Keep the whole output within N tokens (takes k and M, as in 128k), by ranking, shrinking and cutting [default: 32k with a question, otherwise none]' -r
complete -c ctx-pack -l symbol -d 'Give the definitions of NAME, such as Cart.total, and then its uses; may be repeated' -r
complete -c ctx-pack -l ask-file -d 'As --ask, with the question from FILE, or from stdin for -' -r -F
complete -c ctx-pack -l query -d 'Choose as --ask does, but do not add the question' -r
complete -c ctx-pack -l query-file -d 'As --query, with the question from FILE, or from stdin for -' -r -F
complete -c ctx-pack -l seen -d 'Leave out the lines that this earlier pack held, unless they have changed; may be repeated' -r -F
complete -c ctx-pack -l encoding -d 'How tokens are counted: a name, or the path of a tokenizer.json [default: $CTX_ENCODING, or else o200k]' -r -f -a "o200k\t'GPT-4o and later'
cl100k\t'GPT-4 and GPT-3.5'
claude\t'Claude from 4.7 on, estimated'
claude-3\t'Claude 3 to 4.6, estimated'
estimate\t'Bytes divided by 4, rounded up'"
complete -c ctx-pack -l run -d 'Take a shell command\'s stdout, stderr and exit status; it may fail' -r
complete -c ctx-pack -l changed -d 'Take what has changed since REV, or in A..B, and the code that it touches' -r
complete -c ctx-pack -l exec -d 'Take a shell command\'s output; a failure is an unreadable source' -r
complete -c ctx-pack -l diff -d 'Take a unified diff of two sources' -r -F
complete -c ctx-pack -l include -d 'Take only files that match, as a line of .gitignore would; commas separate patterns' -r
complete -c ctx-pack -l exclude -d 'Leave out what matches; commas separate patterns' -r
complete -c ctx-pack -l files-from -d 'Take the paths listed in FILE, as from git ls-files or rg -l' -r -F
complete -c ctx-pack -l input-encoding -d 'Decode the sources that are not UTF-8 from this encoding, such as gbk, shift_jis or latin1' -r
complete -c ctx-pack -l secrets -d 'What to do with a source that holds a secret' -r -f -a "redact\t'Replace each secret with [REDACTED: kind]'
skip\t'Leave the source out'
fail\t'Write nothing, and exit with 1'"
complete -c ctx-pack -l max-bytes -d 'Refuse input that must be held whole beyond this size (takes k, M, G)' -r
complete -c ctx-pack -s o -l output -d 'Write to FILE: atomically, and leaving it untouched if the bytes are the same' -r -F
complete -c ctx-pack -l format -d 'What a section looks like' -r -f -a "sections\t'<!-- SECTION: NAME -->, the content, <!-- /SECTION: NAME -->'
xml\t'<document path="NAME">, as model vendors advise'
markdown\t'A heading, and a fence longer than any inside'
plain\t'=== NAME ===; this one cannot be read back'
json\t'JSON Lines with name, sha256, bytes and text'"
complete -c ctx-pack -l stats -d 'Print each section\'s bytes and tokens on stderr' -r -f -a "table\t'A row for each section'
json\t'One line of JSON'"
complete -c ctx-pack -l split -d 'Write numbered packs of at most N tokens each, and print their paths' -r
complete -c ctx-pack -l into -d 'The directory for the parts of --split' -r -f -a "(__fish_complete_directories)"
complete -c ctx-pack -l depfile -d 'Write a dependency file for make, with -o as its target' -r -F
complete -c ctx-pack -l order -d 'How a budget is filled' -r -f -a "relevance\t'Named sources first, and then the best parts of the other files'
given\t'Each source whole if it still fits, in the order of the command line'"
complete -c ctx-pack -l require -d 'Sections whose names match go in whole, or nothing is written; may be repeated' -r
complete -c ctx-pack -l outline -d 'Give the files that match as outlines: signatures without bodies; may be repeated' -r
complete -c ctx-pack -l max-file-tokens -d 'Cut each source to at most N tokens' -r
complete -c ctx-pack -l strip-key -d 'Drop this key at every depth of JSON sources, and skip those that cannot be read; may be repeated' -r
complete -c ctx-pack -l env -d 'Take the variable PREFIX, then each PREFIX_NAME [default: CTX_CONTEXT]' -r
complete -c ctx-pack -l store -d 'The store: a database file, or unix:PATH for a server [default: $CTX_STORE, or $XDG_DATA_HOME/ctxpipe/store.db]' -r -F
complete -c ctx-pack -l extract -d 'Read a pack, and print the bytes of this section' -r
complete -c ctx-pack -l generate -d 'Print the man page, the page ctxpipe(7), or a shell\'s completions' -r -f -a "man\t''
overview\t''
complete-bash\t''
complete-zsh\t''
complete-fish\t''"
complete -c ctx-pack -l hidden -d 'Take hidden files even if git does not track them, but not .git'
complete -c ctx-pack -l no-ignore -d 'Disregard ignore files, and take installed dependencies, lock files and the like'
complete -c ctx-pack -l follow -d 'Take what symbolic links point to'
complete -c ctx-pack -l git -d 'Take only the files that git tracks: the same on every machine'
complete -c ctx-pack -s 0 -l null -d 'Lists are separated by NUL: those of --files-from, --list and --split'
complete -c ctx-pack -s k -l keep-going -d 'Mark an unreadable source as skipped, and go on'
complete -c ctx-pack -l no-secret-check -d 'Look for no secrets, and give the exact bytes'
complete -c ctx-pack -l line-numbers -d 'Put its number and | before each line of a file'
complete -c ctx-pack -l tree -d 'Put a tree of the sections first'
complete -c ctx-pack -l tree-only -d 'Write only the tree, with the tokens of each file and directory'
complete -c ctx-pack -l dedup -d 'Write a repeated content once; later sections name the first'
complete -c ctx-pack -s q -l quiet -d 'Print no warnings'
complete -c ctx-pack -l rank -d 'Order the files even with no budget: the README and central source first'
complete -c ctx-pack -l shrink -d 'Shrink logs, tables, notebooks and pages as ctx-shrink does, even if there is room'
complete -c ctx-pack -l toon -d 'Write JSON sources as TOON, under a [TOON] line'
complete -c ctx-pack -l cheapest -d 'Write JSON sources as TOON or minified JSON, whichever has fewer tokens'
complete -c ctx-pack -l default -d 'Take the first of: --env, .ctx/context here or above, $XDG_CONFIG_HOME/ctxpipe/context, the store\'s default pin'
complete -c ctx-pack -l expand -d 'After each ctx: source, take what it refers to: depth first, once each'
complete -c ctx-pack -l allow-empty -d 'Take a pipe that gives nothing as an empty source, not as a sign that its command has failed'
complete -c ctx-pack -l list -d 'Read a pack, and print the names of its sections'
complete -c ctx-pack -l no-config -d 'Read no settings from .ctx/config.toml or $XDG_CONFIG_HOME/ctxpipe/config.toml'
complete -c ctx-pack -s h -l help -d 'Print help (see more with \'--help\')'
complete -c ctx-pack -s V -l version -d 'Print version'
