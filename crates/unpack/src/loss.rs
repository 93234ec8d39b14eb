//! Whether a text can be the whole of a file, judged by what would vanish.

use std::collections::{HashMap, HashSet};
use std::sync::LazyLock;

use base::text;
use bstr::ByteSlice;
use document::{Family, Language};
use regex::bytes::Regex;

use crate::file::{Hunk, Label, Whole, language};
use crate::lines::{is_blank, regex};
use crate::title::is_of_known_kind;

/// A text may lack less than a third of the file's words, and less than this many.
const MOST_WORDS_LOST: usize = 200;
/// Fewer words than this may go from a single line of any file.
const FEW_WORDS: usize = 12;
/// A text that lacks this many of the file's last lines seems to have been cut off.
const LOST_TAIL: usize = 10;
/// Below this a file may change in more than half of its words, though not in nearly all.
const SMALL_FILE_WORDS: usize = 40;

pub fn words(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    text.split(|byte| byte.is_ascii() && !byte.is_ascii_alphanumeric() && *byte != b'_')
        .filter(|it| !it.is_empty())
}

/// Why `whole` cannot be all of the file `name`. `change` leads from the one to the other.
pub fn reason(name: &[u8], whole: &Whole, change: &Hunk, language: Language) -> Option<String> {
    if change.new_side().all(is_blank) {
        return change.old().any(|line| !is_blank(line)).then(|| "it is empty".into());
    }
    let is_script = matches!(language, Language::Shell | Language::Script);
    let has_commands =
        whole.label == Some(Label::Shell) && !is_script && !whole.text.contains(&b'=');
    let is_foreign = change.signed(b' ').all(is_blank);
    if is_foreign
        && (has_commands && change.old().next().is_some() || runs_the_file(name, change.new_side()))
    {
        return Some("it is a shell command".into());
    }
    of_change(change, language)
}

/// Why the new side of `change` cannot stand for all of its old side.
pub fn of_change(change: &Hunk, language: Language) -> Option<String> {
    if let Some(comment) = elision(change, language, false) {
        return Some(format!("it has \"{}\" where lines were", text::excerpt(comment)));
    }
    let count = |lines: &[&[u8]]| lines.iter().flat_map(|line| words(line)).count();
    let (mut lost, mut lost_lines, mut tail) = (0, 0, 0);
    for Run { gone, fresh, .. } in runs(change) {
        lost += count(&gone).saturating_sub(count(&fresh));
        tail = if count(&fresh) == 0 { gone.len() } else { 0 };
        lost_lines += gone.len().saturating_sub(fresh.len());
    }
    let last = change.lines.iter().rfind(|(_, line)| words(line).next().is_some());
    let is_cut_off = tail >= LOST_TAIL && last.is_some_and(|(sign, _)| *sign == b'-');
    let mut kept: HashMap<&[u8], usize> = HashMap::new();
    change.new_side().flat_map(words).for_each(|word| *kept.entry(word).or_default() += 1);
    let is_gone = |word: &&[u8]| {
        let left = kept.get_mut(*word).filter(|left| **left > 0);
        left.map(|left| *left -= 1).is_none()
    };
    let (all, gone) = (
        change.old().flat_map(words).count(),
        change.old().flat_map(words).filter(is_gone).count(),
    );
    let (lost, least) = (lost.min(gone), if lost_lines < 2 { FEW_WORDS } else { 2 });
    let lacks_much = is_cut_off || lost >= all.div_ceil(3).clamp(least, MOST_WORDS_LOST);
    let (removed, lines) = (change.signed(b'-').count(), change.old().count());
    let is_another_text = match all {
        SMALL_FILE_WORDS.. => 2 * gone > all,
        _ => change.signed(b'-').filter(|it| !is_blank(it)).count() > 1 && 5 * gone > 4 * all,
    };
    (lacks_much || is_another_text)
        .then(|| format!("it lacks {removed} of the {} there", text::counted(lines as u64, "line")))
}

/// Whether most lines of each text are in the other.
pub fn is_much_like(text: &[u8], other: &[u8]) -> bool {
    let [ours, theirs]: [HashSet<&[u8]>; 2] = [text, other]
        .map(|it| it.lines().map(<[u8]>::trim_ascii).filter(|it| !it.is_empty()).collect());
    let shared = ours.intersection(&theirs).count();
    shared >= 3 && 2 * shared > ours.len().max(theirs.len())
}

/// As in `python app.py` under the name `app.py`.
pub fn runs_the_file<'a>(name: &[u8], lines: impl Iterator<Item = &'a [u8]>) -> bool {
    let lines: Vec<&[u8]> = lines.filter(|line| !is_blank(line)).take(4).collect();
    let base = crate::path::split(name).1;
    let is_command = |line: &&[u8]| {
        let is_name =
            |word: &[u8]| word == name || word == base || word.strip_prefix(b"./") == Some(name);
        let first_argument = usize::from(!line.starts_with(b"./"));
        matches!(line, [b'a'..=b'z' | b'.', ..] | [b'$', b' ', ..])
            && is_of_known_kind(base)
            && language(base, b"").family() != Family::Prose
            && line.split_str(" ").skip(first_argument).any(is_name)
    };
    lines.len() <= 3 && lines.iter().any(is_command)
}

