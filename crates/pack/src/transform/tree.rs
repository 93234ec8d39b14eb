//! The tree of a pack's names.

use std::fmt::Write;

use crate::item::{Item, Origin};
use crate::names;
use crate::section::{Body, Section};

/// A section that shows the names as a tree. Indentation takes fewer tokens than drawn lines.
pub fn tree(items: &[Item]) -> Item {
    let names = names::listed(items.iter().map(|item| &item.section));
    let mut paths: Vec<Vec<&str>> =
        names.iter().map(|name| name.split_inclusive('/').collect()).collect();
    paths.sort();
    let (mut text, mut before): (String, &[&str]) = (String::new(), &[]);
    for path in &paths {
        let shared = path.iter().zip(before).take_while(|(ours, theirs)| ours == theirs).count();
        for (depth, part) in path.iter().enumerate().skip(shared) {
            let _ = writeln!(text, "{:1$}{part}", "", 2 * depth.min(100));
        }
        before = path;
    }
    Item::of(Section::new("(tree)", Body::text(text)), Origin::Overview)
}
