//! Putting a file's hunks into its text: all of them, each at its one place, or none.

use std::collections::HashSet;
use std::ops::Range;
use std::path::Path;

use base::text;
use bstr::ByteSlice;
use document::Language;

use crate::file::{File, Hunk};
use crate::lines::{indentation, is_blank};
use crate::original::{Original, split_end};
use crate::place::{Index, Miss, Placed, readings};
use crate::{loss, signs};

/// How many hunks of one file a message shows lines for.
const MOST_EXPLAINED: usize = 20;

/// Why a hunk cannot go in.
pub struct Misfit {
    pub cause: String,
    /// Lines of the file that bear on it.
    pub excerpt: String,
}

/// New lines, without their ends, in place of a run of old ones.
#[derive(PartialEq, Eq, Hash)]
struct Replacement {
    old: Range<usize>,
    new: Vec<Vec<u8>>,
}

/// A hunk at its place.
struct Splice<'a> {
    file: &'a File<'a>,
    hunk: &'a Hunk,
    span: Range<usize>,
    replacements: Vec<Replacement>,
}

/// The text after the edits of `files`, which are all for the file at `path`.
pub fn edited(original: &Original, path: &Path, files: &[&File]) -> Result<Vec<u8>, Vec<Misfit>> {
    let hunks = files.iter().flat_map(|&file| {
        file.edit().into_iter().flat_map(|it| &it.hunks).map(move |it| (file, it))
    });
    let hunks: Vec<(&File, &Hunk, Vec<Hunk>)> = hunks
        .filter(|(_, it)| !it.changes_nothing())
        .map(|(file, it)| (file, it, readings(it)))
        .collect();
    let all = || hunks.iter().flat_map(|(.., readings)| readings);
    let index = Index::new(&original.text, all());
    // What the model saw differs where a secret or a stray byte is. Most replies never need it.
    let shown_text = std::cell::LazyCell::new(|| original.as_shown(path));
    let shown = std::cell::LazyCell::new(|| Index::new(&shown_text, all()));
    let language = Language::of(&path.to_string_lossy(), &original.text);
    let is_within_secret = |at: usize| {
        let line = shown
            .lines
            .get(at)
            .filter(|it| !it.contains_str(secrets::MARK) && !it.contains_str("\u{fffd}"));
        line.is_some_and(|line| Some(line) != index.lines.get(at))
    };

    let (mut splices, mut misfits) = (Vec::new(), Vec::new());
    for (file, hunk, readings) in &hunks {
        let is_masked =
            hunk.old().any(|it| it.contains_str(secrets::MARK) || it.contains_str("\u{fffd}"));
        let mut tries = (readings.iter().map(|it| index.place(it)))
            .chain(readings.iter().filter(|_| is_masked).map(|it| shown.place(it)));
        let placed =
            tries.find(|it| !matches!(it, Err(Miss::Nowhere))).unwrap_or(Err(Miss::Nowhere));
        let (cause, places) = match placed {
            Ok(Placed { at, hunk: placed }) => {
                match replacements(original, &index, at, &placed, language) {
                    Ok(runs)
                        if is_masked
                            && runs.iter().any(|it| {
                                [it.old.start, it.old.end].into_iter().any(is_within_secret)
                            }) =>
                    {
                        (
                            "would split a secret of several lines, which its mark hides".into(),
                            vec![at],
                        )
                    }
                    Ok(replacements) => {
                        splices.push(Splice {
                            file,
                            hunk,
                            span: at..at + hunk.old().count(),
                            replacements,
                        });
                        continue;
                    }
                    Err(cause) => (cause, vec![at]),
                }
            }
            Err(Miss::Nowhere) => {
                let is_explained = misfits.len() < MOST_EXPLAINED;
                let nearest =
                    readings.last().filter(|_| is_explained).and_then(|it| shown.nearest(it));
                let rest = if nearest.is_some() { "; the nearest lines are" } else { "" };
                (format!("matches nowhere in the file{rest}"), Vec::from_iter(nearest))
            }
            Err(Miss::NoContext) => {
                ("has no unchanged line to show where it goes".into(), Vec::new())
            }
            Err(Miss::Several(places)) => (
                "matches in several places, so it needs more of the lines around it".into(),
                places,
            ),
            Err(Miss::TooSlow) => {
                ("takes too long to place among so many like lines".into(), Vec::new())
            }
        };
        let places = places.iter().filter(|_| misfits.len() < MOST_EXPLAINED);
        let excerpts: Vec<String> =
            places.map(|&at| shown.excerpt(at, hunk.old().count())).collect();
        misfits.push(Misfit {
            cause: format!("{} {cause}", described(hunk)),
            excerpt: excerpts.join("--\n"),
        });
    }
    splices.sort_by_key(|it| it.span.start);
    misfits.extend(clash(&splices).map(|cause| Misfit { cause, excerpt: String::new() }));
    if !misfits.is_empty() {
        return Err(misfits);
    }
    splices.dedup_by(|later, earlier| later.replacements == earlier.replacements);
    let at_end = splices.iter().rfind(|it| it.span.end == index.lines.len());
    let mut replacements: Vec<&Replacement> =
        splices.iter().flat_map(|it| &it.replacements).collect();
    replacements.sort_by_key(|it| (it.old.start, it.old.end));
    Ok(joined(&index.lines, &replacements, at_end.and_then(|it| it.hunk.final_newline)))
}

