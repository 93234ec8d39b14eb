//! The program behind `env`, `timeout`, `npx` and the like, which pass on stdin and descriptors.

use crate::template::{Piece, Word, literal, program_name};

struct Launcher {
    name: &'static str,
    /// The options that take the next word. Any other is a switch, or has its value attached.
    valued: &'static str,
    /// How many operands of its own come before the program.
    operands: usize,
    takes_package: bool,
}

const fn plain(name: &'static str, valued: &'static str) -> Launcher {
    Launcher { name, valued, operands: 0, takes_package: false }
}

const fn runner(name: &'static str, valued: &'static str) -> Launcher {
    Launcher { takes_package: true, ..plain(name, valued) }
}

const LAUNCHERS: &[Launcher] = &[
    plain("env", "-u --unset -C --chdir -a --argv0 -S --split-string"),
    plain("ionice", "-c --class -n --classdata"),
    plain("nice", "-n --adjustment"),
    plain("nohup", ""),
    plain("stdbuf", "-i -o -e --input --output --error"),
    plain("time", "-f --format -o --output"),
    Launcher { operands: 1, ..plain("timeout", "-k --kill-after -s --signal") },
    runner("bunx", "-p --package"),
    runner("npx", "-p --package -c --call -w --workspace --cache --loglevel --prefix --registry"),
    runner(
        "uvx",
        "--from -w --with --with-editable --with-requirements -p --python -c --constraints \
         --overrides -i --index --index-url --default-index --extra-index-url -f --find-links \
         --cache-dir --config-file --directory --env-file --exclude-newer --prerelease --project",
    ),
];

/// Packages that are not called as their program is.
const PACKAGES: &[(&str, &str)] = &[
    ("aider-chat", "aider"),
    ("claude-code", "claude"),
    ("gemini-cli", "gemini"),
    ("opencode-ai", "opencode"),
    ("pi-coding-agent", "pi"),
    ("qwen-code", "qwen"),
    ("shell-gpt", "sgpt"),
];

/// A word that names a program.
struct Step {
    index: usize,
    is_package: bool,
}

/// The command's own name, and then what each launcher starts.
fn steps(words: &[Word]) -> impl Iterator<Item = Step> {
    let first = (!words.is_empty()).then_some(Step { index: 0, is_package: false });
    std::iter::successors(first, |step| {
        let name = program_name(&words[step.index]);
        let launcher = LAUNCHERS.iter().find(|known| known.name.as_bytes() == name)?;
        let (mut index, mut operands) = (step.index + 1, launcher.operands);
        loop {
            let word = start(words.get(index)?);
            if word.starts_with(b"-") {
                index += usize::from(launcher.valued.split(' ').any(|it| it.as_bytes() == word));
            } else if operands > 0 {
                operands -= 1;
            } else if launcher.name != "env" || !word.contains(&b'=') {
                return Some(Step { index, is_package: launcher.takes_package });
            }
            index += 1;
        }
    })
}

fn start(word: &[Piece]) -> &[u8] {
    word.get(..1).and_then(literal).unwrap_or_default()
}

/// The index of the program that runs in the end.
pub fn program(words: &[Word]) -> usize {
    steps(words).last().map_or(0, |step| step.index)
}

/// The names of the launchers and of the program, from the outside in.
pub fn names(words: &[Word]) -> impl Iterator<Item = &[u8]> {
    steps(words).map(|step| {
        let name = program_name(&words[step.index]);
        if step.is_package { program_of(name) } else { name }
    })
}

/// The program of a package or an image, such as `claude-code@latest` or `aider-chat==0.86`.
pub fn program_of(package: &[u8]) -> &[u8] {
    let name = package.split(|byte| b"@:=<>~[".contains(byte)).next().unwrap_or_default();
    let known = PACKAGES.iter().find(|(package, _)| package.as_bytes() == name);
    known.map_or(name, |(_, program)| program.as_bytes())
}

/// Whether the program at `index` is sure to get the value that we give `variable`.
pub fn passes_variable(words: &[Word], index: usize, variable: &str) -> bool {
    let names_it = |word: &Word| memchr::memmem::find(start(word), variable.as_bytes()).is_some();
    // As `env -i` does.
    let may_clear = |step: Step| {
        program_name(&words[step.index]) == b"env"
            && words.get(step.index + 1).is_some_and(|next| start(next).starts_with(b"-"))
    };
    program(words) == index && !words[..index].iter().any(names_it) && !steps(words).any(may_clear)
}
