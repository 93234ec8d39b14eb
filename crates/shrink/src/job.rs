//! One call's budget and output, and the promises that hold for every kind.

use std::cell::{RefCell, RefMut};
use std::path::Path;

use base::{Count, Drain, Result};
use budget::Attempt;
use format::marks;

use crate::input::Input;
use crate::query::Query;
use crate::{Kind, Options, Report, Warning};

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
        budget::bytes_in(self.budget.unwrap_or(u64::MAX))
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

    pub fn has_at_most(&self, text: &str, tokens: u64) -> Result<bool> {
        Ok(budget::count_up_to(text.as_bytes(), tokens, *self.counter())?.is_some())
    }

    /// The fullest text that fits, of those that `render` makes for sizes up to `most`, and its
    /// size. A larger size is to give a longer text, and the search starts at `guess`.
    pub fn fullest(
        &self,
        guess: usize,
        most: usize,
        mut render: impl FnMut(usize) -> String,
    ) -> Result<Option<(String, usize)>> {
        budget::fullest(self.budget.unwrap_or(u64::MAX), guess, most, |size| {
            let text = render(size);
            Ok(Attempt { tokens: self.count(&text)?, made: (text, size), is_complete: false })
        })
    }

    pub fn write(&mut self, text: &str) -> Result<()> {
        self.unwritten.push_str(text);
        if self.streams && self.unwritten.len() >= WRITE_SIZE { self.flush() } else { Ok(()) }
    }

    /// Writes what `fullest` found, or else says that all the input's `lines` went.
    pub fn write_cut(&mut self, found: Option<(String, usize)>, lines: u64) -> Result<()> {
        self.is_cut = true;
        if let Some((text, _)) = found {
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

    pub fn finish(mut self, kind: Kind, input: Input) -> Result<Report> {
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
                && input.screen.allows(original)
            {
                original.clone_into(&mut self.unwritten);
                output_tokens = Some(self.count(original)?);
                self.is_cut = false;
                self.warnings.retain(|warning| *warning != Warning::NothingFits);
            }
            self.is_copy = self.unwritten == original;
        }
        self.flush()?;
        self.warnings.extend(Some(input.strays()).filter(|&count| count > 0).map(Warning::Stray));
        Ok(Report {
            kind,
            input_bytes: input.bytes,
            output_bytes: self.written,
            output_tokens,
            changed: !self.is_copy || input.screen.findings.count > 0,
            cut: self.is_cut,
            warnings: self.warnings,
            secrets: input.screen.findings,
        })
    }
}
