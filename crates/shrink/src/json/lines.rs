//! JSON Lines: as one array in its cheapest form, or under a budget a sample of the records.

use base::Error;

use super::abridge::{Abridger, Limits, STAGES};
use super::could_fit;
use super::fields::Fields;
use super::forms::{array, cheaper_array, cheapest};
use super::tree::{self, Node};
use crate::Warning;
use crate::input::{Input, Stop};
use crate::job::Job;
use crate::query::Query;
use crate::sample::{self, Sample, Value};
use format::marks::Gaps;

/// An input that is longer is written as several arrays.
const LONGEST_ARRAY: usize = 8 << 20;
/// The bytes of input for each of those: few enough that their memory is used again.
const BATCH: usize = 1 << 20;
/// A longer line is not parsed. Without a budget it is passed on, and with one it is cut.
const LONGEST_LINE: usize = 4 << 20;

pub fn shrink(job: &mut Job, input: &mut Input) -> Result<(), Stop> {
    input.hold(LONGEST_ARRAY)?;
    let held = input.held();
    let complete = input.whole().unwrap_or(&held[..held.rfind('\n').unwrap_or(0)]);
    if complete.is_empty() {
        return Err(Stop::NotOfKind(format!(
            "its first line has {} MiB or more",
            LONGEST_ARRAY >> 20
        )));
    }
    for (at, line) in complete.lines().enumerate().filter(|(_, line)| !line.trim_ascii().is_empty())
    {
        let place = |cause: String| cause.replace(" at line 1 ", &format!(" at line {} ", at + 1));
        tree::check(line).map_err(|cause| Stop::NotOfKind(place(cause)))?;
    }
    if let Some(text) = input.whole().filter(|text| could_fit(job, text)) {
        let (cheapest, tokens) = cheapest(job, array(text))?;
        if job.budget.is_none_or(|budget| tokens <= budget) {
            job.streams = false;
            return Ok(job.write(&cheapest)?);
        }
    }
    let mut bad = BadLines::default();
    match job.budget {
        None => write_batches(job, input, &mut bad)?,
        Some(_) => write_sample(job, input, &mut bad)?,
    }
    job.warnings
        .extend(bad.first.map(|first_line| Warning::BadRecords { count: bad.count, first_line }));
    Ok(())
}

#[derive(Default)]
struct BadLines {
    count: u64,
    first: Option<u64>,
}

impl BadLines {
    fn add(&mut self, number: u64) {
        self.count += 1;
        self.first.get_or_insert(number);
    }
}

enum Line<'a> {
    Whole(&'a str),
    /// Of a line that is too long, and whether it is the first part.
    Part(&'a str, bool),
}

/// Gives each line that is not blank, with its number.
fn each_line(
    input: &mut Input,
    mut found: impl FnMut(Line, u64) -> Result<(), Error>,
) -> Result<(), Error> {
    let (mut line, mut number, mut is_long) = (String::new(), 1, false);
    loop {
        let part = input.next_line_part()?;
        let has_ended = part.is_none_or(|part| part.ends_with('\n'));
        line += part.unwrap_or("");
        if is_long || line.len() > LONGEST_LINE {
            found(Line::Part(&line, !is_long), number)?;
            is_long = !has_ended;
        } else if !has_ended {
            continue;
        } else if !line.trim_ascii().is_empty() {
            found(Line::Whole(&line), number)?;
        }
        if part.is_none() {
            return Ok(());
        }
        number += u64::from(has_ended);
        line.clear();
    }
}

fn write_batches(job: &mut Job, input: &mut Input, bad: &mut BadLines) -> Result<(), Error> {
    let flush = |job: &mut Job, batch: &mut String| {
        if batch.is_empty() {
            return Ok(());
        }
        job.write(cheaper_array(job, batch)?.as_ref().unwrap_or(batch))?;
        batch.clear();
        Ok(())
    };
    let mut batch = String::new();
    each_line(input, |line, number| match line {
        Line::Whole(text) if tree::check(text).is_ok() => {
            batch += text;
            if batch.len() >= BATCH { flush(job, &mut batch) } else { Ok(()) }
        }
        Line::Whole(text) | Line::Part(text, _) => {
            if matches!(line, Line::Whole(_)) {
                bad.add(number);
            }
            flush(job, &mut batch)?;
            job.write(text)
        }
    })?;
    flush(job, &mut batch)
}

fn write_sample(job: &mut Job, input: &mut Input, bad: &mut BadLines) -> Result<(), Error> {
    let (mut sample, mut fields) = (Sample::new(job.room()), Fields::default());
    each_line(input, |line, number| {
        match line {
            Line::Part(_, is_first) => sample.count += u64::from(is_first),
            Line::Whole(text) => {
                let text = text.trim_ascii();
                let record = sample.record(text, job.query.see(text));
                if let Ok(node) = Node::parse(text) {
                    fields.tell(&mut sample, &record, &node);
                } else {
                    bad.add(number);
                    sample.value(&record, 0, Value::Text(b""));
                }
            }
        }
        Ok(())
    })?;

    let ranking = sample.rank(&job.query);
    let mut query = std::mem::replace(&mut job.query, Query::new(""));
    // No record takes so much that the others cannot be shown.
    let share = job.room() / (ranking.essential + 3).min(sample.count as usize).max(1);
    let shorten = |text| shortened(text, share.max(120), &mut query, job.room());
    let texts = ranking.records.iter().map(|it| &*it.text).map(shorten);
    let ranked: Vec<(u64, String)> = ranking.records.iter().map(|it| it.index).zip(texts).collect();
    let size = |text: &String| text.len() + 1;
    let text = job.fullest(job.room(), sample::most(&ranked, size), |bytes| {
        let (mut out, mut gaps) = (String::new(), Gaps::new("record", sample.count));
        for (index, text) in sample::choose(&ranked, bytes, size) {
            out.extend(gaps.before(*index).map(|mark| format!("\"{mark}\"\n")));
            out.extend([text, "\n"]);
        }
        out.extend(gaps.at_end().map(|mark| format!("\"{mark}\"\n")));
        out
    })?;
    job.write_cut(text, sample.count)
}

/// A record in about `bytes`. It loses keys only if it would not fit in all the `room`.
fn shortened(text: &str, bytes: usize, query: &mut Query, room: usize) -> String {
    let Ok(node) = Node::parse(text) else { return text.to_owned() };
    if text.len() <= bytes {
        return tree::minified(text);
    }
    let mut abridger = Abridger::new(query, bytes);
    abridger.root_is_row = true;
    let mut within = |limits: fn(usize) -> Limits, bytes: usize| {
        let sizes =
            std::iter::successors(Some(bytes / 16), |&size| (size > 0).then_some(size * 2 / 3));
        sizes.map(|size| abridger.text(&node, limits(size))).find(|text| text.len() <= bytes)
    };
    within(STAGES[0], bytes)
        .or_else(|| within(|_| Limits::every_key(0), room * 2 / 3))
        .or_else(|| STAGES[1..].iter().find_map(|limits| within(*limits, room / 2)))
        .unwrap_or_else(|| text.to_owned())
}
