//! From the flags to a pack: gather, transform, fit, write.

use std::io::IoSlice;

use base::system::fd;
use base::{Identity, Output, Result};
use tokens::Counter;

use super::Pack;
use super::warnings::{self, Warnings};
use crate::pack::budget::{self, Fitted};
use crate::pack::convert::Converter;
use crate::pack::decode::Decoder;
use crate::pack::format::{Format, Written};
use crate::pack::gather::{Gatherer, Wanted};
use crate::pack::screen::Screen;
use crate::pack::transform::Transform;
use crate::pack::walk::Walker;
use crate::pack::{self, Section, report};

impl Pack {
    pub(super) fn gatherer(&self) -> Result<Gatherer> {
        let transform = Transform {
            decoder: Decoder { encoding: self.input_encoding },
            screen: if self.no_secret_check { Screen::Off } else { self.secrets.into() },
            converter: (self.toon || self.cheapest).then(|| Converter {
                strip_keys: self.strip_key.clone(),
                cheapest: self.cheapest,
                keeps_original: self.stats,
                limit: self.limit.max_bytes,
            }),
            budget: self.budget.map(|budget| (budget, self.encoding.get())),
        };
        let named =
            [&self.output.output, &self.depfile].into_iter().flatten().map(std::fs::metadata);
        let stdout = fd::duplicate(1).and_then(|stdout| stdout.metadata());
        let walker = Walker::new(self.walk.options())?;
        let mut gatherer = Gatherer::new(walker, transform, self.fetcher(), self.limit.max_bytes);
        gatherer.expanded = self.expand.then(Default::default);
        gatherer.keep_going = self.keep_going;
        gatherer.outputs =
            named.chain([stdout]).filter_map(|file| Identity::of(&file.ok()?)).collect();
        Ok(gatherer)
    }

    pub(super) fn assemble(
        &self,
        gatherer: &mut Gatherer,
        counter: &mut Counter,
        warnings: Warnings,
    ) -> Result<Fitted> {
        let (mut sections, mut notices) = (Vec::new(), Vec::new());
        for gathered in gatherer.gather(&self.wanted)? {
            let item = gatherer.transform.finish(gathered, counter);
            sections.push(item.section);
            notices.extend(item.notices);
        }
        notices.append(&mut gatherer.notices);
        warnings::refuse_secrets(&notices)?;
        let has_list = self.wanted.iter().any(|wanted| matches!(wanted, Wanted::List { .. }));
        warnings.of_walk(&gatherer.walker, &gatherer.roots, has_list, sections.is_empty());
        warnings.of_sections(&notices);

        if self.tree {
            sections.insert(0, report::tree(&sections));
        }
        pack::make_names_unique(&mut sections);
        if self.dedup {
            pack::drop_repeats(&mut sections);
        }
        let fitted = match self.budget {
            Some(budget) => budget::fit(sections, budget, self.format, counter)?,
            None => Fitted { sections, ..Fitted::default() },
        };
        warnings.of_sections(&fitted.notices);
        Ok(fitted)
    }
}

/// Gives the number of bytes.
pub fn write(sections: &[Section], format: Format, mut output: Output) -> Result<u64> {
    // JSON Lines are written from a copy, so only some are made at a time.
    let at_once = if format == Format::Json { 8 } else { 256 };
    let mut bytes = 0;
    for some in sections.chunks(at_once) {
        let written: Vec<Written> = some.iter().map(|section| format.write(section)).collect();
        let mut parts: Vec<IoSlice> =
            written.iter().flat_map(Written::parts).map(IoSlice::new).collect();
        bytes += parts.iter().map(|part| part.len() as u64).sum::<u64>();
        output.write_parts(&mut parts)?;
    }
    output.finish().map(|()| bytes)
}
