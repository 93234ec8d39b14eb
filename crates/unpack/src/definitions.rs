//! A block that holds only whole definitions stands for those, not for the file.

use bstr::ByteSlice;
use document::Language;
use syntax::{Definition, Kind, Structure};

use crate::file::Hunk;
use crate::lines::{indentation, is_blank};
use crate::loss;
use crate::original::split_end;

/// The lines of `old` with the definitions of `block` in place of their namesakes, and their names.
/// `None` unless the block holds nothing else, `old` has each exactly once, and `old` has more.
pub fn merged(language: Language, old: &[u8], block: &[u8]) -> Option<(Vec<Vec<u8>>, Vec<String>)> {
    if !language.is_code() {
        return None;
    }
    let new = Structure::of(language, block);
    if !new.holds_only_definitions(language, block) {
        return None;
    }
    let structure = Structure::of(language, old);
    let [old_lines, new_lines]: [Vec<&[u8]>; 2] =
        [old, block].map(|text| text.lines_with_terminator().map(|it| split_end(it).0).collect());
    let namesake = |ours: &Definition| match structure.find(&new.qualified(ours))[..] {
        [its] if its.kind == ours.kind && ours.kind != Kind::Value => Some(its),
        _ => None,
    };
    let outermost = new.definitions.iter().filter(|it| it.parent.is_none());
    let mut pairs: Vec<(&Definition, &Definition)> =
        outermost.map(|ours| Some((namesake(ours)?, ours))).collect::<Option<_>>()?;
    pairs.sort_by_key(|(its, _)| its.lines.start);

    let (mut lines, mut done, mut has_more) = (Vec::new(), 0, false);
    for (its, ours) in &pairs {
        // Comments and attributes above a definition stay, unless the block gives its own.
        let start = if ours.lines.start < ours.signature.start {
            its.lines.start
        } else {
            its.signature.start
        };
        let (kept, replaced) = (old_lines.get(done..start)?, old_lines.get(start..its.lines.end)?);
        let (drop, add) =
            (new_lines.get(ours.signature.start)?, old_lines.get(its.signature.start)?);
        let shift = |line: &&[u8]| match is_blank(line) {
            true => Some(line.to_vec()),
            false => Some([indentation(add), line.strip_prefix(indentation(drop))?].concat()),
        };
        let shifted: Vec<Vec<u8>> =
            new_lines.get(ours.lines.clone())?.iter().map(shift).collect::<Option<_>>()?;
        let change = Hunk::between(replaced, &Vec::from_iter(shifted.iter().map(|it| &**it)));
        let is_member = |it: &&Definition| {
            it.kind != Kind::Value && structure.ancestry(it).skip(1).any(|outer| outer == *its)
        };
        let has = |member: &Definition| new.definitions.iter().any(|it| it.name == member.name);
        let lacks_members =
            its.kind == Kind::Type && !structure.definitions.iter().filter(is_member).all(has);
        let is_unbalanced = |text: &[Vec<u8>]| {
            let count =
                |brace: &str| text.iter().map(|line| line.find_iter(brace).count()).sum::<usize>();
            count("{") != count("}")
        };
        if lacks_members
            || is_unbalanced(&shifted) && new.has_errors
            || loss::of_change(&Hunk { lines: change, ..Hunk::default() }, language).is_some()
        {
            return None;
        }
        has_more |= !kept.iter().all(|line| is_blank(line));
        lines.extend(kept.iter().map(|line| line.to_vec()).chain(shifted));
        done = its.lines.end;
    }
    has_more |= !old_lines[done..].iter().all(|line| is_blank(line));
    lines.extend(old_lines[done..].iter().map(|line| line.to_vec()));
    let is_stray =
        |(row, line): (usize, &&[u8])| !is_blank(line) && new.around(row).next().is_none();
    let names = pairs.iter().map(|(its, _)| structure.qualified(its)).collect();
    // A comment of its own, such as a licence, shows that the block was meant as the file.
    let is_file = new_lines.iter().enumerate().any(|it| is_stray(it) && old_lines.contains(it.1));
    (has_more && !is_file).then_some((lines, names))
}
