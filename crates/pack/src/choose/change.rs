//! The lines that a change leads to: the changed functions, and then those that use or define what
//! has changed, or are likely to need the same change.
//!
//! The names and the lines of the diff are looked for in every file. The best files are cut into
//! pieces, and each piece is scored. The factors were fitted to real commits, one file of which was
//! held back: see docs/choose.md.

use std::path::Path;

use base::parallel;
use bstr::ByteSlice;
use budget::{MARK_BYTES, Run};
use document::paths::{module_name, subject_of};
use document::{Language, Role};
use hashbrown::HashMap;
use syntax::words::{is_listed, is_stop_word, words};

use super::source::{Lead, Source, Standing};

/// The fewest and the most lines of a piece of a long block.
const PIECE: (usize, usize) = (5, 12);
/// The share of all the scores that goes to the uses of the definitions that have changed.
const FOR_USES: f32 = 0.12;
/// A name that is in more pieces does not tell its uses from those of its namesakes.
const MOST_USES: f32 = 60.0;

/// Files that compete only with each other.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Group {
    Code,
    Changed,
    Tests,
    Docs,
}

/// Each group, its share of the scores, and how many of its files are cut into pieces.
const GROUPS: [(Group, f32, usize); 4] = [
    (Group::Code, 0.7, 64),
    (Group::Changed, 0.07, 64),
    (Group::Tests, 0.09, 12),
    (Group::Docs, 0.02, 4),
];

/// How a term stands in the change.
#[derive(Clone, Copy)]
enum Use {
    /// Only on the removed lines of a hunk, only on the added ones, or on both.
    Removed,
    Added,
    Edited,
    Context,
    Comment,
    /// It names a definition or a file that has changed.
    Definition,
    File,
    /// It is a whole line.
    RemovedLine,
    AddedLine,
    ContextLine,
}

/// What it is worth to find a term of each use elsewhere.
const WORTH: [f32; 10] = [2.0, 1.0, 1.0, 0.5, 0.3, 2.0, 1.0, 2.0, 1.0, 0.5];

/// A name or a line of the change.
#[derive(Default)]
struct Term {
    /// A bit for each `Use`.
    uses: u16,
    /// In how many unchanged files it is.
    files: f32,
}

impl Term {
    fn is(&self, uses: &[Use]) -> bool {
        uses.iter().any(|&one| self.uses >> one as u16 & 1 == 1)
    }

    fn worth(&self) -> f32 {
        let own = WORTH.iter().enumerate().filter(|(bit, _)| self.uses >> bit & 1 == 1);
        own.fold(0.0, |most, (_, &worth)| worth.max(most))
    }
}

/// A hash that is blind to case and underscores, so `max_size` finds `maxSize` and `MAX_SIZE`.
type Key = u64;

fn key(name: &[u8]) -> Key {
    let letters = name.iter().filter(|&&byte| byte != b'_').map(|byte| u64::from(byte | 0x20));
    letters.fold(0xcbf2_9ce4_8422_2325, |hash, byte| (hash ^ byte).wrapping_mul(0x100_0000_01b3))
}

/// Gives `each` the key of each name in `line`, and then that of all of them together.
fn keys(line: &[u8], mut each: impl FnMut(Key, bool)) {
    let mut whole = None;
    for own in words(line).map(|(start, end)| key(&line[start..end])) {
        each(own, false);
        whole = Some((whole.unwrap_or(1_u64).rotate_left(23) ^ own).wrapping_mul(0x9e37_79b9));
    }
    whole.into_iter().for_each(|whole| each(whole, true));
}

/// The keys of the parts of the names in `line`, such as `max` and `size`.
fn parts(line: &[u8]) -> impl Iterator<Item = Key> {
    let goes_on = |a: &u8, b: &u8| !(a.is_ascii_lowercase() && b.is_ascii_uppercase());
    let words = line.split(|byte| !byte.is_ascii_alphanumeric());
    words.flat_map(move |word| word.chunk_by(goes_on)).filter(|part| part.len() > 2).map(key)
}

/// How much it tells to find what is in `count` places.
fn rarity(count: f32) -> f32 {
    count.max(1.0).powf(-0.75)
}

/// A sum of rarities as a factor, which is 1 if nothing was found.
fn factor(sum: f32, power: f32) -> f32 {
    (1.0 + 10.0 * sum).powf(power)
}

fn distinct(mut keys: Vec<Key>) -> Vec<Key> {
    keys.sort_unstable();
    keys.dedup();
    keys
}

