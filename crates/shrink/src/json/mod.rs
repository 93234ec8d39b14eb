//! JSON in its cheapest form, or under a budget with every key and a sample of the values.

mod abridge;
mod fields;
mod forms;
pub mod lines;
pub mod tree;

use abridge::{Abridger, STAGES};
use forms::cheapest;
use tree::Node;

use crate::input::{Input, Stop};
use crate::job::Job;
use crate::query::Query;

pub fn shrink(job: &mut Job, input: &mut Input) -> Result<(), Stop> {
    let text = input.hold_whole()?;
    tree::check(text).map_err(Stop::NotOfKind)?;
    if could_fit(job, text) {
        let (cheapest, tokens) = cheapest(job, text.to_owned())?;
        if job.budget.is_none_or(|budget| tokens <= budget) {
            job.streams = false;
            return Ok(job.write(&cheapest)?);
        }
    }

    let root = Node::parse(text).map_err(Stop::NotOfKind)?;
    let mut query = std::mem::replace(&mut job.query, Query::new(""));
    let mut abridger = Abridger::new(&mut query, job.room());
    let (most, mut abridged) = (text.len().min(4 * job.room()), None);
    for limits in STAGES {
        let mut render = |limits| abridger.text(&root, limits) + "\n";
        if let Some((text, size)) = job.fullest(4, most, |size| render(limits(size)))? {
            // What is too little for one more item goes to the strings.
            let longer = |bytes| render(limits(size).with_longer_strings(bytes));
            abridged = job.fullest(64, 4 * most, longer)?.or(Some((text, size)));
            break;
        }
    }
    Ok(job.write_cut(abridged, text.lines().count() as u64)?)
}

/// Spares the work of finding the cheapest form of a text that is far too long. In any form,
/// four values take at least one token.
fn could_fit(job: &Job, json: &str) -> bool {
    job.budget.is_none_or(|budget| {
        let separators = memchr::memmem::find_iter(json.as_bytes(), "\":").count();
        separators as u64 / 4 <= budget
    })
}
