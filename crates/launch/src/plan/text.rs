//! Holding text to what the program is known to do with it.

use super::Request;
use super::rewrite::{Move, Plan};
use crate::pattern::{Match, Pattern, Sightings, trim_start};
use crate::profile::{Position, Route};
use crate::refusal::{Refusal, Size, advise};
use crate::slot::Slot;
use crate::template::Piece;

impl Request<'_> {
    /// The first match in a context among `pieces`. What the user typed is meant as it stands.
    pub(super) fn find(&self, patterns: &[Pattern], pieces: &[Piece]) -> Option<Match> {
        patterns.iter().find_map(|pattern| {
            if let Some(any_text) = Sightings::default().get(pattern) {
                return Some(any_text);
            }
            for piece in pieces {
                let is_blank = match (piece, piece.text()) {
                    (_, Some(context)) => {
                        let sightings = self.sightings.get(context)?;
                        if let Some(found) = sightings.get(pattern) {
                            return Some(found);
                        }
                        sightings.is_blank
                    }
                    (Piece::Literal(bytes), _) => trim_start(bytes).is_empty(),
                    _ => false,
                };
                if !pattern.is_anywhere() && !is_blank {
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
                return Err(found.into());
            }
        }
        for path in self.line.typed_paths() {
            self.check_carries(path.route, &path.text)?;
            if path.route.before_operands && self.line.operands.iter().any(|&at| at < path.word) {
                let flag = name_of(path.route);
                let cause = format!("behind an operand, the command would take {flag} for text");
                return advise(cause, format!("put {flag} first"));
            }
        }
        Ok(())
    }

    /// Whether `text` arrives whole by this route.
    pub(super) fn check_carries(&self, route: &Route, text: &[Piece]) -> Result<(), Refusal> {
        let size = Size(self.size(text), self.is_partial());
        match (route.max_bytes.filter(|&cap| size.0 > cap), self.find(&route.refuse, text)) {
            (Some(cap), _) => advise(
                format!("the command takes at most {cap} bytes by {}, not {size}", name_of(route)),
                "send less, or give the text as the prompt, with {}",
            ),
            (None, Some(found)) => Err(found.into()),
            (None, None) => Ok(()),
        }
    }

    /// Adds to `plan` what the user must be told, and which paths must be real.
    pub(super) fn remark(&self, plan: &mut Plan, moves: &[Move]) {
        let guards = self.line.guards(self.everything());
        let warned = guards.iter().filter_map(|guard| self.find(guard.warn, &guard.text));
        plan.warnings.extend(warned.map(|it| format!("{}; {}", it.cause, it.advice)));
        for path in self.line.typed_paths() {
            // One who types the twin of a text flag knows what it is for.
            if path.argument.flags.iter().any(|flag| Some(&flag[..]) == path.route.path_taker()) {
                plan.warnings.extend(path.route.warning.clone());
            }
            plan.real_files.extend(path.route.real_file.then(|| (name_of(path.route), path.text)));
        }
        for (slot, moved) in self.line.slots.iter().zip(moves) {
            if let Move::Path(Some(route)) | Move::Stdin(Some(route)) = moved {
                plan.warnings.extend(route.warning.clone());
                plan.warnings.extend(self.reordering(slot, route));
                let real_file = route.real_file.then(|| (name_of(route), slot.value.clone()));
                plan.real_files.extend(real_file);
            }
        }
        plan.warnings.dedup();
    }

    /// A warning, if the program will not put the text where it stood among the operands.
    pub(super) fn reordering(&self, slot: &Slot, route: &Route) -> Option<String> {
        let argument = self.line.profile.argument(None).filter(|_| slot.flag.is_none())?;
        let named = argument.subcommand.split_whitespace().count();
        let mut others = self.line.operands.iter().skip(named);
        let deed = match route.position? {
            Position::First if others.any(|&at| at < slot.word) => "put the text before",
            Position::Last if others.any(|&at| at > slot.word) => "put the text after",
            Position::Alone if others.any(|&at| at != slot.word) => "run the text together with",
            _ => return None,
        };
        let advice = "put them in one argument, as in 'Review: {}'";
        Some(format!("by this route, the command will {deed} its other operands; {advice}"))
    }
}

fn name_of(route: &Route) -> String {
    route.path_taker().unwrap_or("stdin").into()
}