struct Change<'a> {
    terms: HashMap<Key, Term>,
    /// The names on the changed lines of code.
    names: Vec<&'a [u8]>,
    paths: Vec<&'a Path>,
}

struct Piece {
    source: usize,
    lines: Run,
    terms: Vec<Key>,
    parts: Vec<Key>,
    /// What it is worth whatever the other pieces hold.
    own: f32,
}

/// The words with which people ask for any review.
const COMMONPLACE: &str = "review change changes changed diff patch branch commit commits pull merge \
    request pr code check look find explain describe summarise summarize write message bug bugs \
    problem problems issue issues mistake mistakes wrong missing anything";

/// What a question about a change says of its subject. "Review this change" says nothing.
pub fn subject_of_question(question: &str) -> String {
    let is_telling = |word: &&str| {
        let bare = word.trim_matches(|c: char| c.is_ascii_punctuation() && c != '`');
        !is_stop_word(bare) && !is_listed(COMMONPLACE, bare)
    };
    let (title, rest) = question.trim().split_once('\n').unwrap_or((question, ""));
    let title: Vec<&str> = title.split_whitespace().filter(is_telling).collect();
    format!("{}\n{rest}", title.join(" ")).trim().into()
}

/// Gives the sources their leads, as far as about `room` bytes can hold them. Returns the indexes of
/// those that have any, the best first.
pub fn lead(sources: &mut [Source], room: usize) -> Vec<usize> {
    let is_diff = |it: &&Source| it.item.section.name == format::names::DIFF.as_bytes();
    let Some(diff) = sources.iter().find(is_diff) else { return Vec::new() };
    let mut change = Change::of(diff.text(), sources);
    let mut leads = change.touched(sources, room);
    let mut totals: HashMap<usize, f32> = HashMap::new();
    leads.iter().for_each(|(index, lead)| *totals.entry(*index).or_default() += lead.score);
    leads.extend(changed_functions(sources, room));
    for (index, lead) in leads {
        sources[index].leads.push(lead);
    }
    let mut best: Vec<(usize, f32)> = totals.into_iter().collect();
    best.sort_by(|a, b| b.1.total_cmp(&a.1).then(a.0.cmp(&b.0)));
    best.into_iter().map(|(index, _)| index).collect()
}

/// The functions around the changed lines. The smallest are urgent, as far as a fifth of the room
/// goes: the diff has their changed lines already.
fn changed_functions(sources: &[Source], room: usize) -> Vec<(usize, Lead)> {
    let mut all: Vec<(usize, usize, Run)> = Vec::new();
    for (index, source) in changed(sources) {
        let mut runs: Vec<Run> = Vec::new();
        for lines in &source.item.lines {
            let count = source.lines().count();
            let near = lines.start().saturating_sub(4).min(count)..count.min(lines.end() + 3);
            let own = (lines.start() - 1).min(count)..count.min(*lines.end());
            let function = source.structure().part(own.clone()).swap_remove(0);
            // New definitions are whole in the diff, and a long function is shown near its change.
            let is_inside =
                source.structure().around(own.start).any(|it| it.signature.start < own.start);
            runs.extend(match function == own {
                true => is_inside.then_some(near),
                false => Some(function),
            });
        }
        runs.dedup();
        all.extend(runs.into_iter().map(|run| (source.lines().bytes(run.clone()), index, run)));
    }
    all.sort_by_key(|(bytes, ..)| *bytes);
    let (count, mut left) = (all.len() as f32, Some(room / 5));
    let lead = |(bytes, index, lines): (usize, usize, Run)| {
        left = left.and_then(|left| left.checked_sub(bytes));
        (index, Lead { lines, score: 0.1 / count, is_urgent: left.is_some() })
    };
    all.into_iter().map(lead).collect()
}

fn changed(sources: &[Source]) -> impl Iterator<Item = (usize, &Source)> {
    sources
        .iter()
        .enumerate()
        .filter(|(_, it)| it.item.is_changed && it.is_verbatim() && it.has_text())
}

fn group_of(source: &Source) -> Option<Group> {
    match source.role {
        _ if !source.is_verbatim() || !source.has_text() => None,
        _ if source.item.is_changed => Some(Group::Changed),
        _ if source.standing < Standing::Relevant => None,
        Role::Test => source.language.is_code().then_some(Group::Tests),
        Role::Docs | Role::Readme if !source.language.is_code() => {
            // What tells of the past need not follow a change.
            let is_it = |name: &&str| stem(source.item.path()).eq_ignore_ascii_case(name);
            (!["changelog", "changes", "history", "news"].iter().any(is_it)).then_some(Group::Docs)
        }
        Role::Source | Role::Config | Role::Example => Some(Group::Code),
        Role::Lock | Role::Minified => None,
        _ => source.language.is_code().then_some(Group::Code),
    }
}

