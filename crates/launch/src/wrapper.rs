//! Finding the program behind wrappers such as `timeout 60`, `npx` and `docker run IMAGE`.

use base::{Error, Result};
use bstr::ByteSlice;

use crate::profile::{BUILT_IN, Catalog, Profile};
use crate::template::{Piece, Word, literal, program_name, script_parts, start};

/// A wrapper that passes on stdin and descriptors, and whose options are known.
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
                index += usize::from(is_among(word, launcher.valued));
            } else if operands > 0 {
                operands -= 1;
            } else if launcher.name != "env" || !word.contains(&b'=') {
                return Some(Step { index, is_package: launcher.takes_package });
            }
            index += 1;
        }
    })
}

/// The index of the program that runs in the end.
fn program(words: &[Word]) -> usize {
    steps(words).last().map_or(0, |step| step.index)
}

/// The names of the launchers and of the program, from the outside in.
pub fn launched(words: &[Word]) -> impl Iterator<Item = &[u8]> {
    steps(words).map(|step| {
        let name = program_name(&words[step.index]);
        if step.is_package { program_of(name) } else { name }
    })
}

/// The program of a package or an image, such as `claude-code@latest` or `aider-chat==0.86`.
fn program_of(package: &[u8]) -> &[u8] {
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

/// They start nothing, whatever their arguments say.
const PLAIN_TOOLS: &str = "cat echo grep printf rg";
/// Like `LAUNCHERS`, they start the first program named, and take no other name before it.
const STARTERS: &str = "doas proxychains proxychains4 setsid sudo torsocks";
/// They start a program too, perhaps behind the name of a machine, user or file.
const OTHER_WRAPPERS: &str = "busybox chroot chrt docker flock gcloud kubectl minikube nsenter \
    podman setpriv sshpass strace taskset tsh unshare vagrant xargs";
/// They run a package, a script or a command line that may start an agent.
const RUNNERS: &str = "bash dash node npm pipx pnpm poetry sh ssh su uv yarn zsh";
const CONTAINER_TOOLS: &str = "docker nerdctl podman";
/// Wrappers' options that take no value. Any other may take the next word.
const SWITCHES: &str =
    "-- -E -i -it -q -ti -y --init --interactive --privileged --read-only --rm --tty --yes";

/// Whether `name` is one of the words of `list`.
pub fn is_among(name: &[u8], list: &str) -> bool {
    list.split(' ').any(|known| known.as_bytes() == name)
}

fn starts_next(word: &Word) -> bool {
    let name = program_name(word);
    is_among(name, STARTERS) || LAUNCHERS.iter().any(|known| known.name.as_bytes() == name)
}

pub fn is_wrapper(word: &Word) -> bool {
    starts_next(word) || is_among(program_name(word), OTHER_WRAPPERS)
}

/// The index of the program called `name`. The words before it are its wrappers'.
pub fn program_index(words: &[Word], name: &str) -> usize {
    let named = || (0..words.len()).filter(|&index| is_called(&words[index], name));
    let launched = program(words);
    (named().find(|&index| index == launched))
        .or_else(|| named().find(|&index| !may_be_a_value(words, index)))
        .or_else(|| named().next_back())
        .or_else(|| image_index(words))
        .unwrap_or(0)
}

/// The profile called `name`, or else that of the program that `words` start.
pub fn profile_of(words: &[Word], name: Option<&str>, mut catalog: Catalog) -> Result<Profile> {
    if let Some(name) = name {
        return catalog.take(name)?.ok_or_else(|| {
            let known = catalog.names().join(", ");
            Error::at(name, "no such profile").advise(format_args!("there are {known}"))
        });
    }
    for name in launched(words) {
        if let Some(profile) = catalog.take(&String::from_utf8_lossy(name))? {
            return Ok(profile);
        }
    }
    let Some((index, name)) = suspect(words, &catalog.names()) else {
        return Ok(Profile::default());
    };
    let is_script = literal(&words[index]).is_none_or(|word| word.contains(&b' '));
    Ok(catalog.take(&name)?.unwrap_or_default().suspected(index, is_script))
}

/// The word that seems to start one of `names` behind a wrapper, in a script or as a module.
fn suspect(words: &[Word], names: &[&str]) -> Option<(usize, String)> {
    let outermost = program(words);
    let name = program_name(words.get(outermost)?);
    if !is_wrapper(&words[outermost]) && !is_among(name, RUNNERS) && !name.starts_with(b"python") {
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
    let is_agent =
        BUILT_IN.iter().map(|(name, _)| *name).chain(profile).any(|name| is_called(word, name));
    if index == 0 {
        return !is_wrapper(word) && (is_agent || is_among(program_name(word), PLAIN_TOOLS));
    }
    let is_launching = |word: &Word| {
        let typed = literal(word).unwrap_or_default();
        starts_next(word) || typed.contains(&b'=') || matches!(typed, [b'-' | b'0'..=b'9', ..])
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
    let is_package = !is_setting && program_of(program_name(word)) == name.as_bytes();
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
    first_operand(words, verb).filter(|&at| literal(&words[at]).is_some())
}

/// The image or container that follows a container tool's `verb` and its options.
fn first_operand(words: &[Word], verb: usize) -> Option<usize> {
    let follows_switch = |at: usize| !switch_letters(&words[at - 1]).is_empty();
    (verb + 1..words.len())
        .find(|&at| !is_option(&words[at]) && (follows_switch(at) || !may_be_a_value(words, at)))
}

/// Those of a container tool's option such as `-it`, of which none takes a value.
fn switch_letters(word: &Word) -> &[u8] {
    let letters = literal(word).and_then(|word| word.strip_prefix(b"-")).unwrap_or_default();
    if letters.iter().all(|letter| b"ditqP".contains(letter)) { letters } else { b"" }
}

/// The wrapper in `words` that would not pass stdin on, and how to make it do so.
pub fn dropping_stdin(words: &[Word], profile: Option<&str>) -> Option<(String, &'static str)> {
    let wrappers = (0..words.len()).take_while(|&at| !takes_text(words, at, profile));
    wrappers.into_iter().find_map(|at| {
        let (name, own) = (program_name(&words[at]), &words[at..]);
        let is_any = |word: &Word, list| is_among(start(word), list);
        if name == b"ssh" {
            let is_own = |&at: &usize| is_option(&own[at]) || may_be_a_value(own, at);
            let mut options = (1..own.len())
                .take_while(is_own)
                .map(|at| &start(&own[at])[1.min(start(&own[at]).len())..]);
            let drops = |it: &[u8]| {
                it.iter().all(|it| b"nfAaCqTtvXxY46".contains(it))
                    && it.find_byteset("nf").is_some()
            };
            return options.any(drops).then(|| ("ssh".into(), "drop its -n or -f"));
        }
        let is_cluster = is_among(name, "kubectl oc");
        (is_cluster || is_among(name, CONTAINER_TOOLS)).then_some(())?;
        let verb = own.iter().position(|word| is_any(word, "run exec"))?;
        let end = match is_cluster {
            true => own.iter().position(|word| is_any(word, "--")),
            false => first_operand(own, verb),
        };
        let options = own.get(verb + 1..end.unwrap_or(own.len()))?;
        let has = |letter, long| {
            options.iter().any(|it| switch_letters(it).contains(&letter) || is_any(it, long))
        };
        // Compose keeps stdin open unasked.
        let is_open = own[..verb].iter().any(|word| is_any(word, "compose"))
            || has(b'i', "--interactive --interactive=true --stdin --stdin=true");
        let mend = if has(b'd', "--detach") {
            "drop its -d"
        } else {
            (!is_open).then_some("give it -i")?
        };
        Some((format!("{} {}", name.as_bstr(), start(&own[verb]).as_bstr()), mend))
    })
}
