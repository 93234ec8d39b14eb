//! JSON in its cheapest form, or under a budget with every key and a sample of the values.

mod abridge;
mod fields;
pub mod lines;
mod tree;

use abridge::{Abridger, STAGES};
use tree::Node;

use crate::input::Input;
use crate::job::{Job, Stop};
use crate::query::Query;

pub fn shrink(job: &mut Job, input: &mut Input) -> Result<(), Stop> {
    let text = input.hold_whole()?;
    tree::check(text).map_err(Stop::NotOfKind)?;
    if could_fit(job, text) {
        let cheapest = cheapest(job, text);
        if job.fits(&cheapest) {
            job.streams = false;
            return Ok(job.write(&cheapest)?);
        }
    }

    let root = Node::parse(text).map_err(Stop::NotOfKind)?;
    let mut query = std::mem::replace(&mut job.query, Query::new(""));
    let mut abridger = Abridger::new(&mut query, job.room());
    let abridged = STAGES.iter().find_map(|limits| {
        let most = text.len().min(4 * job.room());
        let mut render = |limits| abridger.text(&root, limits) + "\n";
        let (_, size) = job.fullest_and_size(4, most, |size| render(limits(size)))?;
        // What is too little for one more item goes to the strings.
        job.fullest(64, 4 * most, |bytes| render(limits(size).with_longer_strings(bytes)))
    });
    job.write_cut(abridged, text.lines().count() as u64);
    Ok(())
}

/// Spares the work of finding the cheapest form of a text that is far too long. In any form,
/// four values take at least one token.
fn could_fit(job: &Job, json: &str) -> bool {
    job.budget.is_none_or(|budget| {
        let separators = memchr::memmem::find_iter(json.as_bytes(), "\":").count();
        separators as u64 / 4 <= budget
    })
}

fn cheapest(job: &Job, json: &str) -> String {
    let mut text = job.services.cheapest_json(json).unwrap_or_else(|| tree::minified(json));
    if !text.ends_with('\n') {
        text.push('\n');
    }
    text
}
