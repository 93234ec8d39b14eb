//! The tokens of sections.

use base::{Count, Result};

use crate::format::Format;
use crate::section::Section;

#[derive(Clone, Copy)]
pub struct Cost {
    pub text: u64,
    /// With its delimiters.
    pub written: u64,
}

pub fn costs(sections: &[&Section], format: Format, counter: &mut dyn Count) -> Result<Vec<Cost>> {
    let texts: Vec<&[u8]> = sections.iter().map(|section| section.text()).collect();
    let counts = counter.count_each(&texts)?;
    let cost = |(section, text): (&&Section, u64)| {
        let written = format.write(section);
        let [before, inside, after] = written.parts();
        let known = if inside.is_empty() { 0 } else { text };
        Ok(Cost { text, written: counter.count_around(before, inside, known, after)? })
    };
    sections.iter().zip(counts).map(cost).collect()
}

/// The costs of sections, each found when it is first needed. Most of a large tree has no chance
/// of fitting a budget, and is never counted.
pub struct Costs<'a> {
    sections: Vec<&'a Section>,
    format: Format,
    pub known: Vec<Option<Cost>>,
}

impl<'a> Costs<'a> {
    pub fn new(sections: Vec<&'a Section>, format: Format) -> Self {
        Self { known: vec![None; sections.len()], sections, format }
    }

    /// Whether all of them together are within `budget`. They are counted in batches that double,
    /// on all cores, until that is known.
    pub fn fit(&mut self, budget: u64, counter: &mut dyn Count) -> Result<bool> {
        let (mut start, mut sum) = (0, 0_u64);
        while start < self.sections.len() && sum <= budget {
            let end = self.sections.len().min(2 * start + 16);
            if self.known[start..end].iter().any(Option::is_none) {
                let batch = costs(&self.sections[start..end], self.format, counter)?;
                self.known.splice(start..end, batch.into_iter().map(Some));
            }
            sum += self.known[start..end].iter().flatten().map(|cost| cost.written).sum::<u64>();
            start = end;
        }
        Ok(sum <= budget)
    }

    pub fn of(&mut self, index: usize, counter: &mut dyn Count) -> Result<Cost> {
        let cost = match self.known[index] {
            Some(cost) => cost,
            None => costs(&self.sections[index..=index], self.format, counter)?[0],
        };
        Ok(*self.known[index].insert(cost))
    }

    /// The tokens of a section as it is written, if they are within `room`.
    pub fn within(
        &mut self,
        index: usize,
        room: u64,
        counter: &mut dyn Count,
    ) -> Result<Option<u64>> {
        if counter.fewest_in(self.sections[index].text().len() as u64) > room {
            return Ok(None);
        }
        Ok(Some(self.of(index, counter)?.written).filter(|&tokens| tokens <= room))
    }
}
