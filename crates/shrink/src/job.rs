//! One call's budget and output, and the promises that hold for every kind.

use std::cell::{RefCell, RefMut};
use std::path::Path;

use base::{Count, Drain, Result};

use crate::input::Input;
use crate::query::Query;
use crate::{Kind, Options, Report, Warning, marks};

/// A first guess. Only the counter decides what fits.
const USUAL_BYTES_PER_TOKEN: usize = 4;
const WRITE_SIZE: usize = 64 << 10;

pub struct Job<'a> {
    /// In a cell, so that a text can be counted while it is made from the other fields.
    counter: RefCell<&'a mut dyn Count>,
    pub name: Option<&'a Path>,
    pub budget: Option<u64>,
    pub query: Query,
    pub warnings: Vec<Warning>,
    /// Whether output is written as it comes, rather than held for a last check.
    pub streams: bool,
    output: &'a mut Drain<'a>,
    unwritten: String,
    written: u64,
    is_cut: bool,
    is_copy: bool,
}

impl<'a> Job<'a> {
    pub fn new(
        options: &Options<'a>,
        counter: &'a mut dyn Count,
        output: &'a mut Drain<'a>,
    ) -> Self {
        Self {
            counter: RefCell::new(counter),
            name: options.name,
            budget: options.budget,
            query: Query::new(options.budget.and(options.query).unwrap_or("")),
            warnings: Vec::new(),
            streams: false,
            output,
            unwritten: String::new(),
            written: 0,
            is_cut: false,
            is_copy: false,
        }
    }

    /// About how many bytes the budget holds.
    pub fn room(&self) -> usize {
        // The cap keeps multiples of this from overflowing.
        let tokens = self.budget.and_then(|it| usize::try_from(it).ok()).unwrap_or(usize::MAX);
        tokens.min(usize::MAX >> 10) * USUAL_BYTES_PER_TOKEN
    }

    pub fn counter(&self) -> RefMut<'_, &'a mut dyn Count> {
        self.counter.borrow_mut()
    }

    pub fn count(&self, text: &str) -> Result<u64> {
        self.counter().count(text.as_bytes())
    }

    pub fn fits(&self, text: &str) -> Result<bool> {
        self.budget.map_or(Ok(true), |budget| self.has_at_most(text, budget))
    }

    /// Counts no more of a long text than it takes to tell.
    pub fn has_at_most(&self, text: &str, tokens: u64) -> Result<bool> {
        // A word that is cut short can have a few more tokens than it has whole.
        let clearly_over = tokens.saturating_add(64);
        let mut length = usize::try_from(clearly_over).unwrap_or(usize::MAX).saturating_mul(6);
        while length < text.len() / 2 {
            if self.count(&text[..text.floor_char_boundary(length)])? > clearly_over {
                return Ok(false);
            }
            length *= 2;
        }
        Ok(self.count(text)? <= tokens)
    }

    /// The fullest text that fits, of those that `render` makes for sizes up to `most`.
    /// A larger size is to give a longer text, and the search starts at `guess`.
    pub fn fullest(
        &self,
        guess: usize,
        most: usize,
        render: impl FnMut(usize) -> String,
    ) -> Result<Option<String>> {
        Ok(self.fullest_and_size(guess, most, render)?.map(|(text, _)| text))
    }

    pub fn fullest_and_size(
        &self,
        guess: usize,
        most: usize,
        mut render: impl FnMut(usize) -> String,
    ) -> Result<Option<(String, usize)>> {
        let budget = self.budget.unwrap_or(u64::MAX);
        // The sizes that are still in question.
        let (mut low, mut high) = (0, most);
        let (mut size, mut best) = (guess.min(most), None);
        for round in 0.. {
            let text = render(size);
            let tokens = self.count(&text)?;
            if tokens <= budget {
                best = Some((text, size));
                if size == high || budget - tokens <= budget / 200 {
                    break;
                }
                low = size + 1;
            } else if size == low {
                break;
            } else {
                high = size - 1;
            }
            if best.is_some() && high - low < low / 200 {
                break;
            }
            // Proportion usually hits in a step or two. Halving ends the search where it does not.
            let scale = (0.998 * budget as f64 / tokens.max(1) as f64).min(8.0);
            let next = match round {
                0..3 => (size as f64 * scale) as usize,
                _ => low.midpoint(high).min(low.saturating_mul(2).max(size / 2)),
            };
            size = next.clamp(low, high);
        }
        Ok(best)
    }

    pub fn write(&mut self, text: &str) -> Result<()> {
        self.unwritten.push_str(text);
        if self.streams && self.unwritten.len() >= WRITE_SIZE { self.flush() } else { Ok(()) }
    }

    /// Writes what `fullest` found, or else says that all the input's `lines` went.
    pub fn write_cut(&mut self, text: Option<String>, lines: u64) -> Result<()> {
        self.is_cut = true;
        if let Some(text) = text {
            self.unwritten = text;
            return Ok(());
        }
        self.warnings.push(Warning::NothingFits);
        for mark in [marks::count(lines, "line") + "\n", "[cut]\n".to_owned(), String::new()] {
            self.unwritten = mark;
            if self.fits(&self.unwritten)? {
                break;
            }
        }
        Ok(())
    }

    /// Writes the input as it is, if the budget allows. Says whether it did.
    pub fn copy_if_it_fits(&mut self, input: &mut Input) -> Result<bool> {
        self.is_copy = input.whole().map_or(Ok(self.budget.is_none()), |text| self.fits(text))?;
        while self.is_copy
            && let Some(block) = input.next_block()?
        {
            self.write(block)?;
        }
        Ok(self.is_copy)
    }

    fn flush(&mut self) -> Result<()> {
        (self.output)(self.unwritten.as_bytes())?;
        self.written += self.unwritten.len() as u64;
        self.unwritten.clear();
        Ok(())
    }

    pub fn finish(mut self, kind: Kind, input: &Input) -> Result<Report> {
        let is_held = self.written == 0;
        let mut output_tokens = is_held.then(|| self.count(&self.unwritten)).transpose()?;
        // The budget holds even for a kind's fixed words, such as those for an empty page.
        if self.budget.zip(output_tokens).is_some_and(|(budget, tokens)| tokens > budget) {
            self.write_cut(None, self.unwritten.lines().count() as u64)?;
            output_tokens = Some(self.count(&self.unwritten)?);
        }
        if let (Some(tokens), Some(original), false) = (output_tokens, input.whole(), self.is_copy)
        {
            // The input itself is better if it is cheaper, or if it fits and the output is cut.
            let bound = if self.is_cut { self.budget } else { tokens.checked_sub(1) };
            if let Some(bound) = bound
                && self.has_at_most(original, bound)?
            {
                original.clone_into(&mut self.unwritten);
                output_tokens = Some(self.count(original)?);
                self.is_cut = false;
                self.warnings.retain(|warning| *warning != Warning::NothingFits);
            }
            self.is_copy = self.unwritten == original;
        }
        self.flush()?;
        if input.invalid_bytes > 0 {
            self.warnings.push(Warning::InvalidUtf8 { bytes: input.invalid_bytes });
        }
        Ok(Report {
            kind,
            input_bytes: input.bytes,
            output_bytes: self.written,
            output_tokens,
            changed: !self.is_copy,
            cut: self.is_cut,
            warnings: self.warnings,
        })
    }
}
