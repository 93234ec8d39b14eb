//! Web pages as Markdown. Under a budget the navigation goes first, and the headings last.
//!
//! The Markdown is written straight from html5gum's tokens. With no tree, time and stack stay
//! bounded however deep a page nests.

mod elements;
mod line;
mod page;
mod style;
mod table;
mod writer;

use writer::{Block, Role};

use crate::excerpt::{Excerpt, Numbering, Unit};
use crate::input::{Input, Stop};
use crate::job::Job;
use crate::query::Words;

/// A table, a list or a piece of code with more lines can be cut within.
const LONGEST_WHOLE: usize = 12;
/// Places after all content.
const LINKS: f32 = 1e9;
const NAVIGATION: f32 = 2e9;

pub fn markdown(html: &str) -> String {
    let Ok(blocks) = page::blocks(html) else { return html.to_owned() };
    blocks.iter().map(|block| &*block.text).collect::<String>().trim_end().to_owned() + "\n"
}

pub fn shrink(job: &mut Job, input: &mut Input) -> Result<(), Stop> {
    let mut blocks = page::blocks(input.hold_whole()?).map_err(Stop::NotOfKind)?;
    match blocks.last_mut() {
        Some(last) => last.text.truncate(last.text.trim_end().len() + 1),
        None => return Ok(job.write("[a page with no text]\n")?),
    }
    input.screen.parts(blocks.iter_mut().map(|block| &mut block.text))?;
    job.streams = false;

    let mut excerpt = Excerpt::new(job);
    let mut ends = Vec::new();
    for block in &blocks {
        block
            .text
            .split_inclusive('\n')
            .for_each(|line| excerpt.push_next(line, |piece| job.query.see(piece)));
        ends.push(excerpt.pieces.len());
    }
    if !excerpt.write_if_it_fits(job)? {
        let units = ranked(job, &excerpt, &blocks, &ends)?;
        excerpt.write_best(job, &units, Numbering::Counts)?;
    }
    Ok(())
}

fn ranked(
    job: &Job,
    excerpt: &Excerpt<Words>,
    blocks: &[Block],
    ends: &[usize],
) -> base::Result<Vec<Unit>> {
    let weight = |pieces: std::ops::Range<usize>| {
        job.query.weight(excerpt.pieces[pieces].iter().fold(0, |all, it| all | it.facts))
    };
    let room = job.room() as f32 + 1.0;
    let mut units: Vec<(f32, Unit)> = Vec::new();
    // The bytes of content, and of headings, that come before.
    let (mut content, mut headings) = (0.0, 0.0);
    let (mut start, mut section_weight) = (0, 0.0);
    for (block, &end) in blocks.iter().zip(ends) {
        let last =
            (start..end).rfind(|&at| excerpt.text(&excerpt.pieces[at]) != "\n").unwrap_or(start);
        let needs = match block.role {
            Role::Code => [Some(start), Some(last)],
            Role::Table => [Some(start), Some((start + 1).min(last))],
            _ => [None; 2],
        };
        if let Role::Heading(_) = block.role {
            section_weight = weight(start..end);
        }
        let is_long = end - start > LONGEST_WHOLE || block.text.len() > job.room() / 4;
        let step = if is_long { 1 } else { end - start };
        for pieces in (start..end).step_by(step.max(1)).map(|at| at..at + step) {
            let bytes =
                excerpt.pieces[pieces.clone()].iter().map(|it| it.length as f32).sum::<f32>();
            // The lower the place, the sooner it is kept. A place of 1 is about where the room ends.
            // Headings are placed among themselves, so those far down the page stay as an outline.
            let place = match block.role {
                _ if block.is_navigation => NAVIGATION,
                Role::Links => LINKS,
                Role::Heading(level) => {
                    headings += bytes + 16.0;
                    (content / room).min(headings / room * (1.0 + f32::from(level) / 2.0))
                }
                _ => content / room,
            };
            content += if place < LINKS { bytes } else { 0.0 };
            let asked = weight(pieces.clone()).max(0.9 * section_weight);
            let place = if asked > 0.3 && !block.is_navigation {
                place.min(0.05 / asked.powi(2))
            } else {
                place
            };
            units.push((place, Unit { pieces, needs }));
        }
        start = end;
    }
    // Navigation is no use in the gaps that content leaves, so it is offered only if all content fits.
    let content: String =
        blocks.iter().filter(|it| !it.is_navigation).map(|it| it.text.as_str()).collect();
    if !job.fits(&content)? {
        units.retain(|unit| unit.0 < NAVIGATION);
    }
    units.sort_by(|a, b| a.0.total_cmp(&b.0));
    Ok(units.into_iter().map(|(_, unit)| unit).collect())
}
