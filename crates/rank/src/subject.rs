//! Whether a file is about the question's subject as a whole, going by its own name and by those
//! that it defines. A plain question asks for such a file. The cause of a fault is as often elsewhere.
//!
//! The weights are log-odds, fitted to the questions of semble's benchmark.

use document::Role;
use document::paths::module_name;

use crate::project::Project;
use crate::scan::Summary;
use crate::stems::{for_each_part, stem, with_stem};

/// What is added to a file's log-odds.
pub(crate) fn odds(project: &Project, summary: &Summary) -> f32 {
    if !project.query.intent.is_plain {
        return 0.0;
    }
    let (mut terms, mut sole_name) = (Vec::new(), 0.0f32);
    for (definition, found) in summary.definitions.iter().zip(&summary.structure().definitions) {
        terms.extend(summary.hits_in_name(definition).iter().map(|hit| hit.term()));
        // Of several definitions of a name, the longest is the likeliest to be meant.
        if project.query.is_one_name
            && project.symbols.named(summary, definition, &project.text).title > 0.0
        {
            sole_name = sole_name.max(1.0 + (found.lines.len() as f32).ln() / 4.0);
        }
    }
    terms.sort_unstable();
    terms.dedup();
    let names_cover: f32 = terms.iter().map(|&term| project.title_shares[term]).sum();
    let covers = summary.chunks.iter().map(|chunk| project.coverage(summary.hits_in(chunk)));
    let density = covers.map(|cover| cover * cover).sum::<f32>().ln_1p();
    let odds = name_odds(project, module_name(&summary.path))
        + 0.9 * sole_name
        + names_cover
        + 0.55 * density;
    // Data and copies of other projects gain nothing by it.
    if summary.role > Role::Test { odds.min(0.0) } else { odds }
}

fn name_odds(project: &Project, name: &str) -> f32 {
    let (query, shares) = (project.query, &project.title_shares);
    // As `auth` is for "authentication".
    let abbreviates = |part: &[u8]| {
        let extends = |word: &[u8]| word.len() >= 4 && part.starts_with(word);
        let mut words = query.long_title_words.iter().map(String::as_bytes);
        part.len() >= 3 && words.any(|word| word.starts_with(part) || with_stem(word, extends))
    };
    // The first telling words of a title say what it is about.
    let is_leading = |term: usize| shares[term] > 0.05 && shares[..term].iter().sum::<f32>() < 0.15;
    let (mut parts, mut abbreviated, mut unsaid, mut leads) = (0.0f32, 0.0, 0.0f32, false);
    for word in name.as_bytes().split(|b| b".-".contains(b)) {
        for_each_part(word, |part| {
            parts += 1.0;
            match query.term_ids.get(&stem(part)).map(|&term| term as usize) {
                Some(term) if query.terms[term].in_title => leads |= is_leading(term),
                _ if with_stem(part, abbreviates) => abbreviated += 1.0,
                _ => unsaid += 1.0,
            }
        });
    }
    let is_spelled = query.spellings.contains(&stem(name.replace(['-', '.'], "").as_bytes()));
    0.85 * abbreviated / parts.max(1.0) - 0.5 * unsaid.min(3.0)
        + 0.8 * f32::from(is_spelled)
        + 0.8 * f32::from(leads)
}
