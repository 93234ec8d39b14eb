//! What a command line may name: files, pins and variables. A name too many costs at most one more
//! run, and a name too few gives a wrong answer, so every reading of an argument counts.

use std::ffi::{OsStr, OsString};
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use base::{Held, MaxBytes, Result, Source, Watcher};
use bstr::ByteSlice;

const SHELLS: [&str; 7] = ["sh", "bash", "dash", "zsh", "ksh", "ash", "fish"];
/// Variables that say where the user is, and not what they ask.
const AMBIENT: [&str; 6] = ["HOME", "PWD", "OLDPWD", "PATH", "TMPDIR", "USER"];

/// The first words of the variables that agent programs and models' libraries read.
const VENDORS: &str = "AICHAT AIDER ANTHROPIC AZURE BEDROCK CLAUDE CODEX COHERE COPILOT CRUSH \
    DASHSCOPE DEEPSEEK GEMINI GOOGLE GROQ LITELLM LLAMA LLM MISTRAL OLLAMA OPENAI OPENCODE \
    OPENROUTER PI QWEN TOGETHER VERTEX VERTEXAI XAI";
/// The words with which one of those chooses where a request goes, or how it is answered.
const CHOICES: &str = "BASE CONFIG DEPLOYMENT EFFORT ENDPOINT HOME HOST LOCATION PATH PLATFORM \
    PROVIDER REGION SYSTEM TEMPERATURE THINKING URL USE";

/// Whether a variable chooses a model or its endpoint, or gives context to our own tools.
/// Keys do not count, since each member of a team has their own.
pub fn chooses_the_answer(variable: &str) -> bool {
    let has = |list: &str| variable.split('_').any(|word| list.split(' ').any(|it| it == word));
    let is_vendors = VENDORS.split(' ').any(|it| variable.split('_').next() == Some(it));
    variable.starts_with("CTX_CONTEXT")
        || variable == "CTX_ENCODING"
        || !has("KEY TOKEN SECRET PASSWORD")
            && (has("MODEL MODELS")
                || ["BASE_URL", "API_BASE"].iter().any(|end| variable.ends_with(end))
                || is_vendors && has(CHOICES))
}

fn owned(bytes: &[u8]) -> OsString {
    OsStr::from_bytes(bytes).into()
}

pub fn program_name(word: &OsStr) -> &[u8] {
    word.as_bytes().rsplit_str("/").next().unwrap_or_default()
}

/// The command's arguments, with the words of each script of `sh -c`, and of what our own tools read
/// or run. `stdin` is what the command is given there.
pub fn words(command: &[OsString], stdin: Option<&Held>) -> Result<Vec<OsString>> {
    let (mut words, mut in_shell, mut awaits_script) = (Vec::new(), false, false);
    for word in command {
        words.push(word.clone());
        match word.as_bytes() {
            [b'-', flags @ ..] => {
                awaits_script |= in_shell && !flags.starts_with(b"-") && flags.contains(&b'c');
            }
            script if awaits_script => {
                words.extend(words_of_script(script));
                (in_shell, awaits_script) = (false, false);
            }
            _ => in_shell |= SHELLS.iter().any(|shell| program_name(word) == shell.as_bytes()),
        }
    }
    if let Some(ours) = words.iter().position(|word| program_name(word).starts_with(b"ctx-")) {
        words.extend(words[ours..].iter().flat_map(words_of_list).collect::<Vec<OsString>>());
        let scripts = values_of(&words[ours..], &["--exec", "--run"]);
        let scripts = scripts.iter().filter_map(|it| it.as_bytes().split_once_str("="));
        words.extend(scripts.flat_map(|(_, script)| words_of_script(script)));
        words.extend(reads_here(&words[ours..], stdin.is_some()).then(|| ".".into()));
    }
    let mut lists = values_of(&words, &["--files-from"]);
    lists.extend(words.iter().any(|word| program_name(word) == b"xargs").then(|| "-".into()));
    for list in lists {
        let text = match (Source::descriptor_of(&list), stdin) {
            (Some(0), Some(held)) => held.reader(&list)?.text().whole(MaxBytes::default())?,
            (None, _) if Path::new(&list).is_file() => Source::open(&list, &Watcher::default())?
                .reader()
                .text()
                .whole(MaxBytes::default())?,
            _ => continue,
        };
        let separator = if text.contains(&0) { 0 } else { b'\n' };
        words.extend(sources::listed(&text, separator).into_iter().map(OsString::from));
    }
    Ok(words)
}

/// What follows each of `flags`, as the next word or behind `=`.
pub fn values_of(words: &[OsString], flags: &[&str]) -> Vec<OsString> {
    let is_one = |word: &[u8]| flags.iter().any(|flag| flag.as_bytes() == word);
    let apart = words.windows(2).filter(|pair| is_one(pair[0].as_bytes())).map(|it| it[1].clone());
    let joined = words.iter().filter_map(|word| word.as_bytes().split_once_str("="));
    apart.chain(joined.filter(|(flag, _)| is_one(flag)).map(|(_, value)| owned(value))).collect()
}

/// Whether `ctx-rank` or `ctx-pack` may take the working directory, for want of a source.
fn reads_here(words: &[OsString], has_stdin: bool) -> bool {
    let may_choose = |word: &OsString| match program_name(word) {
        b"ctx-rank" => true,
        b"ctx-pack" => !has_stdin,
        _ => word == "--git",
    };
    let asks = |word: &OsString| {
        ["--ask", "--query", "--symbol", "--rank", "--git"]
            .iter()
            .any(|flag| word.as_bytes().starts_with(flag.as_bytes()))
    };
    let questions = values_of(words, &["--ask-file", "--query-file"]);
    let is_source = |word: &OsString| Path::new(word).exists() && !questions.contains(word);
    words
        .iter()
        .position(may_choose)
        .is_some_and(|at| words[at..].iter().any(asks) && !words[at + 1..].iter().any(is_source))
}

