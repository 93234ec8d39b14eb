//! Diffs: whole files go, never parts of one, so the rest is still a patch. `git apply` and `patch`
//! pass over the marks, as over any text between files.

mod parse;

use document::Role;
use hashbrown::HashMap;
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
    let groups = ranked_groups(job, text, &sections, &roles);

    let render = |bytes: usize, names_files: bool| {
        let (mut kept, mut used) = (vec![false; sections.len()], 0);
        for group in &groups {
            if used + group.bytes <= bytes {
                used += group.bytes;
                group.sections.iter().for_each(|&at| kept[at] = true);
            }
        }
        let (mut out, mut start) = (String::new(), 0);
        for run in kept.chunk_by(|a, b| a == b) {
            let range = start..start + run.len();
            start = range.end;
            if run[0] {
                out += &text[sections[range.start].bytes.start..sections[range.end - 1].bytes.end];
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
    let names_files = job.fits(&names.repeat(2))?
        || groups.iter().all(|it| it.bytes > job.room()) && job.fits(&names)?;
    let cut = job.fullest(job.room(), text.len(), |bytes| render(bytes, names_files))?;
    job.write_cut(cut, sections.iter().map(|section| section.lines).sum())?;
    Ok(())
}

/// The sections of one path. A later commit's change needs the earlier one, so they go together.
#[derive(Default)]
struct Group {
    sections: Vec<usize>,
    bytes: usize,
    words: Words,
    is_noise: bool,
    is_secondary: bool,
}

fn ranked_groups(
    job: &mut Job,
    text: &str,
    sections: &[Section],
    roles: &[Option<Role>],
) -> Vec<Group> {
    let (mut groups, mut by_path): (Vec<Group>, HashMap<&str, usize>) = Default::default();
    for (at, section) in sections.iter().enumerate() {
        let next = groups.len();
        let index =
            section.path.as_deref().map_or(next, |path| *by_path.entry(path).or_insert(next));
        groups.resize_with(next.max(index + 1), Group::default);
        let group = &mut groups[index];
        group.sections.push(at);
        group.bytes += section.bytes.len();
        group.words |= job.query.see(&text[section.bytes.clone()]);
        group.is_noise |= reason_to_cut(section, roles[at]).is_some();
        group.is_secondary |= roles[at].is_some_and(|role| role > Role::Config)
            || section.added == 0 && section.removed > 50;
    }
    groups.retain(|group| !group.is_noise);
    let cost = |group: &Group| group.bytes * if group.is_secondary { 4 } else { 1 };
    let weight = |group: &Group| job.query.weight(group.words);
    groups.sort_by(|a, b| weight(b).total_cmp(&weight(a)).then(cost(a).cmp(&cost(b))));
    groups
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
