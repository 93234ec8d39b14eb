complete -c ctx-shrink -l budget -d 'Write at most N tokens (takes k and M, as in 8k)' -r
complete -c ctx-shrink -l kind -d 'What the input is [default: by its name, else by the start of its content]' -r -f -a "log\t''
json\t''
jsonl\t''
csv\t''
notebook\t''
html\t''
diff\t''
code\t''
text\t''"
complete -c ctx-shrink -l query -d 'Keep first the parts that hold the words of this question' -r
complete -c ctx-shrink -l encoding -d 'How tokens are counted: a name, or the path of a tokenizer.json [default: $CTX_ENCODING, or else o200k]' -r -f -a "o200k\t'GPT-4o and later'
cl100k\t'GPT-4 and GPT-3.5'
claude\t'Claude from 4.7 on, estimated'
claude-3\t'Claude 3 to 4.6, estimated'
estimate\t'Bytes divided by 4, rounded up'"
complete -c ctx-shrink -l input-encoding -d 'Decode input that is not UTF-8 from this encoding, such as gbk, shift_jis or latin1' -r
complete -c ctx-shrink -l secrets -d 'What to do with input that holds a secret' -r -f -a "redact\t'Replace each secret with [REDACTED: kind]'
skip\t'Leave the source out'
fail\t'Write nothing, and exit with 1'"
complete -c ctx-shrink -s o -l output -d 'Write to FILE: atomically, and leaving it untouched if the bytes are the same' -r -F
complete -c ctx-shrink -l generate -d 'Print the man page, the page ctxpipe(7), or a shell\'s completions' -r -f -a "man\t''
overview\t''
complete-bash\t''
complete-zsh\t''
complete-fish\t''"
complete -c ctx-shrink -l no-secret-check -d 'Leave secrets as they are'
complete -c ctx-shrink -l no-ignore -d 'Read the file even if .ctxignore matches it'
complete -c ctx-shrink -l stats -d 'Print on stderr the kind, and the bytes and tokens of the input and the output'
complete -c ctx-shrink -l no-config -d 'Read no settings from .ctx/config.toml or $XDG_CONFIG_HOME/ctxpipe/config.toml'
complete -c ctx-shrink -s h -l help -d 'Print help (see more with \'--help\')'
complete -c ctx-shrink -s V -l version -d 'Print version'