/// Cuts a block where its lines are indented the least, which is between statements.
fn divide(source: &Source, block: Run) -> impl Iterator<Item = Run> {
    let indent = |line: usize| {
        let text = source.lines().text(line..line + 1);
        text.iter().position(|byte| !byte.is_ascii_whitespace()).unwrap_or(0)
    };
    let (mut start, end) = (block.start, block.end.min(source.lines().count()));
    std::iter::from_fn(move || {
        let cuts = start + PIECE.0..(start + PIECE.1 + 1).min(end.saturating_sub(2));
        let cut = cuts.rev().min_by_key(|&line| indent(line - 1).max(indent(line)));
        let next = cut.filter(|_| start + PIECE.1 < end).unwrap_or(end);
        (start < end).then(|| std::mem::replace(&mut start, next)..next)
    })
}

fn stem(path: &Path) -> &str {
    module_name(path.to_str().unwrap_or_default())
}

impl<'a> Change<'a> {
    fn of(diff: &'a [u8], sources: &'a [Source]) -> Self {
        let mut change = Self { terms: HashMap::new(), names: Vec::new(), paths: Vec::new() };
        for file in diff.split_str("\ndiff --git ") {
            let name = file.lines().find(|line| line.starts_with(b"+++ ")).unwrap_or_default();
            let name = name.to_str_lossy();
            if Role::of_machine_text(&name, b"").is_none() {
                let language = Language::of(&name, b"");
                file.split_str("\n@@ ").skip(1).for_each(|hunk| change.read(hunk, language));
            }
        }
        for (_, source) in changed(sources) {
            change.paths.push(source.item.path());
            change.note(key(stem(source.item.path()).as_bytes()), Use::File);
            let lines = source.item.lines.iter().flat_map(|lines| lines.clone());
            let mut around: Vec<&str> = lines
                .filter_map(|line| Some(&*source.structure().around(line - 1).next()?.name))
                .collect();
            around.dedup();
            around.into_iter().for_each(|name| change.note(key(name.as_bytes()), Use::Definition));
        }
        change
    }

    fn note(&mut self, key: Key, how: Use) {
        self.terms.entry(key).or_default().uses |= 1 << how as u16;
    }

    fn read(&mut self, hunk: &'a [u8], language: Language) {
        // Whether each is on a removed line, an added one, an unchanged one or a changed comment.
        let mut seen: HashMap<(Key, bool), [bool; 4]> = HashMap::new();
        for (sign, line) in hunk.lines().skip(1).filter_map(<[u8]>::split_first) {
            let Some(side) = b"-+ ".find_byte(*sign) else { continue };
            let is_comment = language.is_comment(line);
            keys(line, |key, is_line| match is_comment && !is_line {
                true => seen.entry((key, false)).or_default()[3] |= side < 2,
                false => seen.entry((key, is_line)).or_default()[side] = true,
            });
            if side < 2 && !is_comment {
                self.names.extend(words(line).map(|(start, end)| &line[start..end]));
            }
        }
        for ((key, is_line), sides) in seen {
            let how = match (is_line, sides) {
                (true, [true, ..]) => Use::RemovedLine,
                (true, [_, true, ..]) => Use::AddedLine,
                (true, _) => Use::ContextLine,
                (_, [true, true, ..]) => Use::Edited,
                (_, [true, ..]) => Use::Removed,
                (_, [_, true, ..]) => Use::Added,
                (_, [_, _, true, _]) => Use::Context,
                (_, [.., true]) => Use::Comment,
                _ => continue,
            };
            self.note(key, how);
        }
    }

    fn terms_in(&self, text: &[u8]) -> Vec<Key> {
        let mut found = Vec::new();
        for line in text.lines() {
            keys(line, |key, _| found.extend(self.terms.contains_key(&key).then_some(key)));
        }
        distinct(found)
    }