/// Lines that change together, less those that are blank or have only moved.
struct Run<'a> {
    gone: Vec<&'a [u8]>,
    fresh: Vec<&'a [u8]>,
    /// Its new lines as they stand.
    added: Vec<&'a [u8]>,
}

fn runs(change: &Hunk) -> impl Iterator<Item = Run<'_>> {
    let trimmed = |sign| change.signed(sign).map(<[u8]>::trim_ascii).collect::<HashSet<&[u8]>>();
    let (removed, added) = (trimmed(b'-'), trimmed(b'+'));
    // A diff may pair the blank lines and braces within what is cut with those around the cut.
    let divides = |(sign, line): &(u8, Vec<u8>)| *sign == b' ' && words(line).next().is_some();
    change.lines.split(divides).filter(|run| !run.is_empty()).map(move |run| {
        let side = |sign: u8, other: &HashSet<&[u8]>| {
            let lines = run.iter().filter(|it| it.0 == sign).map(|it| it.1.trim_ascii());
            lines.filter(|it| !it.is_empty() && !other.contains(it)).collect()
        };
        let new_side = run.iter().filter(|it| it.0 != b'-').map(|it| it.1.trim_ascii());
        Run { gone: side(b'-', &added), fresh: side(b'+', &removed), added: new_side.collect() }
    })
}

/// Three dots, or an empty body with a comment.
pub static GAP: LazyLock<Regex> = LazyLock::new(|| {
    regex(
        r"^\W*(?:\.\.\.|\xe2\x80\xa6)(?:\W|$)|(?:\.\.\.|\xe2\x80\xa6)[\s*/)\]};>-]*$|\{\s*/\*.*\*/\s*\}",
    )
});

/// A new comment that stands where lines were. Models write one in any language's syntax, and in
/// any words. An edit may well put a comment in place of code, so there it must also show a gap.
pub fn elision(change: &Hunk, language: Language, is_edit: bool) -> Option<&[u8]> {
    static COMMENT: LazyLock<Regex> = LazyLock::new(|| {
        regex(
            r"^(?://|/\*|\{/\*|<!--|\{#|\(\*|\{-|[#;%']+\s|--\s|(?i:rem)\s|[(\[][A-Za-z]+\s[\w\s,]+[)\]]$)",
        )
    });
    static OPENS_GAP: LazyLock<Regex> = LazyLock::new(|| regex(r"^\W*?(?:\.\.\.|\xe2\x80\xa6)"));
    let is_prose = language.family() == Family::Prose;
    let is_comment = |line: &[u8]| {
        language.is_comment(line) || COMMENT.is_match(line) && !(is_prose && line.starts_with(b"#"))
    };
    let is_bare_gap = |line: &[u8]| GAP.is_match(line) && !line[0].is_ascii_alphanumeric();
    let is_remark = |line: &[u8]| !line.is_empty() && (is_comment(line) || is_bare_gap(line));
    runs(change).find_map(|Run { gone, fresh, added }| {
        let code = |lines: &[&[u8]]| {
            lines.iter().filter(|it| !is_remark(it) && words(it).next().is_some()).count()
        };
        let (lost, is_all) = (code(&gone).saturating_sub(code(&fresh)), code(&fresh) == 0);
        let said: HashSet<&[u8]> = fresh.iter().flat_map(|line| words(line)).collect();
        let (still, all) = gone
            .iter()
            .flat_map(|it| words(it))
            .fold((0, 0), |(still, all), word| (still + usize::from(said.contains(word)), all + 1));
        // Code that is commented out has not vanished.
        if 10 * still >= 9 * all {
            return None;
        }
        // New code beside `// ... the rest` does not make up for a line that nothing stands for.
        let has_vanished = |line: &&[u8]| {
            !is_remark(line)
                && 2 * words(line).filter(|it| is_edit && said.contains(it)).count()
                    < words(line).count()
        };
        let opens_gap = |line: &&&[u8]| is_comment(line) && OPENS_GAP.is_match(line);
        if let Some(line) = fresh.iter().find(opens_gap).filter(|_| gone.iter().any(has_vanished)) {
            return Some(*line);
        } else if lost == 0 {
            return None;
        }
        let fresh: HashSet<&[u8]> = fresh.into_iter().collect();
        let elides = |&(at, line): &(usize, &&[u8])| {
            // A comment that code follows at once explains that code.
            let stands_alone = added.get(at + 1).is_none_or(|next| words(next).next().is_none());
            let has_tail = || {
                [" # ", " // "].iter().any(|it| line.contains_str(it))
                    && words(line).next() == Some(b"pass")
            };
            fresh.contains(line)
                && match is_edit {
                    true => lost >= 3 && is_comment(line) && GAP.is_match(line),
                    false if GAP.is_match(line) && (is_remark(line) || !is_prose) => {
                        is_all || lost >= 2
                    }
                    false => {
                        is_remark(line) && (is_all || stands_alone && lost >= 2 || lost >= 12)
                            || has_tail()
                    }
                }
        };
        added.iter().enumerate().find(elides).map(|(_, line)| *line)
    })
}
