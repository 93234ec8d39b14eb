//! From a report of a fault to the functions that its fix is likely to change.
//!
//! Ranking keeps no text. This second look reads the best functions: whether they decide anything or only
//! declare and describe, what they have to do with each other, and whether commits about the same subject
//! have changed their files. The weights are log-odds, fitted to real fixes: see docs/choose.md.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use bstr::ByteSlice;
use document::{Language, Role};
use hashbrown::{HashMap, HashSet};
use memchr::memmem::Finder;
use rank::Query;
use syntax::Kind;
use syntax::words::{is_stop_word, leading_word, words};

use super::parts::{Unit, units};
use super::source::Source;

/// So many of the best files and functions are read.
const MOST_FILES: usize = 80;
const MOST_FUNCTIONS: usize = 700;
/// The others are compared with so many of the best functions.
const LEADERS: usize = 12;
/// A name that more functions use says nothing of how they are related.
const MOST_USERS: f32 = 30.0;
/// The branches of a larger file are counted in its start.
const LONGEST_SAMPLE: usize = 64 << 10;
/// Each costs two runs of git.
const MOST_DIRECTORIES: usize = 4;
/// A fix often has a second edit in a less likely place, so the odds are flattened.
const TEMPERATURE: f32 = 1.18;

static QUOTES: LazyLock<Finder> = LazyLock::new(|| Finder::new("\"\"\""));

pub type History = HashMap<PathBuf, f32>;

struct Function<'a> {
    source: usize,
    unit: Unit,
    name: &'a [u8],
    /// The log-odds that its file and its own text give it.
    odds: f32,
    /// Those outside its comments, in order, and each once.
    names: Vec<&'a [u8]>,
}

/// By their paths, how much the files of `directories` have been changed for the question's subject.
/// Outside a checkout, or with no git, that is simply not known.
pub fn history<'a>(query: &Query, directories: impl Iterator<Item = &'a Path>) -> History {
    let weigh =
        |subjects: &[&[u8]]| query.match_titles(subjects).iter().map(|it| it * it / 25.0).collect();
    let known = directories.take(MOST_DIRECTORIES).map(|it| sources::weigh_by_commits(it, weigh));
    known.flatten().flatten().collect()
}

/// Scores the spans of the `best` files again. Source only competes with source, so tests and docs keep
/// their share.
pub fn weigh(question: &str, history: &History, sources: &mut [Source], best: &[usize]) {
    let functions = read(sources, best, history);
    let odds = with_relations(question, &functions);
    let most = odds.iter().copied().fold(f32::MIN, f32::max);
    let weights: Vec<f32> = odds.iter().map(|odds| ((odds - most) / TEMPERATURE).exp()).collect();
    let scale = functions.iter().map(|it| it.unit.score).sum::<f32>() / weights.iter().sum::<f32>();
    let changes: Vec<_> = functions.into_iter().map(|it| (it.source, it.unit)).collect();
    for ((index, unit), weight) in changes.into_iter().zip(weights) {
        let (source, score) = (&mut sources[index], weight * scale);
        source.spans[unit.spans].iter_mut().for_each(|span| span.score *= score / unit.score);
        source.score += score - unit.score;
    }
}