    /// The leads into all but the changed lines, the best for their size first.
    fn touched(&mut self, sources: &[Source], room: usize) -> Vec<(usize, Lead)> {
        let threads = &mut vec![(); parallel::cores()];
        let files: Vec<(usize, Group)> =
            sources.iter().enumerate().filter_map(|(at, it)| Some((at, group_of(it)?))).collect();
        let texts: Vec<&[u8]> = files.iter().map(|&(index, _)| sources[index].text()).collect();
        let found = parallel::map(&texts, threads, |text, ()| self.terms_in(text));
        let of_code = files.iter().zip(&found).filter(|((_, group), _)| *group == Group::Code);
        for key in of_code.flat_map(|(_, keys)| keys) {
            self.terms.get_mut(key).into_iter().for_each(|term| term.files += 1.0);
        }
        // The parts of a name count for more if the name is new, as its definition may be missing.
        let mut novelty: HashMap<Key, f32> = HashMap::new();
        for name in &self.names {
            let own = 1.0 / (1.0 + self.terms.get(&key(name)).map_or(0.0, |term| term.files));
            parts(name).for_each(|part| {
                _ = novelty.entry(part).and_modify(|it| *it = it.max(own)).or_insert(own)
            });
        }

        let common = files.iter().filter(|(_, group)| *group == Group::Code).count() as f32 / 4.0;
        let is_telling =
            |term: &Term| term.files <= common.max(1.0) || term.is(&[Use::Definition, Use::File]);

        let (mut pieces, mut scores) = (Vec::new(), Vec::new());
        for (group, share, most) in GROUPS {
            let members = files.iter().zip(&found).filter(|((_, own), _)| *own == group);
            let mut best: Vec<(usize, f32, f32)> = members
                .filter_map(|(&(index, _), keys)| {
                    let (source, size) =
                        (&sources[index], sources[index].text().len() as f32 + 500.0);
                    let shared = keys.iter().map(|key| rarity(self.terms[key].files)).sum();
                    let tie = self.tie(source, keys, group);
                    let is_related = keys.iter().any(|key| is_telling(&self.terms[key]))
                        || source.item.changed_together > 0.0;
                    let promise = factor(shared, 1.6) * tie * size.powf(-0.3);
                    is_related.then(|| (index, promise, tie * size.powf(-0.65)))
                })
                .collect();
            best.sort_by(|a, b| b.1.total_cmp(&a.1));
            best.truncate(most);
            let cut = |&(index, _, own): &(usize, f32, f32)| {
                self.pieces(index, &sources[index], own, &novelty)
            };
            let own: Vec<Piece> = best.iter().flat_map(cut).collect();
            scores.extend(self.scores(&own, &novelty, share));
            pieces.extend(own);
        }
        self.add_uses(&pieces, &mut scores);

        let bytes =
            |piece: &Piece| sources[piece.source].lines().bytes(piece.lines.clone()) + MARK_BYTES;
        let mut scored: Vec<(Piece, f32)> = pieces.into_iter().zip(scores).collect();
        scored.sort_by(|a, b| (b.1 / bytes(&b.0) as f32).total_cmp(&(a.1 / bytes(&a.0) as f32)));
        let mut left = room;
        let fits = |(piece, _): &(Piece, f32)| {
            left.checked_sub(bytes(piece)).map(|it| left = it).is_some()
        };
        let lead = |(piece, score): (Piece, f32)| {
            (piece.source, Lead { lines: piece.lines, score, is_urgent: false })
        };
        scored.into_iter().take_while(fits).map(lead).collect()
    }

    /// How closely a file is tied to the changed ones, by its name, its place and its history.
    fn tie(&self, source: &Source, found: &[Key], group: Group) -> f32 {
        let (path, own) = (source.item.path(), stem(source.item.path()));
        let steps = |other: &&Path| {
            let shared = path.iter().zip(*other).take_while(|(ours, its)| ours == its).count();
            (path.iter().count() + other.iter().count()).saturating_sub(2 * shared + 2)
        };
        let distance = self.paths.iter().map(steps).min().unwrap_or(0) as f32;
        let imports = found.iter().map(|key| &self.terms[key]).filter(|term| term.is(&[Use::File]));
        let in_code = [Use::Removed, Use::Added, Use::Edited, Use::Context];
        let is_tested =
            |other: &&Path| key(stem(other).as_bytes()) == key(subject_of(own).as_bytes());
        let bonuses = [
            (self.terms.get(&key(own.as_bytes())).is_some_and(|term| term.is(&in_code)), 2.4),
            (self.paths.iter().any(|other| other.extension() == path.extension()), 2.1),
            (source.language.is_code(), 2.5),
            (group == Group::Tests && self.paths.iter().any(is_tested), 4.0),
        ];
        bonuses.iter().filter(|(holds, _)| *holds).map(|(_, bonus)| bonus).product::<f32>()
            * factor(imports.map(|term| rarity(term.files)).sum(), 0.3)
            * factor(source.item.changed_together, 1.0)
            * (1.0 + distance).powf(-0.3)
    }

