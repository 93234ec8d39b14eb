//! The files that matter to a change: what the changed files use, and what uses them.

use hashbrown::{HashMap, HashSet};

use crate::links::Links;
use crate::modules::Modules;
use crate::ranked::{Ranked, Reason, in_path_order, shares};
use crate::scan::Summary;
use document::Role;
use document::paths::{module_name, module_path, subject_of};

const MOST_REASONS: usize = 3;

/// Orders the files that the `changed` ones use, that use them or that test them. `changed` holds
/// indexes of `summaries`, and those files are left out. For the users of a deleted file, scan its
/// old content. Any question, or none, may have been scanned for.
pub fn related(summaries: &[Summary], changed: &[usize]) -> Vec<Ranked> {
    let (files, indexes) = in_path_order(summaries);
    let changed: HashSet<_> = changed.iter().copied().collect();
    let is_changed: Vec<_> = indexes.iter().map(|index| changed.contains(index)).collect();
    let links = Links::following(&files, &Modules::new(&files), |file| {
        is_changed[file] || files[file].role == Role::Source
    });
    let used: Vec<_> = (0..files.len()).map(|file| links.used_by(file)).collect();
    let mut users = vec![0.0f32; files.len()];
    used.iter().flatten().for_each(|&(target, _)| users[target] += 1.0);

    let path = |file: usize| files[file].path.to_string();
    let mut ties = vec![Vec::new(); files.len()];
    for (file, targets) in used.iter().enumerate() {
        for &(target, strength) in targets {
            // A tie to a file that everything uses says little about this change.
            let strength = strength / users[target].powf(0.25);
            match (is_changed[file], is_changed[target]) {
                (true, false) => ties[target].push((strength, Reason::UsedBy(path(file)))),
                (false, true) => ties[file].push((strength, Reason::Uses(path(target)))),
                _ => {}
            }
        }
    }
    for (test, subject) in test_pairs(&files) {
        match (is_changed[test], is_changed[subject]) {
            (true, false) => ties[subject].push((2.0, Reason::TestedBy(path(test)))),
            (false, true) => ties[test].push((2.0, Reason::Tests(path(subject)))),
            _ => {}
        }
    }

    let worth = |file: usize| {
        let role = match files[file].role {
            Role::Source => 1.0,
            role if role < Role::Vendored => 0.6,
            _ => 0.1,
        };
        role * ties[file].iter().map(|(strength, _)| strength).sum::<f32>()
    };
    let mut order: Vec<_> = (0..files.len())
        .filter(|&file| !ties[file].is_empty())
        .map(|file| (file, worth(file)))
        .collect();
    order.sort_by(|a, b| b.1.total_cmp(&a.1));

    let changed_files =
        || files.iter().zip(&is_changed).filter_map(|(file, &is)| is.then_some(file));
    let wanted: HashSet<_> = changed_files().flat_map(|file| file.uses.iter().copied()).collect();
    let scores = shares(order.iter().map(|(_, worth)| worth * worth));
    let ranked = order.iter().zip(scores).map(|(&(file, _), score)| {
        let summary = files[file];
        let parts = shares(summary.chunks.iter().map(|chunk| {
            let is_used = chunk
                .owner
                .is_some_and(|owner| wanted.contains(&summary.definitions[owner as usize].name));
            let uses = summary
                .uses_in(chunk)
                .iter()
                .any(|&name| links.definers(name, file).any(|(at, _)| is_changed[at]));
            (chunk.bytes.len() as f32).sqrt() * if is_used || uses { 20.0 } else { 1.0 }
        }));
        let mut reasons = std::mem::take(&mut ties[file]);
        reasons.sort_by(|a, b| b.0.total_cmp(&a.0));
        let reasons = reasons.into_iter().take(MOST_REASONS).map(|(_, reason)| reason).collect();
        Ranked::new(indexes[file], summary, score, reasons, &parts)
    });
    ranked.collect()
}

/// Each test file with the source file that it is named after.
fn test_pairs(files: &[&Summary]) -> Vec<(usize, usize)> {
    let mut by_name = HashMap::<&str, Vec<usize>>::new();
    for (index, file) in files
        .iter()
        .enumerate()
        .filter(|(_, file)| file.role == Role::Source && file.language.is_code())
    {
        by_name.entry(module_name(&file.path)).or_default().push(index);
    }
    let subject = |test: usize| {
        let namesakes = by_name.get(subject_of(&files[test].path))?;
        if let [only] = namesakes[..] {
            return Some(only);
        }
        // Among namesakes, it is the one whose directory is also on the test's path.
        let at = namesakes.partition_point(|&file| file < test);
        let near = namesakes[at.saturating_sub(16)..].iter().take(32).copied();
        let shares_directory = |file: &usize| {
            let directory = module_path(&files[*file].path).rsplit('/').nth(1);
            directory
                .is_some_and(|directory| files[test].path.split('/').any(|part| part == directory))
        };
        near.filter(shares_directory).min_by_key(|file| file.abs_diff(test))
    };
    (0..files.len())
        .filter(|&file| files[file].role == Role::Test)
        .filter_map(|test| Some((test, subject(test)?)))
        .collect()
}
