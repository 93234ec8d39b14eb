//! Diffs: whole hunks and files go, never parts of a hunk, so the rest is still a patch. `git apply`
//! and `patch` pass over the marks, as over any text between files.

mod parse;

use std::ops::Range;

use document::Role;
use hashbrown::{HashMap, HashSet};
use parse::Section;

use crate::input::{Input, Stop};
use crate::job::Job;
use crate::query::Words;
use format::marks;

pub fn shrink(job: &mut Job, input: &mut Input) -> Result<(), Stop> {
    if job.copy_if_it_fits(input)? {
        return Ok(());
    }
    let text = input.hold_lines()?;
    let sections = parse::sections(text).map_err(Stop::NotOfKind)?;
    let roles: Vec<_> = sections.iter().map(|it| role(it, &text[it.bytes.clone()])).collect();
    let reason = |at: usize| reason_to_cut(&sections[at], roles[at]);
    let units = ranked_units(job, text, &sections, &roles);

    let render = |bytes: usize, names_files: bool| {
        let (mut kept, mut used) = (vec![Vec::<&Range<usize>>::new(); sections.len()], 0);
        for unit in &units {
            let is_new = |(at, _): &&(usize, Range<usize>)| kept[*at].is_empty();
            let headers =
                unit.parts.iter().filter(is_new).map(|(at, _)| sections[*at].header().len());
            let size = unit.bytes + headers.sum::<usize>();
            if used + size <= bytes {
                used += size;
                unit.parts.iter().for_each(|(at, part)| kept[*at].push(part));
            }
        }
        let (mut out, mut start) = (String::new(), 0);
        for run in kept.chunk_by_mut(|a, b| a.is_empty() && b.is_empty()) {
            let (range, section) = (start..start + run.len(), &sections[start]);
            start = range.end;
            if !run[0].is_empty() {
                run[0].sort_by_key(|part| part.start);
                out += &text[section.header()];
                out.extend(run[0].iter().map(|&part| &text[part.clone()]));
                // Between two hunks, a mark would end the file's patch.
                let is_gone = |start: &&usize| {
                    run[0][..run[0].partition_point(|it| it.start <= **start)]
                        .last()
                        .is_none_or(|it| it.end <= **start)
                };
                let gone = section.hunks.iter().filter(is_gone).count() as u64;
                out.extend((gone > 0).then(|| marks::count(gone, "hunk") + "\n"));
            } else if names_files {
                out.extend(range.map(|at| mark(&sections[at..=at], reason(at))));
            } else {
                out += &mark(&sections[range.clone()], reason(range.start));
            }
        }
        out
    };
    // A line for each file that goes, unless those lines would leave little room for the others.
    let names = render(0, true);
    let size = |unit: &Unit| unit.bytes + sections[unit.parts[0].0].header().len();
    let names_files = job.fits(&names.repeat(2))?
        || units.iter().all(|unit| size(unit) > job.room()) && job.fits(&names)?;
    let cut = job.fullest(job.room(), text.len(), |bytes| render(bytes, names_files))?;
    job.write_cut(cut, sections.iter().map(|section| section.lines).sum())?;
    Ok(())
}

/// What stays or goes together: a hunk, or else all the sections of a path that has several, since a
/// later commit's change needs the earlier one.
struct Unit {
    /// Each with the index of its section. The headers are not part of them.
    parts: Vec<(usize, Range<usize>)>,
    bytes: usize,
    words: Words,
    /// What it tells for each byte.
    worth: f32,
}

