//! Finding the program behind wrappers such as `timeout 60` and `docker run IMAGE`.

use bstr::ByteSlice;

use crate::launcher;
use crate::template::{Piece, Word, literal, program_name, script_parts};

/// Programs that take their arguments as text. Those with a profile are known as well.
const AGENTS: &[&str] = &[
    "aichat",
    "aider",
    "claude",
    "codex",
    "copilot",
    "crush",
    "gemini",
    "llama-cli",
    "llm",
    "ollama",
    "opencode",
    "pi",
    "qwen",
    "sgpt",
];
/// They start nothing, whatever their arguments say.
const PLAIN_TOOLS: &[&str] = &["cat", "echo", "grep", "printf", "rg"];
/// They start the first program named, and take no other name before it.
const LAUNCHERS: &[&str] = &[
    "bunx",
    "doas",
    "env",
    "ionice",
    "nice",
    "nohup",
    "npx",
    "proxychains",
    "proxychains4",
    "setsid",
    "stdbuf",
    "sudo",
    "time",
    "timeout",
    "torsocks",
    "uvx",
];
/// They start a program too, perhaps behind the name of a machine, user or file.
const OTHER_WRAPPERS: &[&str] = &[
    "busybox", "chroot", "chrt", "docker", "flock", "gcloud", "kubectl", "minikube", "nsenter",
    "podman", "setpriv", "sshpass", "strace", "taskset", "tsh", "unshare", "vagrant", "xargs",
];
/// They run a package, a script or a command line that may start an agent.
const RUNNERS: &[&str] = &[
    "bash", "dash", "node", "npm", "pipx", "pnpm", "poetry", "sh", "ssh", "su", "uv", "yarn", "zsh",
];
const CONTAINER_TOOLS: &[&str] = &["docker", "nerdctl", "podman"];
/// Wrappers' options that take no value. Any other may take the next word.
const SWITCHES: &[&str] = &[
    "--",
    "-E",
    "-i",
    "-it",
    "-q",
    "-ti",
    "-y",
    "--init",
    "--interactive",
    "--privileged",
    "--read-only",
    "--rm",
    "--tty",
    "--yes",
];

pub fn is_among(name: &[u8], names: &[&str]) -> bool {
    names.iter().any(|known| known.as_bytes() == name)
}

pub fn is_wrapper(word: &Word) -> bool {
    [LAUNCHERS, OTHER_WRAPPERS].iter().any(|names| is_among(program_name(word), names))
}

/// The index of the program called `name`. The words before it are its wrappers'.
pub fn program_index(words: &[Word], name: &str) -> usize {
    let named = || (0..words.len()).filter(|&index| is_called(&words[index], name));
    let launched = launcher::program(words);
    (named().find(|&index| index == launched))
        .or_else(|| named().find(|&index| !may_be_a_value(words, index)))
        .or_else(|| named().next_back())
        .or_else(|| image_index(words))
        .unwrap_or(0)
}

/// The word that seems to start one of `names` behind a wrapper, in a script or as a module.
pub fn suspect(words: &[Word], names: &[&str]) -> Option<(usize, String)> {
    let outermost = launcher::program(words);
    let program = program_name(words.get(outermost)?);
    if !is_wrapper(&words[outermost])
        && !is_among(program, RUNNERS)
        && !program.starts_with(b"python")
    {
        return None;
    }
    let named = |index: usize| {
        let parts = script_parts(&words[index]);
        parts.map(|part| vec![Piece::Literal(part.into())]).find_map(|part| {
            Some((index, names.iter().find(|name| is_called(&part, name))?.to_string()))
        })
    };
    let is_command = |&index: &usize| {
        !may_be_a_value(words, index) || matches!(literal(&words[index - 1]), Some(b"-m" | b"-c"))
    };
    let all = outermost + 1..words.len();
    all.clone().filter(is_command).find_map(named).or_else(|| all.rev().find_map(named))
}

/// Whether the words behind this one are the arguments of a program that takes them as text.
/// An agent's name can also be a user's or a container's, as in `docker exec claude ssh host`.
pub fn takes_text(words: &[Word], index: usize, profile: Option<&str>) -> bool {
    let word = &words[index];
    let is_agent = AGENTS.iter().copied().chain(profile).any(|name| is_called(word, name));
    if index == 0 {
        return !is_wrapper(word) && (is_agent || is_among(program_name(word), PLAIN_TOOLS));
    }
    let is_launching = |word: &Word| {
        let typed = literal(word).unwrap_or_default();
        is_among(program_name(word), LAUNCHERS)
            || typed.contains(&b'=')
            || matches!(typed, [b'-' | b'0'..=b'9', ..])
    };
    is_agent
        && !is_wrapper(word)
        && !may_be_a_value(words, index)
        && (words[..index].iter().all(is_launching) || words.get(index + 1).is_some_and(is_option))
}

/// Also as a package or an image, such as `@anthropic-ai/claude-code@latest`.
fn is_called(word: &Word, name: &str) -> bool {
    let is_setting =
        literal(word).is_some_and(|word| word.contains(&b'=') && !word.contains_str("=="));
    let rest = program_name(word).strip_prefix(name.as_bytes()).filter(|_| !is_setting);
    let ending = rest.and_then(|rest| rest.split(|byte| b"@:".contains(byte)).next());
    let is_package = !is_setting && launcher::program_of(program_name(word)) == name.as_bytes();
    is_package || matches!(ending, Some(b"" | b"-code" | b"-cli"))
}

fn is_option(word: &Word) -> bool {
    matches!(literal(word), Some([b'-', _, ..]))
}

fn may_be_a_value(words: &[Word], index: usize) -> bool {
    words[..index].last().is_some_and(|before| {
        let typed = literal(before).unwrap_or_default();
        is_option(before) && !typed.contains(&b'=') && !is_among(typed, SWITCHES)
    })
}

/// In `docker run OPTIONS IMAGE ARGUMENTS`, the image stands for the program.
fn image_index(words: &[Word]) -> Option<usize> {
    let tool = words.iter().position(|word| is_among(program_name(word), CONTAINER_TOOLS))?;
    let verb =
        (tool..words.len()).find(|&at| matches!(literal(&words[at]), Some(b"run" | b"exec")))?;
    // Here, unlike elsewhere, these two take no value.
    let follows_switch = |at: usize| matches!(literal(&words[at - 1]), Some(b"-t" | b"-d"));
    (verb + 1..words.len())
        .find(|&at| !is_option(&words[at]) && (follows_switch(at) || !may_be_a_value(words, at)))
        .filter(|&at| literal(&words[at]).is_some())
}
