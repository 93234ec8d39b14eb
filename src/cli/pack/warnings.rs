//! What `ctx-pack` says on stderr.

use base::{Error, text};
use pack::{BINARY, Event, Notice};
use sources::{Notice as Source, Unmatched};

use crate::cli::{message, program};

/// So many warnings of one kind are printed. One more line counts the rest.
const FEW: usize = 10;

/// If it is `quiet`, only of secrets that are refused.
pub fn tell(mut notices: Vec<Notice>, quiet: bool) {
    let redactions = redactions(&mut notices);
    let is_of_secret = |it: &Notice| matches!(it.event, Event::SecretRefused(_));
    let is_of_budget =
        |it: &Notice| matches!(it.event, Event::NoRoom { .. } | Event::Shortened { .. });
    let (of_budget, others): (Vec<Notice>, Vec<Notice>) =
        notices.into_iter().filter(|it| !quiet || is_of_secret(it)).partition(is_of_budget);
    tell_a_few_of_each_kind(others);
    tell_a_few_of_each_kind(of_budget);
    if let Some(line) = redactions.filter(|_| !quiet) {
        message::warn(Error::new(line));
    }
}

/// Takes the notices of redacted secrets, and makes one line of them.
fn redactions(notices: &mut Vec<Notice>) -> Option<String> {
    let (mut count, mut places) = (0, Vec::new());
    notices.retain(|notice| {
        let Event::Redacted(findings) = &notice.event else { return true };
        count += findings.count as u64;
        places.push(format!("{} ({})", text::escaped(&notice.name), findings.lines()));
        false
    });
    if places.len() > FEW {
        let rest = places.split_off(FEW).len() as u64;
        places.push(format!("and {}", text::counted(rest, "more source")));
    }
    (count > 0)
        .then(|| format!("redacted {}: {}", text::counted(count, "secret"), places.join(", ")))
}

fn tell_a_few_of_each_kind(notices: Vec<Notice>) {
    let mut counts: Vec<(&str, usize)> = Vec::new();
    for notice in notices {
        if let Some(kind) = summary(&notice.event) {
            let index = counts.iter().position(|(known, _)| *known == kind).unwrap_or_else(|| {
                counts.push((kind, 0));
                counts.len() - 1
            });
            counts[index].1 += 1;
            if counts[index].1 > FEW {
                continue;
            }
        }
        match notice.event {
            Event::SecretRefused(_) => message::error(Error::new(line(notice))),
            _ => message::warn(Error::new(line(notice))),
        }
    }
    for (kind, count) in counts.into_iter().filter(|(_, count)| *count > FEW) {
        message::warn(Error::new(format!("and {} more {kind}", count - FEW)));
    }
}

/// The library's words, with the flags that concern them.
fn line(mut notice: Notice) -> String {
    notice.event = match notice.event {
        Event::NotConverted(error) => Event::NotConverted(error.worded(program::words_for)),
        Event::NotStripped(error) => Event::NotStripped(error.worded(program::words_for)),
        other => other,
    };
    match &notice.event {
        Event::Unreadable(_) | Event::BadlyEncoded(_) => {
            format!("{notice}; name its encoding with --input-encoding")
        }
        Event::DefaultBudget(_) => {
            format!("{notice}; --budget sets another, and --budget none lifts it")
        }
        Event::Huge { .. } => format!("{notice}; --ask, --budget or --exclude makes it smaller"),
        Event::NotStripped(_) => format!("{notice}, since --strip-key cannot be applied"),
        Event::Source(Source::UnmatchedInclude(_, why)) => {
            format!("--include {notice}: {}", explain(*why))
        }
        Event::UnmatchedOutline(_) => format!("--outline {notice}"),
        Event::Chosen { .. } | Event::NoText(_) => format!("{notice}; --stats names them"),
        Event::Source(Source::OnlyChanges(_)) => {
            format!("{notice}; --budget adds the lines that they touch")
        }
        Event::Source(Source::Empty) => format!("{notice}; see --hidden and --no-ignore"),
        _ => notice.to_string(),
    }
}

/// What to say of many such events. Nothing for those that are each told, such as a secret.
fn summary(event: &Event) -> Option<&'static str> {
    Some(match event {
        Event::SecretRefused(_)
        | Event::Redacted(_)
        | Event::TreeFolded { .. }
        | Event::UnmatchedOutline(_)
        | Event::Chosen { .. }
        | Event::NoMatch
        | Event::NoText(_)
        | Event::DefaultBudget(_)
        | Event::Huge { .. } => return None,
        Event::Skipped(reason) if reason == BINARY => "skipped as binary; --stats names them",
        Event::Skipped(_) => "skipped; --stats names them",
        Event::Split(_) => "cut across parts",
        Event::Source(Source::IsOutput(_)) => "left out as the output",
        Event::Source(Source::HeldBack(_)) => "left out for .ctxignore",
        Event::Source(Source::SavedPack(_)) => "left out as packs",
        Event::Source(_) => return None,
        Event::Unreadable(_) => "skipped for their encoding",
        Event::BadlyEncoded(_) => "with bytes replaced by U+FFFD",
        Event::NotConverted(_) => "not converted",
        Event::NotStripped(_) => "skipped for --strip-key; --stats names them",
        Event::NoRoom { .. } => "left out for the budget; --stats names them",
        Event::OverFileLimit { .. } => "over --max-file-tokens; --stats names them",
        Event::NoOutline(_) => "not outlined",
        Event::Shrinking(_) => "with a warning from shrinking",
        Event::Shortened { .. } => "shortened for the budget",
    })
}

fn explain(why: Unmatched) -> &'static str {
    match why {
        Unmatched::NothingToNarrow => "it only narrows directories and lists",
        Unmatched::Excluded => "--exclude leaves its files out",
        Unmatched::Hidden => "its files are hidden; add --hidden",
        Unmatched::Ignored => {
            "its files are ignored or installed, so they stay out; add --no-ignore"
        }
        Unmatched::HiddenAndIgnored => {
            "its files are hidden and ignored; add --hidden and --no-ignore"
        }
        Unmatched::NoSuchPath => {
            "no file has such a path; write it as in .gitignore, such as '*.rs' or 'src/**'"
        }
    }
}
