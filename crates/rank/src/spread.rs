//! Passes relevance from the best files to the code that they call, import or test. A question
//! names what its author can see, and the cause often lies one step behind that.

use hashbrown::HashMap;

use crate::bm25::PARTS;
use crate::project::{Project, Scale};
use crate::ranked::{Reason, softmax};
use crate::spans::chunk_odds;
use crate::stems::{for_each_part, stem};
use document::Role;
use document::paths::{directory, module_name, module_path, subject_of};

const SEEDS: usize = 10;
/// Flattens the seeds' odds, so that the runners-up pass something on too.
const TEMPERATURE: f32 = 1.5;

/// What one file receives.
#[derive(Clone, Debug, Default)]
pub(crate) struct Received {
    called: f32,
    imported: f32,
    imports: f32,
    /// The best files are in its directory, or near it.
    near: f32,
    test_import: f32,
    test_name: f32,
    test_path: f32,
    /// What the best chunks pass to each name that it defines.
    names: HashMap<u64, f32>,
    /// The strongest link that is worth telling.
    pub reason: Option<(f32, Reason)>,
}

impl Received {
    pub fn odds(&self) -> f32 {
        0.65 * self.called.sqrt()
            + 1.6 * self.imported.sqrt()
            + 0.5 * self.imports.sqrt()
            + 0.95 * self.near
            + 0.4 * self.test_import.sqrt()
            + 0.4 * self.test_name.sqrt()
            + 0.5 * self.test_path
    }

    /// What is added to the odds of a chunk of the definition with this name.
    pub fn odds_of(&self, name: u64) -> f32 {
        1.1 * self.names.get(&name).map_or(0.0, |passed| passed.sqrt())
    }

    fn tell(&mut self, weight: f32, reason: fn(String) -> Reason, path: &str) {
        if weight > self.reason.as_ref().map_or(0.1, |(best, _)| *best) {
            self.reason = Some((weight, reason(path.to_owned())));
        }
    }
}

/// Gives what each file receives. `scale` is that of the chunks.
pub(crate) fn spread(project: &Project, odds: &[f32], scale: &Scale<PARTS>) -> Vec<Received> {
    let mut received = vec![Received::default(); odds.len()];
    let sources = seeds(project, odds, Role::Source);
    follow_calls(project, &sources, scale, &mut received);
    let fame = |file: usize| (1.0 + project.importers[file] as f32).sqrt();
    let homes: Vec<_> = project.files.iter().map(|file| directory(&file.path).as_bytes()).collect();
    for &(seed, weight) in &sources {
        let path = &project.files[seed].path;
        // Or the best file would be overtaken for what it gave away.
        received[seed].near += weight;
        for &target in &project.links.imports[seed] {
            received[target].imported += weight / fame(target);
            received[target].tell(weight / fame(target), Reason::UsedBy, path);
        }
        for &file in project.matching.iter().filter(|&&file| file != seed) {
            let received = &mut received[file];
            if project.links.imports[file].binary_search(&seed).is_ok() {
                received.imports += weight / fame(seed);
                received.tell(weight / fame(seed), Reason::Uses, path);
            }
            if project.files[file].role == Role::Source {
                received.near += weight * nearness(homes[file], homes[seed]);
            }
        }
    }
    follow_tests(project, &seeds(project, odds, Role::Test), &mut received);
    received
}

/// The share of their directories that two paths have in common.
fn nearness(a: &[u8], b: &[u8]) -> f32 {
    let depth = |path: &[u8]| path.iter().filter(|&&byte| byte == b'/').count();
    match depth(&a[..a.iter().zip(b).take_while(|(a, b)| a == b).count()]) {
        0 => f32::from(a.is_empty() && b.is_empty()),
        shared => shared as f32 / depth(a).max(depth(b)) as f32,
    }
}

/// The best files of a role that match at all, each with its share.
fn seeds(project: &Project, odds: &[f32], role: Role) -> Vec<(usize, f32)> {
    let fits = |&file: &usize| {
        project.files[file].role == role && !project.files[file].text_hits().is_empty()
    };
    let mut best: Vec<_> = project.matching.iter().copied().filter(fits).collect();
    best.sort_by(|&a, &b| odds[b].total_cmp(&odds[a]));
    best.truncate(SEEDS);
    best.iter().copied().zip(softmax(best.iter().map(|&file| odds[file] / TEMPERATURE))).collect()
}

fn follow_calls(
    project: &Project,
    seeds: &[(usize, f32)],
    scale: &Scale<PARTS>,
    received: &mut [Received],
) {
    for &(seed, weight) in seeds {
        let summary = project.files[seed];
        let shares = softmax(chunk_odds(project, seed, scale).iter().copied())
            .into_iter()
            .map(|share| share * weight);
        for (chunk, share) in summary.chunks.iter().zip(shares).filter(|&(_, share)| share >= 0.001)
        {
            let own = chunk.owner.map(|owner| summary.definitions[owner as usize].name);
            let mut names: Vec<_> =
                summary.uses_in(chunk).iter().copied().filter(|&name| Some(name) != own).collect();
            names.sort_unstable();
            names.dedup();
            for name in names {
                for (target, likelihood) in project.links.definers(name, seed) {
                    let mut passed = share * likelihood;
                    if target != seed {
                        // A helper that everything calls is seldom the cause.
                        passed /= 1.0 + project.importers[target] as f32 / 30.0;
                        received[target].called += passed;
                        received[target].tell(passed, Reason::UsedBy, &summary.path);
                    }
                    *received[target].names.entry(name).or_default() += passed;
                }
            }
        }
    }
}

/// A test is written in the user's words, and its path and imports name the code that it tests.
fn follow_tests(project: &Project, tests: &[(usize, f32)], received: &mut [Received]) {
    for &(test, weight) in tests {
        let imported = &project.links.imports[test];
        let share = weight / (imported.len() as f32).sqrt();
        imported.iter().for_each(|&file| received[file].test_import += share);
    }
    let stems = |path: &str| {
        let mut stems = Vec::new();
        let words = path.as_bytes().split(|b| b"/.-".contains(b));
        words.for_each(|word| for_each_part(word, |part| stems.push(stem(part))));
        stems
    };
    let paths = tests.iter().map(|&(test, _)| &project.files[test].path);
    let test_words: Vec<_> = paths.map(|path| (stems(path), subject_of(path))).collect();
    for &file in project.matching.iter().filter(|&&it| project.files[it].role == Role::Source) {
        let (summary, received) = (project.files[file], &mut received[file]);
        let own: Vec<_> = module_path(&summary.path).rsplit('/').take(2).flat_map(stems).collect();
        let name = module_name(&summary.path);
        for (&(test, weight), (words, tested)) in tests.iter().zip(&test_words) {
            let path = &project.files[test].path;
            received.test_path += weight
                * own.iter().filter(|part| words.contains(part)).count() as f32
                / own.len().max(1) as f32;
            if *tested == name {
                received.test_name += weight;
                received.tell(weight, Reason::TestedBy, path);
            }
        }
    }
}
