//! One request's work, and the last steps of every answer: redacting it and holding it to its room.

use std::sync::atomic::AtomicBool;

use base::{Count, Error, Result};
use pack::secrets;
use tokens::Counter;

use crate::room::{Meter, Room};
use crate::settings::Settings;

/// The tokens that are kept free for notes, unless that is over a fifth of the room.
const FOR_NOTES: u64 = 80;

pub struct Job<'a> {
    pub settings: &'a Settings,
    pub meter: Meter<'a>,
    /// What the agent should know besides the answer, the most important first.
    pub notes: Vec<String>,
}

impl<'a> Job<'a> {
    pub fn new(settings: &'a Settings, room: Room, is_cancelled: &'a AtomicBool) -> Self {
        let meter = Meter { counter: Counter::new(settings.encoding.clone()), room, is_cancelled };
        Self { settings, meter, notes: Vec::new() }
    }

    /// What `make` writes within the budget that it is given, and then the notes.
    pub fn answer(
        &mut self,
        mut make: impl FnMut(&mut Self, u64) -> Result<Vec<u8>>,
    ) -> Result<String> {
        let most = self.meter.counter.allowance(self.meter.room.tokens);
        let (mut budget, earlier_notes) = (most - FOR_NOTES.min(most / 5), self.notes.len());
        for round in 0..8 {
            self.notes.truncate(earlier_notes);
            // Rewriting can bare a secret that escapes or colours had hidden, and its mark may be longer.
            let text = redacted(&make(self, budget)?);
            let tokens = self.meter.count(text.as_bytes())?;
            if tokens <= most {
                return self.with_notes(text, most - tokens);
            }
            budget = budget.saturating_sub((tokens - most + FOR_NOTES.min(most / 5)) << round);
        }
        Err(too_small())
    }

    fn with_notes(&mut self, mut text: String, mut spare: u64) -> Result<String> {
        let notes = std::mem::take(&mut self.notes);
        let more = |count: usize| format!("\n[{count} more notes]");
        let for_more = self.meter.count(more(notes.len()).as_bytes())?;
        for (index, note) in notes.iter().enumerate() {
            let line = redacted(format!("\n[note: {note}]").as_bytes());
            let tokens = self.meter.count(line.as_bytes())?;
            if tokens + if index + 1 < notes.len() { for_more } else { 0 } > spare {
                text.extend((for_more <= spare).then(|| more(notes.len() - index)));
                break;
            }
            (text, spare) = (text + &line, spare - tokens);
        }
        Ok(text)
    }

    /// As many of `lines` as `budget` has room for, and then one that counts the other `noun`s.
    pub fn first_lines(&mut self, lines: &[String], noun: &str, budget: u64) -> Result<Vec<u8>> {
        let mark = |count: usize| format!("[{} cut]\n", base::text::counted(count as u64, noun));
        let (mut text, mut used) = (String::new(), self.meter.count(mark(lines.len()).as_bytes())?);
        for (index, line) in lines.iter().enumerate() {
            used += self.meter.count(line.as_bytes())?;
            if used > budget {
                return if index == 0 {
                    Err(too_small())
                } else {
                    Ok((text + &mark(lines.len() - index)).into())
                };
            }
            text += line;
        }
        Ok(text.into())
    }
}

pub fn too_small() -> Error {
    Error::new("the budget leaves room for nothing").advise("raise it")
}

fn redacted(text: &[u8]) -> String {
    let redacted = secrets::redact(None, text);
    String::from_utf8_lossy(redacted.as_ref().map_or(text, |it| &it.text)).into()
}