/// A repository that one of our tools is to clone, unless a commit's id says what it will find.
pub fn moving_repository(words: &[OsString]) -> Option<&OsString> {
    let is_ours = |word: &OsString| matches!(program_name(word), b"ctx-pack" | b"ctx-rank");
    let ours = words.iter().position(is_ours)?;
    let is_moving = |&(at, word): &(usize, &OsString)| {
        let url = operand::split_name(word, |name| !name.contains(&b':')).1;
        let (address, revision) = sources::split_revision(url);
        // Further on in a script, a web address is more likely that of a service.
        let is_repository = !address.starts_with(b"http")
            || address.ends_with(b".git")
            || ours == 0
            || words[ours + 1..at]
                .iter()
                .all(|it| it.as_bytes().starts_with(b"-") || Path::new(it).exists());
        let is_fixed = revision.len() >= 40 && revision.iter().all(u8::is_ascii_hexdigit);
        sources::is_url(url) && is_repository && !is_fixed
    };
    words.iter().enumerate().skip(ours + 1).find(is_moving).map(|(_, word)| word)
}

/// The arguments that our own tools read from `@FILE`: a line is one, or a flag and its value.
fn words_of_list(word: &OsString) -> Vec<OsString> {
    let path = word.as_bytes().strip_prefix(b"@").map(owned);
    let is_list =
        |path: &OsString| fs::metadata(path).is_ok_and(|it| it.is_file() && it.len() < 1 << 20);
    let text = path.filter(is_list).and_then(|path| fs::read(path).ok()).unwrap_or_default();
    let lines = text.strip_prefix(b"\xef\xbb\xbf").unwrap_or(&text).lines();
    let lines = lines.filter_map(|line| Some(line.split_str(" # ").next()?.trim_ascii()));
    let words =
        lines.flat_map(|line| line.splitn_str(if line.starts_with(b"-") { 2 } else { 1 }, " "));
    words.map(|word| owned(word.trim_ascii())).collect()
}

/// The words of a script, with `env:NAME` for each variable that it uses, and without the files that
/// it writes. A pattern stands for its directory.
fn words_of_script(script: &[u8]) -> Vec<OsString> {
    let is_break = |c: char| c.is_whitespace() || ";|&<>()`".contains(c);
    let unquoted = script.replace("\"", "").replace("'", "");
    let written: Vec<&[u8]> = unquoted
        .split_str(">")
        .skip(1)
        .filter_map(|rest| rest.fields_with(is_break).next())
        .collect();
    // A name with spaces stands between two quotes.
    let quoted = ["\"", "'"].into_iter().flat_map(|it| script.split_str(it).skip(1).step_by(2));
    let quoted = quoted.filter(|it| it.contains(&b' '));
    let mut words = Vec::new();
    for word in unquoted.fields_with(is_break).chain(quoted).filter(|it| !written.contains(it)) {
        let home = word.strip_prefix(b"~/").map(|rest| [b"$HOME/", rest].concat());
        let mut pieces = home.as_deref().unwrap_or(word).split_str("$");
        let mut expanded = pieces.next().unwrap_or_default().to_vec();
        for piece in pieces {
            let piece = piece.strip_prefix(b"{").unwrap_or(piece);
            let length = piece.iter().take_while(|&&it| it.is_ascii_alphanumeric() || it == b'_');
            let (name, rest) = piece.split_at(length.count());
            if !AMBIENT.iter().any(|it| it.as_bytes() == name) {
                words.push(owned(&[b"env:", name].concat()));
            }
            expanded.extend(std::env::var_os(owned(name)).unwrap_or_default().as_bytes());
            expanded.extend(rest.strip_prefix(b"}").unwrap_or(rest));
        }
        // A question mark is more often the end of a question.
        words.push(match expanded.find_byte(b'*').map(|star| expanded[..star].rfind_byte(b'/')) {
            None => owned(&expanded),
            Some(None) => ".".into(),
            Some(Some(slash)) => owned(&expanded[..slash]),
        });
    }
    words
}

/// Each way to read a name in `word`: as it is, behind `NAME=`, `--flag=` or `-f`, as `@PATH` anywhere
/// in a prompt, and without the part of `FILE:10-80` or `FILE:NAME`.
pub fn names(word: &OsStr) -> Vec<OsString> {
    /// No path is longer, so a long prompt is not searched at each `=`.
    const LONGEST: usize = 4096;
    let word = word.as_bytes();
    let end = &word[word.len().saturating_sub(LONGEST)..];
    let mut names: Vec<&[u8]> = vec![word];
    names.extend(end.find_iter("=").map(|at| &end[at + 1..]));
    names.extend(word.strip_prefix(b"-").and_then(|flag| flag.get(1..)));
    names.extend(word.strip_prefix(b"@"));
    for rest in word.split_str("@").skip(1) {
        let path = rest.fields_with(char::is_whitespace).next().unwrap_or_default();
        names.extend([path, path.trim_end_with(|c| ".,;:!?)\"'`".contains(c))]);
    }
    let files = names.iter().flat_map(|it| it.find_iter(":").take(8).map(|colon| &it[..colon]));
    let files = files.filter(|it| Path::new(OsStr::from_bytes(it)).is_file());
    names.extend(files.collect::<Vec<&[u8]>>());
    names.retain(|name| !name.is_empty() && name.len() <= LONGEST);
    names.dedup();
    names.into_iter().map(owned).collect()
}
