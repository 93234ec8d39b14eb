//! Holding text to what the program is known to do with it.

use super::request::{Request, Via};
use super::rewrite::{Move, Plan};
use crate::pattern::{Pattern, trim_start};
use crate::profile::{Position, Route};
use crate::refusal::{Caveat, Closed, Match, Refusal};
use crate::slot::Slot;
use crate::template::{Piece, has_placeholder};

impl Request<'_> {
    /// The first match in a context among `pieces`. What the user typed is meant as it stands.
    pub(super) fn find(&self, patterns: &[Pattern], pieces: &[Piece]) -> Option<Match> {
        patterns.iter().find_map(|pattern| {
            let (is_at_start, is_file) = (!pattern.is_anywhere(), pattern.names_a_file());
            if pattern.matches_all() {
                return Some(Match { shown: "any text".into(), is_at_start: false, is_file });
            }
            for piece in pieces {
                let is_blank = match piece {
                    Piece::Text(context) => {
                        let sightings = self.sightings.get(*context)?;
                        if let Some(shown) = sightings.get(pattern) {
                            return Some(Match { shown: shown.into(), is_at_start, is_file });
                        }
                        sightings.is_blank
                    }
                    Piece::Literal(bytes) => trim_start(bytes).is_empty(),
                    Piece::Path(_) => false,
                };
                if is_at_start && !is_blank {
                    break;
                }
            }
            None
        })
    }

    /// Refuses what no route would deliver as text.
    pub(super) fn check_texts(&self) -> Result<(), Refusal> {
        for guard in self.line.guards(self.everything()) {
            if let Some(found) = self.find(guard.refuse, &guard.text) {
                return Err(Refusal::ActedOn(found));
            }
        }
        for path in self.line.typed_paths() {
            self.check_carries(path.route, &path.text).map_err(Refusal::Closed)?;
            if path.route.before_operands && self.line.operands.iter().any(|&at| at < path.word) {
                return Err(Refusal::Closed(Closed::BehindOperand(name_of(path.route))));
            }
        }
        Ok(())
    }

    /// Whether `text` arrives whole by this route.
    pub(super) fn check_carries(&self, route: &Route, text: &[Piece]) -> Result<(), Closed> {
        let (size, is_partial) = (self.size(text), self.is_partial());
        match (route.max_bytes.filter(|&cap| size > cap), self.find(&route.refuse, text)) {
            (Some(cap), _) => Err(Closed::Cap { route: name_of(route), size, is_partial, cap }),
            (None, Some(found)) => Err(Closed::ActedOn(name_of(route), found)),
            (None, None) => Ok(()),
        }
    }

    /// Adds to `plan` what the user must be told, and which paths must be real.
    pub(super) fn remark(&self, plan: &mut Plan, moves: &[Move]) {
        let guards = self.line.guards(self.everything());
        let warned = guards.iter().filter_map(|guard| self.find(guard.warn, &guard.text));
        plan.caveats.extend(warned.map(Caveat::ActedOn));
        let mut refused: Vec<&Pattern> = guards.iter().flat_map(|guard| guard.refuse).collect();
        if !has_placeholder(&self.line.words) {
            refused.extend(self.line.stdin_routes().flat_map(|route| &route.refuse));
        }
        let is_streamed = self.sightings.iter().any(|sightings| sightings.is_partial);
        if is_streamed && refused.iter().any(|pattern| pattern.is_anywhere()) {
            plan.caveats.push(Caveat::Unchecked);
        }
        for path in self.line.typed_paths() {
            // One who types the twin of a text flag knows what it is for.
            if path.argument.flags.iter().any(|flag| Some(&flag[..]) == path.route.path_taker()) {
                plan.caveats.extend(path.route.warning.clone().map(Caveat::Said));
            }
            plan.real_files.extend(path.route.real_file.then(|| (name_of(path.route), path.text)));
        }
        for (slot, moved) in self.line.slots.iter().zip(moves) {
            match moved {
                Move::Path(None) if self.takes_prompt(slot) => {
                    plan.caveats.push(Caveat::PathAsText(slot.flag_name().map(Into::into)));
                }
                Move::Path(Some(route)) | Move::Stdin(Some(route)) => {
                    plan.caveats.extend(route.warning.clone().map(Caveat::Said));
                    plan.caveats.extend(self.reordering(slot, route).map(Caveat::Reordered));
                    let real_file = route.real_file.then(|| (name_of(route), slot.value.clone()));
                    plan.real_files.extend(real_file);
                }
                _ => {}
            }
        }
        plan.caveats.dedup();
    }

    fn takes_prompt(&self, slot: &Slot) -> bool {
        matches!(self.via, Via::File | Via::Fifo)
            && slot.word > self.line.program
            && !self.line.is_code[slot.word]
            && self.line.profile.argument(slot.flag_name()).is_some()
    }

    /// Where the program will put the text, if that is not where it stood among the operands.
    fn reordering(&self, slot: &Slot, route: &Route) -> Option<Position> {
        let argument = self.line.profile.argument(None).filter(|_| slot.flag.is_none())?;
        let named = argument.subcommand.split_whitespace().count();
        let mut others = self.line.operands.iter().skip(named);
        route.position.filter(|position| {
            others.any(|&other| match position {
                Position::First => other < slot.word,
                Position::Last => other > slot.word,
                Position::Alone => other != slot.word,
            })
        })
    }
}

fn name_of(route: &Route) -> String {
    route.path_taker().unwrap_or("stdin").into()
}