    /// `worth` is that of the file.
    fn pieces(
        &self,
        index: usize,
        source: &Source,
        worth: f32,
        novelty: &HashMap<Key, f32>,
    ) -> Vec<Piece> {
        let (lines, structure) = (source.lines(), source.structure());
        let overlaps = |a: &Run, b: &Run| a.start < b.end && b.start < a.end;
        let changing = [Use::Removed, Use::Added, Use::Edited, Use::Definition];
        let mut defined: HashMap<usize, f32> = HashMap::new();
        for definition in &structure.definitions {
            let term =
                self.terms.get(&key(definition.name.as_bytes())).filter(|it| it.is(&changing));
            defined.extend(term.map(|term| (definition.signature.start, rarity(term.files))));
        }
        let runs = structure.blocks.iter().flat_map(|block| divide(source, block.lines.clone()));
        let is_new = |run: &Run| {
            let changed = &source.item.lines;
            let next = changed.get(changed.partition_point(|it| *it.end() <= run.start));
            next.is_none_or(|it| *it.start() > run.end)
        };
        let piece = |run: Run| {
            let text = lines.text(run.clone());
            let code: Vec<&[u8]> =
                text.lines().filter(|it| !source.language.is_comment(it)).collect();
            let parts =
                code.iter().flat_map(|line| parts(line)).filter(|it| novelty.contains_key(it));
            let mut preamble = structure.import_lines.iter().chain(&structure.licence);
            let own = worth
                * factor(run.clone().filter_map(|line| defined.get(&line)).sum(), 0.45)
                * (0.6 * code.len() as f32 / run.len() as f32).exp()
                * (run.len() as f32).powf(0.4)
                * if preamble.any(|it| overlaps(it, &run)) { 0.4 } else { 1.0 };
            let (terms, parts) = (self.terms_in(text), distinct(parts.collect()));
            Piece { source: index, lines: run, terms, parts, own }
        };
        runs.filter(is_new).map(piece).collect()
    }

    /// They add up to `share`. The pieces of a file are together and in order.
    fn scores(&self, pieces: &[Piece], novelty: &HashMap<Key, f32>, share: f32) -> Vec<f32> {
        let terms = counted(pieces.iter().flat_map(|piece| &piece.terms));
        let parts = counted(pieces.iter().flat_map(|piece| &piece.parts));
        let sum = |piece: &Piece, weight: &dyn Fn(&Term) -> f32| -> f32 {
            piece.terms.iter().map(|key| weight(&self.terms[key]) * rarity(terms[key])).sum()
        };
        let mut scores: Vec<f32> = Vec::new();
        for file in pieces.chunk_by(|a, b| a.source == b.source) {
            let matches: Vec<f32> = file.iter().map(|piece| sum(piece, &Term::worth)).collect();
            let best = matches.iter().copied().fold(0.0, f32::max);
            scores.extend(file.iter().enumerate().map(|(at, piece)| {
                let of = |how: Use| sum(piece, &|term| f32::from(u8::from(term.is(&[how]))));
                let beside: f32 =
                    [at.wrapping_sub(1), at + 1].iter().filter_map(|&it| matches.get(it)).sum();
                let alike: f32 = piece.parts.iter().map(|it| novelty[it] * rarity(parts[it])).sum();
                // Where the added names are already, the change has less left to do.
                piece.own
                    * factor(matches[at], 1.0)
                    * factor(of(Use::Removed), 0.4)
                    * factor(of(Use::Context), 0.5)
                    * factor(of(Use::Added), -0.5)
                    * factor(3.0 * alike, 0.95)
                    * factor(beside / 2.0, 0.45)
                    * factor(best, 0.55)
            }));
        }
        let total: f32 = scores.iter().sum();
        scores.into_iter().map(|score| share * score / total).collect()
    }

    /// Each changed definition has an equal share, which the pieces that name it divide.
    fn add_uses(&self, pieces: &[Piece], scores: &mut [f32]) {
        let all = pieces.iter().flat_map(|piece| &piece.terms);
        let mut uses = counted(all.filter(|key| self.terms[*key].is(&[Use::Definition])));
        uses.retain(|_, count| *count <= MOST_USES);
        for (piece, score) in pieces.iter().zip(scores) {
            let own: f32 = piece.terms.iter().filter_map(|key| Some(1.0 / uses.get(key)?)).sum();
            *score += FOR_USES * own / uses.len().max(1) as f32;
        }
    }
}

fn counted<'a>(keys: impl Iterator<Item = &'a Key>) -> HashMap<Key, f32> {
    let mut counts = HashMap::new();
    keys.for_each(|key| *counts.entry(*key).or_default() += 1.0);
    counts
}