fn read<'a>(sources: &'a [Source], best: &[usize], history: &History) -> Vec<Function<'a>> {
    let files = best.iter().copied().take(MOST_FILES).enumerate();
    let mut all: Vec<(f32, f32, usize, Unit)> = Vec::new();
    let is_source = |it: &Source| it.role == Role::Source && it.language.is_code();
    for (place, index) in files.filter(|&(_, index)| is_source(&sources[index])) {
        let source = &sources[index];
        let sample = &source.text()[..source.text().len().min(LONGEST_SAMPLE)];
        let branches = sample.lines().filter(|line| is_branch(line)).count();
        let commits = source.item.origin.path().and_then(|path| history.get(path));
        let matched = source.score.max(1e-9).ln();
        let of_file = 0.35 * matched - 0.026 * matched * matched - 0.48 * (place as f32).ln_1p()
            + 0.39 * ((branches + 1) as f32 / (sample.len() as f32 / 1000.0 + 1.0)).ln()
            - 0.2 * (source.text().len() as f32).ln_1p()
            + 0.63 * commits.map_or(0.0, |weight| weight.ln_1p());
        let own = units(source, &source.spans).into_iter();
        all.extend(own.filter(|it| it.score > 1e-9 && !it.runs.is_empty()).map(|unit| {
            let bytes: usize = unit.runs.iter().map(|run| source.lines().bytes(run.clone())).sum();
            (unit.score / (bytes as f32 + 200.0).sqrt(), of_file, index, unit)
        }));
    }
    all.sort_by(|a, b| b.0.total_cmp(&a.0));
    all.truncate(MOST_FUNCTIONS);
    let function = |(_, of_file, index, unit): (f32, f32, usize, Unit)| {
        let (source, mut names) = (&sources[index], Vec::new());
        let quotes_in = |text: &[u8]| match source.language {
            Language::Python => QUOTES.find_iter(text).count(),
            _ => 0,
        };
        // A part of a long function may start inside its docstring.
        let mut is_docstring = quotes_in(source.lines().text(0..unit.runs[0].start)) % 2 == 1;
        let (mut bytes, mut code, mut branches) = (20.0, 20.0f32, 0.0f32);
        for line in unit.runs.iter().flat_map(|run| source.lines().text(run.clone()).lines()) {
            let quotes = quotes_in(line);
            bytes += line.len() as f32 + 1.0;
            if !is_docstring && quotes == 0 && !source.language.is_comment(line) {
                code += line.len() as f32 + 1.0;
                branches += f32::from(is_branch(line));
                names.extend(words(line).map(|(start, end)| &line[start..end]));
            }
            is_docstring ^= quotes % 2 == 1;
        }
        names.retain(|name| name.len() > 1 && !name[0].is_ascii_digit());
        names.sort_unstable();
        names.dedup();
        let structure = source.structure();
        let owner = structure.blocks[unit.spans.start].owner.map(|it| &structure.definitions[it]);
        let odds = of_file
            + 0.85 * (unit.score / source.score).ln()
            + 0.7 * (code / bytes).ln()
            + 0.4 * code.ln()
            - 0.77 * (names.len() as f32).ln_1p()
            + 0.25 * branches.ln_1p()
            + 0.36 * f32::from(owner.is_some_and(|it| it.kind == Kind::Type));
        let name = owner.map_or("", |it| &it.name).as_bytes();
        Function { source: index, unit, name, odds, names }
    };
    all.into_iter().map(function).collect()
}

fn is_branch(line: &[u8]) -> bool {
    let line = line.trim_ascii_start();
    matches!(
        leading_word(line.strip_prefix(b"} ").unwrap_or(line)).0,
        b"if"
            | b"else"
            | b"elif"
            | b"elsif"
            | b"unless"
            | b"for"
            | b"foreach"
            | b"while"
            | b"match"
            | b"switch"
            | b"case"
            | b"when"
            | b"try"
    )
}

/// The odds of each function, with what it shares with the question and with the leaders.
fn with_relations(question: &str, functions: &[Function]) -> Vec<f32> {
    let (mut users, mut namesakes) = (HashMap::<&[u8], f32>::new(), HashMap::<&[u8], f32>::new());
    for function in functions {
        function.names.iter().for_each(|name| *users.entry(name).or_default() += 1.0);
        *namesakes.entry(function.name).or_default() += 1.0;
    }
    let said = words(question.as_bytes()).filter_map(|(start, end)| question.get(start..end));
    let said: HashSet<&[u8]> = said.filter(|it| !is_stop_word(it)).map(str::as_bytes).collect();
    let mut leaders: Vec<&Function> = functions.iter().collect();
    leaders.sort_by(|a, b| b.unit.score.total_cmp(&a.unit.score));
    leaders.truncate(LEADERS);
    let total: f32 = leaders.iter().map(|it| it.unit.score).sum();

    let odds = |own: &Function| {
        let rare: Vec<&[u8]> =
            own.names.iter().copied().filter(|it| users[it] < MOST_USERS).collect();
        let (mut alike, mut called, mut repeated) = (0.0, 0.0, 0.0);
        for leader in leaders.iter().filter(|&&leader| !std::ptr::eq(leader, own)) {
            let share = leader.unit.score / total;
            let uses = |name: &[u8]| leader.names.binary_search(&name).is_ok();
            alike +=
                share * rare.iter().filter(|it| uses(it)).map(|it| 1.0 / users[it]).sum::<f32>();
            if leader.name != own.name && uses(own.name) {
                called += share / namesakes[own.name];
            } else if leader.name == own.name && !own.name.is_empty() && leader.source != own.source
            {
                repeated += share / namesakes[own.name].sqrt();
            }
        }
        let quoted =
            own.names.iter().filter(|it| said.contains(*it)).map(|it| users[it].powf(-0.5));
        let scaled = |sum: f32| (10.0 * sum).ln_1p();
        own.odds + 0.38 * scaled(quoted.sum()) + 0.25 * scaled(alike) + 0.44 * scaled(called)
            - 0.42 * scaled(repeated)
    };
    functions.iter().map(odds).collect()
}
