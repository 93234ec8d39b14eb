//! The flags of `ctx-pack` by task. `-h` shows those that most people need, and `--help` them all.

use clap::Command;

/// Each heading, the flags of `-h`, and the others.
const TASKS: [(&str, &str, &str); 7] = [
    ("Ask a question", "ask reply budget symbol", "ask_file query query_file seen encoding"),
    ("Add a failure or a change", "run changed", "exec diff"),
    (
        "Choose the files",
        "include exclude",
        "hidden no_ignore follow git files_from null keep_going input_encoding secrets \
         no_secret_check max_bytes",
    ),
    (
        "Write the pack",
        "output format line_numbers stats",
        "tree tree_only dedup split into depfile quiet",
    ),
    (
        "Spend fewer tokens",
        "",
        "order rank require outline max_file_tokens shrink toon cheapest strip_key",
    ),
    ("Take other sources", "", "env default expand store allow_empty"),
    ("Read a pack", "", "list extract"),
];

pub fn by_task(mut command: Command) -> Command {
    let mut place = 0;
    for (heading, common, others) in TASKS {
        for (ids, is_rare) in [(common, false), (others, true)] {
            for id in ids.split_whitespace() {
                place += 1;
                command = command.mut_arg(id, |flag| {
                    flag.help_heading(heading).display_order(place).hide_short_help(is_rare)
                });
            }
        }
    }
    command
}
