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
