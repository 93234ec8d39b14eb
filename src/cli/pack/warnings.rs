//! What `ctx-pack` says on stderr.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;

use base::{Error, Kind, Result, text};

use crate::cli::message;
use crate::pack::decode::BINARY;
use crate::pack::notice::{Event, Notice};
use crate::pack::walk::{Obstacle, Walker, comma_list};

/// So many warnings of one kind are printed. One more line counts the rest.
const FEW: usize = 10;

#[derive(Clone, Copy)]
pub struct Warnings {
    pub quiet: bool,
}

impl Warnings {
    pub fn of_sections(self, notices: &[Notice]) {
        let mut counts: Vec<(&str, usize)> = Vec::new();
        for notice in notices {
            let Some(kind) = summary(&notice.event) else {
                message::warn(Error::new(line(notice)));
                continue;
            };
            let index = counts.iter().position(|(known, _)| *known == kind).unwrap_or_else(|| {
                counts.push((kind, 0));
                counts.len() - 1
            });
            counts[index].1 += 1;
            if counts[index].1 <= FEW && !self.quiet {
                message::warn(Error::new(line(notice)));
            }
        }
        for (kind, count) in counts.into_iter().filter(|(_, count)| *count > FEW && !self.quiet) {
            message::warn(Error::new(format!("and {} more {kind}", count - FEW)));
        }
    }

    /// `roots` are the directories that `walker` has walked.
    pub fn of_walk(self, walker: &Walker, roots: &[PathBuf], has_list: bool, is_empty: bool) {
        if self.quiet {
            return;
        }
        walker.faults().iter().for_each(|fault| message::warn(Error::new(fault)));
        for pattern in walker.unmatched_exclude_lists() {
            let advice = advise_repeating("--exclude", pattern).unwrap_or_default();
            message::warn(Error::new(format!(
                "--exclude {} matches nothing: {advice}",
                quoted(pattern)
            )));
        }
        let mut is_explained = false;
        for pattern in walker.unmatched_includes() {
            let cause = match advise_repeating("--include", pattern) {
                _ if roots.is_empty() && !has_list => {
                    "it only narrows directories and lists".into()
                }
                Some(advice) => advice,
                None => explain(walker.obstacle_to(pattern, roots)).into(),
            };
            message::warn(Error::new(format!(
                "--include {} matches nothing: {cause}",
                quoted(pattern)
            )));
            is_explained = true;
        }
        if is_empty && !is_explained {
            message::warn(Error::new(
                "the pack is empty, as no file was found; see --hidden and --no-ignore",
            ));
        }
    }
}

/// Names every source that was refused for a secret, and fails if there is one.
pub fn refuse_secrets(notices: &[Notice]) -> Result<()> {
    let is_refused = |notice: &&Notice| matches!(notice.event, Event::SecretRefused(_));
    let mut lines: Vec<String> = notices.iter().filter(is_refused).map(line).collect();
    let Some(last) = lines.pop() else { return Ok(()) };
    lines.into_iter().map(Error::new).for_each(message::error);
    let advice = "nothing is written; --secrets redact replaces the secrets";
    Err(Error::new(last).advise(advice).of_kind(Kind::No))
}

fn line(Notice { name, event }: &Notice) -> String {
    let cause = match event {
        Event::Skipped(reason) => format!("skipped: {reason}"),
        Event::IsOutput => "left out, since it is the output".into(),
        Event::NotUtf8 { line } => format!(
            "line {line} is not UTF-8, and goes in as it is; name its encoding with --input-encoding"
        ),
        Event::BadlyEncoded(encoding) => {
            format!("some bytes are not valid {encoding}, and were replaced by U+FFFD")
        }
        Event::SecretSent(reason) => {
            format!("{reason}; it goes in, since you named it; see --secrets")
        }
        Event::SecretRefused(reason) => reason.clone(),
        Event::Redacted(count) => format!("redacted {}", text::counted(*count as u64, "secret")),
        Event::NotConverted(error) => return format!("{error}; it goes in as it is"),
        Event::NotStripped(error) => {
            return format!("{error}; it is skipped, since --strip-key cannot be applied");
        }
        Event::KeyKept(key) => {
            format!("\"{key}\" goes in, since --strip-key only applies to JSON sources")
        }
        Event::OverBudget { budget, tokens: Some(tokens) } => {
            format!("left out: no room for its {tokens} tokens in the budget of {budget}")
        }
        Event::OverBudget { budget, tokens: None } => {
            format!("left out: it is larger than the whole budget of {budget}")
        }
    };
    Error::at(OsStr::from_bytes(name), cause).to_string()
}

/// What to say of many such events. Nothing for a secret that may be sent, which is always told.
fn summary(event: &Event) -> Option<&'static str> {
    Some(match event {
        Event::SecretSent(_) | Event::SecretRefused(_) => return None,
        Event::Skipped(reason) if reason == BINARY => "skipped as binary; --stats names them",
        Event::Skipped(_) => "skipped; --stats names them",
        Event::IsOutput => "left out as the output",
        Event::NotUtf8 { .. } => "not in UTF-8",
        Event::BadlyEncoded(_) => "with bytes replaced by U+FFFD",
        Event::Redacted(_) => "with secrets redacted",
        Event::NotConverted(_) => "not converted",
        Event::NotStripped(_) => "skipped for --strip-key; --stats names them",
        Event::KeyKept(_) => "with a key that --strip-key does not reach",
        Event::OverBudget { .. } => "left out for the budget; --stats names them",
    })
}

fn explain(obstacle: Option<Obstacle>) -> &'static str {
    match obstacle {
        Some(Obstacle::Excluded) => "--exclude leaves its files out",
        Some(Obstacle::Hidden) => "its files are hidden; add --hidden",
        Some(Obstacle::Ignored) => "an ignore file leaves its files out; add --no-ignore",
        Some(Obstacle::HiddenAndIgnored) => {
            "its files are hidden and ignored; add --hidden and --no-ignore"
        }
        None => "no file has such a path; write it as in .gitignore, such as '*.rs' or 'src/**'",
    }
}

fn advise_repeating(flag: &str, pattern: &str) -> Option<String> {
    let flags: Vec<String> =
        comma_list(pattern)?.into_iter().map(|one| format!("{flag} {}", quoted(one))).collect();
    Some(format!("a comma does not separate patterns; write {}", flags.join(" ")))
}

fn quoted(pattern: &str) -> String {
    text::escaped(&text::shell_quoted(pattern.as_bytes()))
}
