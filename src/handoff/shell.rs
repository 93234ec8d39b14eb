//! Which arguments of a command line a shell will read as code.

use super::template::{Piece, Word, program_name};

const SHELLS: &[&str] =
    &["sh", "ash", "bash", "csh", "dash", "fish", "ksh", "mksh", "rbash", "tcsh", "yash", "zsh"];
/// They hand the value of `-c` to a shell.
const COMMAND_TAKERS: &[&str] = &["su", "runuser", "flock", "script"];
/// They join all their arguments into a shell's command line.
const JOINERS: &[&str] = &["ssh", "autossh", "watch", "parallel"];
/// They start the program named among their arguments.
const WRAPPERS: &[&str] = &[
    "busybox", "chroot", "chrt", "doas", "docker", "env", "flock", "gcloud", "ionice", "kubectl",
    "nice", "nohup", "nsenter", "podman", "setpriv", "setsid", "sshpass", "stdbuf", "strace",
    "sudo", "taskset", "time", "timeout", "tsh", "unshare", "vagrant", "xargs",
];

/// For each word, whether it is code. In doubt it is.
pub fn code_words(words: &[Word]) -> Vec<bool> {
    let is_among = |index: usize, names: &[&str]| {
        let program = program_name(&words[index]);
        names.iter().any(|name| name.as_bytes() == program)
    };
    let mut is_code = vec![false; words.len()];
    for index in 0..words.len() {
        let (arguments, marks) = (&words[index + 1..], &mut is_code[index + 1..]);
        // `ssh` alone might be any operand, while `sh -c` is unmistakable behind any wrapper.
        let is_program = index == 0 || is_among(0, WRAPPERS);
        if is_program && is_among(index, JOINERS) {
            marks.fill(true);
        } else if is_program && is_among(index, COMMAND_TAKERS) {
            mark_command_values(arguments, marks);
        } else if is_among(index, SHELLS)
            && let Some(script) = script_of_shell(arguments)
        {
            marks[script] = true;
        }
    }
    is_code
}

/// The literal start of a word.
fn start(word: &[Piece]) -> &[u8] {
    match word.first() {
        Some(Piece::Literal(bytes)) => bytes,
        _ => b"",
    }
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
