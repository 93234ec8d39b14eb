//! The order of a project's files when there is no question.

use std::borrow::Borrow;

use crate::links::Links;
use crate::modules::Modules;
use crate::ranked::{Ranked, Reason, in_path_order, shares};
use crate::scan::Summary;
use document::Role;
use document::paths::split_name;

/// Orders every file: the README and the manifest, then source with the most central first, and
/// then the other roles in the order of [`Role`]. Any question, or none, may have been scanned for.
pub fn overview(summaries: &[impl Borrow<Summary>]) -> Vec<Ranked> {
    let (files, indexes) = in_path_order(summaries);
    let links = Links::new(&files, &Modules::new(&files));
    let (mut users, mut weight) = (vec![0; files.len()], vec![0.0f32; files.len()]);
    for file in (0..files.len()).filter(|&file| files[file].role == Role::Source) {
        let used = links.used_by(file);
        // A file that ties many others together explains as much as one that many use.
        weight[file] += 0.3 * used.len() as f32;
        for (target, strength) in used {
            users[target] += 1;
            weight[target] += strength.min(1.0);
        }
    }
    let depth = |file: usize| files[file].path.matches('/').count();
    let top = (0..files.len()).map(depth).min().unwrap_or(0);
    let key = |file: usize| {
        let (summary, depth) = (files[file], depth(file) - top);
        let stem = split_name(&summary.path).0;
        let tier = match summary.role {
            Role::Readme if depth > 0 => Role::Docs,
            Role::Config if depth == 0 && MANIFESTS.contains(&stem) => Role::Readme,
            role => role,
        };
        let worth = match summary.role {
            Role::Readme => 2.0 - depth as f32 - summary.path.len() as f32 / 1000.0,
            Role::Source if summary.language.is_code() => {
                let is_entry = depth <= 2
                    && matches!(stem, "main" | "lib" | "index" | "__main__" | "app" | "cli");
                weight[file].ln_1p()
                    + 0.4 * (summary.bytes.min(8000) as f32).ln_1p()
                    + f32::from(is_entry)
                    - 0.3 * depth as f32
            }
            _ => -(depth as f32) - f32::from(summary.path.starts_with('.')),
        };
        (tier, worth)
    };
    let mut order: Vec<_> = (0..files.len()).map(|file| (file, key(file))).collect();
    order.sort_by(|(_, a), (_, b)| a.0.cmp(&b.0).then(b.1.total_cmp(&a.1)));

    let scores = shares((0..order.len()).map(|place| (place as f32 + 2.0).powi(-2)));
    let ranked = order.iter().zip(scores).map(|(&(file, _), score)| {
        let summary = files[file];
        let central = (users[file] > 0).then_some(Reason::Central(users[file]));
        let reasons = central.into_iter().chain([Reason::Role(summary.role)]).collect();
        // A file says what it is at its start.
        let parts = shares(
            summary
                .chunks
                .iter()
                .map(|chunk| chunk.bytes.len() as f32 / (chunk.bytes.start + 2000) as f32),
        );
        Ranked::new(indexes[file], summary, score, reasons, &parts)
    });
    ranked.collect()
}

/// The files that say what a project is and needs, without their extensions.
const MANIFESTS: &[&str] =
    &["Cargo", "package", "pyproject", "go", "pom", "composer", "Gemfile", "CMakeLists", "build"];
