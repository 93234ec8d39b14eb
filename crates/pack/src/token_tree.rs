//! A pack's names as a tree, with the tokens of each file and directory, in place of the pack.

use std::collections::BTreeMap;
use std::fmt::Write;

use base::{Count, Error, Kind, Result};

use crate::fit::costs;
use crate::item::{Item, Origin};
use crate::names;
use crate::notice::{Event, Notice};
use crate::pipeline::Pack;
use crate::section::{Body, Section};

/// By the parts of each path. A file that has no text has no count.
type Rows<'a> = BTreeMap<Vec<&'a str>, Option<u64>>;

/// Under a budget the files go first, and then the deepest directories.
pub fn token_tree(
    pack: Pack,
    budget: Option<u64>,
    counter: &mut dyn Count,
    notices: &mut Vec<Notice>,
) -> Result<Pack> {
    let sections: Vec<&Section> = pack.sections().collect();
    let counts =
        counter.count_each(&sections.iter().map(|it| it.text()).collect::<Vec<&[u8]>>())?;
    let names = names::listed(sections.iter().copied());
    let mut rows = Rows::from([(Vec::new(), Some(0))]);
    for ((name, section), tokens) in names.iter().zip(&sections).zip(counts) {
        let path: Vec<&str> = name.split_inclusive('/').collect();
        for depth in 0..path.len() {
            *rows.entry(path[..depth].into()).or_default().get_or_insert(0) += tokens;
        }
        rows.entry(path).or_insert((!matches!(section.body, Body::Skipped(_))).then_some(tokens));
    }

    let deepest = rows.keys().map(Vec::len).max().unwrap_or(0);
    for depth in [None].into_iter().chain((0..deepest).rev().map(Some)) {
        let section = Section::new("(tree)", Body::text(written(&rows, depth)));
        if let Some(budget) = budget {
            if costs(&[&section], pack.format, counter)?[0].written > counter.allowance(budget) {
                continue;
            }
            let folded = depth.map(|depth| Event::TreeFolded { budget, depth });
            notices.extend(folded.map(|event| Notice { name: section.name.clone(), event }));
        }
        return Ok(Pack { items: vec![Item::of(section, Origin::Overview)], ..pack });
    }
    Err(Error::new("the budget is too small even for the total of the tree").of_kind(Kind::No))
}

/// With `depth`, only the directories down to it.
fn written(rows: &Rows, depth: Option<usize>) -> String {
    let mut text = String::new();
    for (path, tokens) in rows {
        let tokens = tokens.map_or("skipped".into(), |tokens| tokens.to_string());
        let _ = match path.split_last() {
            None => writeln!(text, "{tokens} tokens in all"),
            Some((own, _)) if depth.is_some_and(|it| path.len() > it || !own.ends_with('/')) => {
                continue;
            }
            Some((own, above)) => {
                writeln!(text, "{:1$}{own} {tokens}", "", 2 * above.len().min(100))
            }
        };
    }
    text
}