/// The text with `hunk`, which spans it, applied. It is not checked.
pub fn replaced(original: &Original, hunk: &Hunk) -> Result<Vec<u8>, &'static str> {
    hunk.signed(b'+').try_for_each(|line| original.check(line))?;
    let lines: Vec<&[u8]> = original.text.lines_with_terminator().collect();
    Ok(joined(&lines, &runs(0, hunk).iter().collect::<Vec<_>>(), hunk.final_newline))
}

/// Names a hunk in a way that its author, who has no line numbers, can follow.
fn described(hunk: &Hunk) -> String {
    let mut lines = hunk.signed(b'-').chain(hunk.signed(b'+')).filter(|line| !is_blank(line));
    let first = lines.next().unwrap_or_default().trim_ascii();
    format!("the edit at line {} of the reply (\"{}\")", hunk.line, text::abridged(first, 60))
}

fn runs(mut at: usize, hunk: &Hunk) -> Vec<Replacement> {
    let mut replacements = Vec::new();
    for run in hunk.lines.chunk_by(|(one, _), (other, _)| (*one == b' ') == (*other == b' ')) {
        let new: Vec<Vec<u8>> =
            run.iter().filter(|it| it.0 == b'+').map(|it| it.1.clone()).collect();
        let old = at..at + run.len() - new.len();
        at = old.end;
        replacements.extend((run[0].0 != b' ').then_some(Replacement { old, new }));
    }
    replacements
}

/// What `hunk` does at `at`, or why it must not.
fn replacements(
    original: &Original,
    index: &Index,
    at: usize,
    hunk: &Hunk,
    language: Language,
) -> Result<Vec<Replacement>, String> {
    let real = |at: usize| split_end(index.lines[at]).0;
    let hidden: Vec<(&[u8], &[u8])> = (hunk.old().zip(at..))
        .map(|(shown, at)| (shown.trim_ascii(), real(at).trim_ascii()))
        .filter(|(shown, real)| shown != real)
        .collect();
    let mut replacements = runs(at, hunk);
    for line in replacements.iter_mut().flat_map(|it| &mut it.new) {
        // A line that only moves keeps what its mark hid.
        let mut twins = hidden.iter().filter(|(shown, _)| *shown == line.trim_ascii());
        if let (Some((shown, real)), None) = (twins.next(), twins.next())
            && hidden.iter().all(|(shown, _)| !shown.is_empty())
            && !shown.is_empty()
        {
            *line = [indentation(line), real].concat();
            continue;
        }
        original.check(line).map_err(|cause| format!("cannot go in: {cause}"))?;
        let own = if hidden.is_empty() { &*original.text } else { &[] };
        if let Some(mark) = signs::in_line(line).filter(|mark| !own.contains_str(mark)) {
            return Err(format!("would write \"{}\" into the file", text::excerpt(mark)));
        }
    }
    if let Some(comment) = loss::elision(hunk, language, true) {
        return Err(format!(
            "has \"{}\" in place of lines that would be lost",
            text::excerpt(comment)
        ));
    }
    if language == Language::Python
        && hunk.is_shifted
        && !is_indented_soundly(hunk, &index.lines[at + hunk.old().count()..])
    {
        return Err("would leave its lines wrongly indented".into());
    }
    Ok(replacements)
}

/// Whether a hunk of Python that had to be shifted still nests, up to the lines `after` it. A model
/// that misjudges the indentation of the old lines has often misjudged that of the new ones too.
fn is_indented_soundly(hunk: &Hunk, after: &[&[u8]]) -> bool {
    let is_code = |line: &[u8]| !is_blank(line) && !line.trim_ascii_start().starts_with(b"#");
    let ours = hunk.new_side().filter(|line| is_code(line));
    let (mut brackets, mut last) = (0, None::<&[u8]>);
    for line in ours.chain(after.iter().copied().find(|line| is_code(line))) {
        if let Some(last) = last.filter(|last| brackets == 0 && !last.contains(&b'#')) {
            let is_deeper = indentation(line).len() > indentation(last).len();
            let end = last.trim_ascii_end().last().copied().unwrap_or_default();
            if is_deeper != (end == b':') && !b",\\".contains(&end) {
                return false;
            }
        }
        if line.contains_str("\"\"\"") {
            break;
        }
        let count = |kinds: &[u8]| line.iter().filter(|it| kinds.contains(it)).count() as isize;
        (brackets, last) = (brackets + count(b"([{") - count(b")]}"), Some(line));
    }
    true
}

