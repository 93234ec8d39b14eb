//! The evidence that a file matters to the question, and what each piece of it weighs.
//!
//! The weights are log-odds. They were fitted by softmax regression to the fixed files of public
//! bug reports on Django, SymPy and Sphinx, from SWE-bench, and then rounded.

use crate::bm25::{Scores, dot};
use crate::project::{Project, Scale};
use crate::query::Shape;
use crate::scan::Summary;
use crate::spans::BestChunks;
use crate::stems::stem;
use crate::subject;
use document::Role;
use document::paths::module_name;
use syntax::Kind;

const TEXT: Scores = [1.7, 0.7, 0.2, 0.0, 0.0, 0.4, 0.85, 0.05];
const BEST_CHUNK: Scores = [1.05, 0.9, 0.0, 0.0, 0.25, 0.5, 0.0, 0.25];
const PATH: Scores = [1.5, 0.95, 0.1, 1.1, 0.35, 0.35, 0.45, 0.35];

#[derive(Default)]
pub(crate) struct Signals {
    pub text: Scores,
    pub best_chunk: Scores,
    pub path: Scores,
    /// It defines symbols that the title names, and that the rest of the question names.
    pub defines: [f32; 2],
    pub best_definition: f32,
    /// The best chunk, counting the names of its function and class.
    pub best_function: f32,
    /// How much of the title the file covers, and the chunk that covers most.
    pub coverage: [f32; 2],
    /// It is among the few source files that have a word of the title, or an identifier.
    pub rare_words: f32,
    pub rare_names: f32,
    /// Its name holds a word of the title, as `polytools` holds "poly".
    pub name_resembles: bool,
    /// The name of its directory is a word of the question.
    pub directory_is_said: bool,
}

impl Signals {
    pub fn of(project: &Project, file: usize, best_chunk: Scores, chunks: &BestChunks) -> Self {
        let summary = project.files[file];
        let mut signals = Self {
            text: project.text.score(summary.text_hits(), summary.bytes),
            path: project.paths.score(summary.path_hits(), summary.path.len()),
            best_chunk,
            best_function: chunks.function,
            coverage: [project.coverage(summary.text_hits()), chunks.coverage],
            ..Self::default()
        };
        let name = |definition| project.symbols.named(summary, definition, &project.text);
        let mut defined: Vec<_> =
            summary.definitions.iter().map(name).filter(|named| named.at_all > 0.0).collect();
        defined.sort_by_key(|named| named.symbol);
        defined.dedup_by_key(|named| named.symbol);
        for named in defined {
            signals.defines = [signals.defines[0] + named.title, signals.defines[1] + named.body];
            signals.best_definition = signals.best_definition.max(named.title);
        }
        if summary.role == Role::Source {
            for hit in summary.text_hits() {
                let (term, share) = (
                    &project.query.terms[hit.term()],
                    1.0 / (project.sources_with[hit.term()] + 0.5),
                );
                signals.rare_words +=
                    f32::from(term.is_title_word()) * share * hit.count() / (hit.count() + 1.0);
                signals.rare_names += f32::from(term.shape == Shape::Name) * share;
            }
        }
        if summary.role > Role::Test {
            return signals;
        }
        let directory = summary.path.rsplit('/').nth(1).map(|name| stem(name.as_bytes()));
        signals.directory_is_said =
            directory.is_some_and(|it| project.query.term_ids.contains_key(&it));
        let name = module_name(&summary.path).to_ascii_lowercase();
        let resembles = |word: &String| {
            name.contains(word)
                || word.contains(&name)
                || name.bytes().zip(word.bytes()).take_while(|(a, b)| a == b).count() >= 5
        };
        signals.name_resembles =
            name.len() >= 4 && project.query.long_title_words.iter().any(resembles);
        signals
    }
}

/// The log-odds of each file, from its own evidence. `all` is that of the files that match.
pub(crate) fn odds(project: &Project, all: &[Signals]) -> Vec<f32> {
    let all = || project.matching.iter().copied().zip(all);
    let scale = |scores: fn(&Signals) -> &Scores| {
        Scale::new(project, all().map(|(file, it)| (file, scores(it))), 4.0)
    };
    let (text, best_chunk, path) =
        (scale(|s| &s.text), scale(|s| &s.best_chunk), scale(|s| &s.path));
    let defines = Scale::new(project, all().map(|(file, it)| (file, &it.defines)), 0.5);
    let mut odds = vec![0.0; project.files.len()];
    for (file, signals) in all() {
        let (pointed, is_wanted) = (&project.pointed[file], project.is_wanted(file));
        odds[file] = dot(&text.apply(&signals.text, is_wanted), &TEXT)
            + dot(&best_chunk.apply(&signals.best_chunk, is_wanted), &BEST_CHUNK)
            + dot(&path.apply(&signals.path, is_wanted), &PATH)
            + dot(&defines.apply(&signals.defines, is_wanted), &[0.55, 0.75])
            + 0.4 * signals.best_definition
            + 1.3 * signals.best_function
            + dot(&signals.coverage, &[0.65, 0.6])
            + 0.25 * f32::from(signals.directory_is_said)
            + 1.2 * signals.rare_words.sqrt()
            + 0.3 * signals.rare_names.sqrt()
            + 0.2 * f32::from(signals.name_resembles)
            + 0.3 * pointed.path
            + 0.8 * pointed.path_in_title
            + 0.15 * pointed.module
            + 1.35 * pointed.frame
            + 0.17 * (project.importers[file] as f32).ln_1p()
            + subject::odds(project, project.files[file])
            + prior(project, file);
    }
    odds
}

/// Tests and docs repeat a question's words more than the code that it is about does, so they
/// start behind unless they are asked for. These numbers are chosen, not fitted: every fix in the
/// reports is to source, so a fit would bury all else.
fn prior(project: &Project, file: usize) -> f32 {
    let (summary, intent) = (project.files[file], &project.query.intent);
    let behind = match summary.role {
        Role::Source if !summary.language.is_code() => return -1.1,
        Role::Source if only_declares(summary) => return -2.0,
        Role::Source if !has_function(summary) && !summary.is_sketch() => return -0.6,
        Role::Source => return 0.0,
        role if role < Role::Vendored => 4.5,
        _ => 7.0,
    } + 2.5 * f32::from(intent.is_report);
    let asked = intent.asks_for(summary.role);
    let named = project.pointed[file].path_in_title;
    // The README, licence and settings at the top are the project's own.
    let is_placed = matches!(summary.role, Role::Readme | Role::Config | Role::Data);
    let depth = if is_placed { summary.path.matches('/').count().min(3) } else { 0 };
    3.5 * (asked.powi(3) + named) - 0.4 * depth as f32 - behind * (1.0 - asked.max(named))
}

/// A header or a stub describes code in the user's words, but what happens is decided elsewhere.
fn only_declares(summary: &Summary) -> bool {
    let ends_in = |endings: &[&str]| endings.iter().any(|ending| summary.path.ends_with(ending));
    ends_in(&[".d.ts", ".pyi"]) || ends_in(&[".h", ".hh", ".hpp"]) && !has_function(summary)
}

fn has_function(summary: &Summary) -> bool {
    summary.definitions.iter().any(|definition| definition.kind == Kind::Function)
}