/// Those with the words of the question come first. Then a hunk is worth more if it changes more
/// words, and less if its file has better ones or another hunk makes the same edit.
fn ranked_units(
    job: &mut Job,
    text: &str,
    sections: &[Section],
    roles: &[Option<Role>],
) -> Vec<Unit> {
    let (mut groups, mut by_path): (Vec<Vec<usize>>, HashMap<&str, usize>) = Default::default();
    for (at, section) in sections.iter().enumerate() {
        let next = groups.len();
        let index =
            section.path.as_deref().map_or(next, |path| *by_path.entry(path).or_insert(next));
        groups.resize_with(next.max(index + 1), Vec::new);
        groups[index].push(at);
    }
    groups
        .retain(|group| group.iter().all(|&at| reason_to_cut(&sections[at], roles[at]).is_none()));
    let (mut units, mut edits) = (Vec::new(), HashMap::<Vec<&str>, f32>::new());
    for group in groups {
        let (first, start) = (&sections[group[0]], units.len());
        let body = |&at: &usize| (at, sections[at].header().end..sections[at].bytes.end);
        let ends = first.hunks.iter().skip(1).chain([&first.bytes.end]);
        let all: Vec<Vec<_>> = match group[..] {
            [at] if first.hunks.len() > 1 => {
                first.hunks.iter().zip(ends).map(|(&start, &end)| vec![(at, start..end)]).collect()
            }
            _ => vec![group.iter().map(body).collect()],
        };
        let is_secondary = roles[group[0]].is_some_and(|role| role > Role::Config)
            || first.added == 0 && first.removed > 50;
        let of_header = job.query.see(&text[first.header()]);
        for parts in all {
            let texts = || parts.iter().map(|(_, part)| &text[part.clone()]);
            let bytes = texts().map(str::len).sum();
            let words = texts().fold(of_header, |words, part| words | job.query.see(part));
            let edit = changed_words(texts().flat_map(str::lines));
            let told = (1.0 + edit.len() as f32).sqrt();
            let repeats = *edits.entry(edit).and_modify(|it| *it += 1.0).or_insert(1.0);
            let cost = (bytes + 200) as f32 * repeats * if is_secondary { 4.0 } else { 1.0 };
            units.push(Unit { parts, bytes, words, worth: told / cost });
        }
        units[start..].sort_by(|a, b| b.worth.total_cmp(&a.worth));
        for (place, unit) in units[start..].iter_mut().enumerate() {
            unit.worth /= (1.0 + place as f32).sqrt();
        }
    }
    let weight = |unit: &Unit| job.query.weight(unit.words);
    units.sort_by(|a, b| weight(b).total_cmp(&weight(a)).then(b.worth.total_cmp(&a.worth)));
    units
}

/// Those that are only on the removed lines or only on the added ones, in order.
fn changed_words<'a>(lines: impl Iterator<Item = &'a str> + Clone) -> Vec<&'a str> {
    let [removed, added] = ['-', '+'].map(|sign| {
        let own = lines.clone().filter_map(|line| line.strip_prefix(sign));
        own.flat_map(|line| line.split(|c: char| !c.is_alphanumeric() && c != '_'))
            .collect::<HashSet<_>>()
    });
    let mut words: Vec<&str> = removed.symmetric_difference(&added).copied().collect();
    words.sort_unstable();
    words
}

/// A generator signs the top of its file, so only a hunk that starts there is looked at.
fn role(section: &Section, text: &str) -> Option<Role> {
    let mut hunk = text.lines().skip_while(|line| !line.starts_with("@@ "));
    let is_at_top = hunk.next().is_some_and(|line| line.contains(" +1,") || line.contains(" +1 "));
    let top = hunk.filter(|line| !line.starts_with('-')).take(if is_at_top { 10 } else { 0 });
    let top: String = top.flat_map(|line| [line.get(1..).unwrap_or(""), "\n"]).collect();
    Some(Role::of(section.path.as_ref()?, top.as_bytes()))
}

/// Why a file tells a model nothing, if it does not.
fn reason_to_cut(section: &Section, role: Option<Role>) -> Option<&'static str> {
    match role? {
        _ if section.is_binary => Some("binary"),
        Role::Lock => Some("lock file"),
        Role::Generated | Role::Minified => Some("generated"),
        _ => None,
    }
}

fn mark(sections: &[Section], reason: Option<&str>) -> String {
    let sum = |count: fn(&Section) -> u64| sections.iter().map(count).sum::<u64>();
    let changes = format!("+{} -{}", sum(|it| it.added), sum(|it| it.removed));
    match (sections, sum(|it| it.path.is_some().into())) {
        (_, 0) => {
            marks::lines(sections[0].first_line, sections[0].first_line + sum(|it| it.lines) - 1)
                + "\n"
        }
        ([Section { path: Some(path), is_binary, .. }], _) => match reason {
            Some(reason) if *is_binary => format!("[{path} cut: {reason}]\n"),
            Some(reason) => format!("[{path} cut: {reason}, {changes}]\n"),
            None => format!("[{path} cut: {changes}]\n"),
        },
        (_, 1) => format!("[1 file cut: {changes}]\n"),
        (_, files) => format!("[{files} files cut: {changes}]\n"),
    }
}
