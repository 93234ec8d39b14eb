//! Which arguments of a command line a shell will read as code.

use crate::template::{Piece, Word, literal, program_name, start};
use crate::wrapper::{self, is_among};

const SHELLS: &str = "sh ash bash csh dash elvish fish hush ksh ksh93 mksh nu \
    oksh posh pwsh rbash tcsh xonsh yash zsh";
/// They hand the value of `-c` to a shell.
const COMMAND_TAKERS: &str = "su runuser flock script";
/// They join the arguments behind a host's name into a command line for a shell there.
const REMOTE_SHELLS: &str = "ssh autossh dbclient rsh slogin";
/// They join all their arguments into a shell's command line.
const JOINERS: &str = "watch parallel pdsh";
/// Behind these, even an agent's arguments are a command, as in `codex sandbox linux sh -c`.
const COMMAND_STARTS: &str = "-- sandbox";

/// For each word, whether it is code. In doubt it is: any unknown program may be a wrapper.
/// `profile` names a program that is known to take text.
pub fn code_words(words: &[Word], profile: Option<&str>) -> Vec<bool> {
    let mut is_code = vec![false; words.len()];
    let mut is_text = false;
    for index in 0..words.len() {
        if is_text {
            is_text = !is_among(literal(&words[index]).unwrap_or_default(), COMMAND_STARTS);
            continue;
        }
        let (arguments, marks) = (&words[index + 1..], &mut is_code[index + 1..]);
        let (name, is_entry_point) = program_at(words, index);
        if is_among(name, REMOTE_SHELLS) {
            // With no host, `tool ssh {}` only mentions it.
            let has_no_host = matches!(arguments, [only] if matches!(only[..], [Piece::Text(_)]));
            if index == 0 || wrapper::is_wrapper(&words[0]) || !has_no_host {
                marks.fill(true);
            }
        } else if is_among(name, JOINERS) {
            marks.fill(true);
        } else if is_among(name, COMMAND_TAKERS) || is_entry_point && is_among(name, SHELLS) {
            mark_command_values(arguments, marks);
        } else if is_among(name, SHELLS) {
            if let Some(script) = script_of_shell(arguments) {
                marks[script] = true;
            }
        } else {
            is_text = wrapper::takes_text(words, index, profile);
        }
    }
    is_code
}

/// The program that a word may name, and whether it is a container's entry point, whose own
/// arguments come only behind the image.
fn program_at(words: &[Word], index: usize) -> (&[u8], bool) {
    let (word, name) = (literal(&words[index]).unwrap_or_default(), program_name(&words[index]));
    if word.starts_with(b"--entrypoint=") {
        return (name.strip_prefix(b"--entrypoint=").unwrap_or(name), true);
    }
    // `GIT_SSH=/usr/bin/ssh` and `-v /etc/ssh:/etc/ssh` start nothing.
    let is_setting = index > 0 && word.iter().any(|byte| b"=:".contains(byte));
    let before = words[..index].last().and_then(|before| literal(before));
    (if is_setting { b"" } else { name }, before == Some(b"--entrypoint"))
}

/// Whether `word` is `-c`, a cluster with `c` in it, or `--command`.
fn is_command_option(word: &[u8]) -> bool {
    match word {
        [b'-', b'-', long @ ..] => {
            long.starts_with(b"command") || long.starts_with(b"session-command")
        }
        [b'-', cluster @ ..] => cluster.contains(&b'c'),
        _ => false,
    }
}

fn mark_command_values(arguments: &[Word], marks: &mut [bool]) {
    for index in (0..arguments.len()).filter(|&index| is_command_option(start(&arguments[index]))) {
        // The value is attached, or is the next word.
        let value = if arguments[index].len() > 1 { index } else { index + 1 };
        if let Some(mark) = marks.get_mut(value) {
            *mark = true;
        }
    }
}

/// With `-c`, a shell's script is its first operand. Later operands are only `$0`, `$1` and so on.
fn script_of_shell(arguments: &[Word]) -> Option<usize> {
    let mut has_script = false;
    let mut index = 0;
    loop {
        let word = arguments.get(index)?;
        let option = start(word);
        if !matches!(option, [b'-' | b'+', ..]) {
            return has_script.then_some(index);
        }
        has_script |= is_command_option(option);
        if word.len() > 1 {
            return has_script.then_some(index); // fish takes `--command=…`
        }
        let takes_value = match option {
            [b'-', b'-', long @ ..] => matches!(long, b"rcfile" | b"init-file"),
            _ => option.iter().any(|letter| matches!(letter, b'o' | b'O')),
        };
        index += 1 + usize::from(takes_value);
    }
}