/// Why two of `splices`, which are in the order of the file, cannot both go in.
fn clash(splices: &[Splice]) -> Option<String> {
    let both = |one: &Splice, other: &Splice, cause: &str| {
        let (earlier, later) =
            if one.hunk.line < other.hunk.line { (one, other) } else { (other, one) };
        Some(format!(
            "{} {cause} {}; give each change once",
            described(later.hunk),
            described(earlier.hunk)
        ))
    };
    let mut revision = None;
    for (index, one) in splices.iter().enumerate() {
        for other in splices[index + 1..]
            .iter()
            .take_while(|it| it.span.start < one.span.end || it.span == one.span)
        {
            // The hunks of one diff may share context.
            let avoids = |one: &Splice, other: &Splice| {
                one.replacements
                    .iter()
                    .all(|it| it.old.end <= other.span.start || it.old.start >= other.span.end)
            };
            if one.replacements == other.replacements {
                let later = if one.hunk.line < other.hunk.line { other } else { one };
                let is_new_diff = one.file.block != other.file.block && !later.hunk.is_search;
                revision = revision.or(is_new_diff.then_some(later));
                break;
            } else if !(std::ptr::eq(one.file, other.file)
                && avoids(one, other)
                && avoids(other, one))
                || one.span == other.span
            {
                return both(one, other, "overlaps");
            }
        }
    }
    // A later diff takes an earlier one's place if the prose says so, or if it repeats much of it.
    let mut in_order: Vec<&Splice> = splices.iter().collect();
    in_order.sort_by_key(|it| it.hunk.line);
    let mut added: HashSet<&[u8]> = HashSet::new();
    for block in in_order.chunk_by(|one, other| one.file.block == other.file.block) {
        let lines =
            block.iter().filter(|it| !it.hunk.is_search).flat_map(|it| it.hunk.signed(b'+'));
        let lines: Vec<&[u8]> = lines.map(<[u8]>::trim_ascii).filter(|it| it.len() > 8).collect();
        let repeated = lines.iter().filter(|line| added.contains(*line)).count();
        let only_adds = block.iter().all(|it| it.hunk.signed(b'-').next().is_none());
        let is_repeat = 2 * repeated >= lines.len() && repeated >= if only_adds { 1 } else { 3 };
        let says_so = block.iter().find(|it| it.file.edit().is_some_and(|edit| edit.revises));
        let later = says_so.or(is_repeat.then_some(&block[0]));
        revision = revision.into_iter().chain(later.copied()).max_by_key(|it| it.hunk.line);
        added.extend(lines);
    }
    let revision = revision?;
    let (draft, rest) =
        in_order.split_at(in_order.partition_point(|it| it.file.block < revision.file.block));
    let kept: HashSet<&[Replacement]> = rest.iter().map(|it| &*it.replacements).collect();
    let dropped = draft.iter().find(|it| !kept.contains(&*it.replacements))?;
    both(dropped, revision, "seems to take the place of")
}

/// `lines` with `replacements`, which are in order. A new line ends as its neighbour does.
fn joined(lines: &[&[u8]], replacements: &[&Replacement], final_newline: Option<bool>) -> Vec<u8> {
    let end_near = |at: usize| {
        let mut ends = lines[..lines.len().min(at + 1)].iter().rev().map(|line| split_end(line).1);
        ends.find(|end| !end.is_empty()).unwrap_or(b"\n")
    };
    let is_unended = lines.last().is_some_and(|line| !line.ends_with(b"\n"));
    let mut text = Vec::with_capacity(lines.iter().map(|it| it.len()).sum::<usize>() + 4096);
    let keep = |text: &mut Vec<u8>, run: Range<usize>| {
        lines[run.clone()].iter().for_each(|line| text.extend_from_slice(line));
        if is_unended && run.end == lines.len() && !run.is_empty() {
            text.extend_from_slice(end_near(run.end));
        }
    };
    let mut done = 0;
    for Replacement { old, new } in replacements {
        keep(&mut text, done..old.start);
        for (line, at) in new.iter().zip(old.start..) {
            text.extend_from_slice(line);
            text.extend_from_slice(end_near(at.min(old.end.saturating_sub(1))));
        }
        done = old.end;
    }
    keep(&mut text, done..lines.len());
    // A line that becomes the last because the last is removed keeps its end.
    let lost_last =
        replacements.last().is_some_and(|it| it.old.end == lines.len() && it.new.is_empty());
    if !final_newline.unwrap_or(!is_unended || lost_last) {
        let end = if end_near(lines.len()) == b"\n" && !text.is_empty() {
            1
        } else {
            split_end(&text).1.len()
        };
        text.truncate(text.len() - end);
    }
    text
}
