//! Deciding how each context gets to the command. Nothing here touches the system.

use std::cmp::Reverse;

use base::text;

use super::rewrite::{Move, Plan};
use super::{Facts, Request, Stdin};
use crate::options::{Descriptors, Via};
use crate::profile::Route;
use crate::refusal::{Obstacle, Refusal, Remedy, Size, advise, refuse};
use crate::slot::Slot;
use crate::template::{Piece, Word, has_placeholder};
use crate::wrapper;

impl<'a> Request<'a> {
    pub fn plan(&self) -> Result<Plan, Refusal> {
        self.check_texts()?;
        if !has_placeholder(&self.line.words) {
            return self.everything_on_stdin();
        }
        let mut moves = vec![Move::Stay; self.line.slots.len()];
        for (index, slot) in self.largest_first() {
            moves[index] = self.first_move(slot, &moves)?;
        }
        // Then the largest of the rest move, until all fit. One that has no route may yet stay.
        let mut refusal = None;
        for (index, slot) in self.largest_first() {
            if moves[index] == Move::Stay
                && let Some(obstacle) = self.overflow(&self.apply(&moves).words, slot)
            {
                match self.reroute(slot, &moves, obstacle) {
                    Ok(route) => moves[index] = route,
                    Err(why) => _ = refusal.get_or_insert((why, slot)),
                }
            }
        }
        for (index, slot) in self.largest_first() {
            if moves[index] == Move::Stay && self.via == Via::Auto {
                moves[index] = self.hide(slot, &moves).unwrap_or(Move::Stay);
            }
        }
        let mut plan = self.apply(&moves);
        self.remark(&mut plan, &moves);
        match refusal {
            Some((why, slot)) if self.overflow(&plan.words, slot).is_some() => Err(why),
            _ => Ok(plan),
        }
    }

    /// An open route that keeps the text out of `ps`, and means the same as the argument.
    fn hide(&self, slot: &'a Slot, moves: &[Move]) -> Option<Move<'a>> {
        // Behind another wrapper, the program may run where neither stdin nor a path reaches it.
        let name = self.line.profile.name.as_deref()?.as_bytes();
        wrapper::launched(&self.line.words).last().filter(|launched| *launched == name)?;
        let arrives = |route: &Route| match self.options.descriptors {
            Descriptors::Proc => true,
            Descriptors::DevFd => route.is_stdin() || self.line.program == 0,
            Descriptors::Unavailable => false,
        };
        let is_same = |route: &&Route| {
            route.equivalent
                && arrives(route)
                && self.reordering(slot, route).is_none()
                && !self.line.is_unusual(slot, route)
        };
        let routes = slot.routes.iter().filter(|_| self.size(&slot.value) > 0);
        routes.filter(is_same).find_map(|route| self.open(route, slot, moves).ok())
    }

    pub fn could_use_file_flag(&self) -> bool {
        let hides = |slot| matches!(self.hide(slot, &[]), Some(Move::Path(_)));
        match self.via {
            Via::Auto => self.obstacle().is_some() || self.line.slots.iter().any(hides),
            Via::File | Via::Fifo => !self.line.slots.is_empty(),
            Via::Inline | Via::Stdin => false,
        }
    }

    /// Refuses contexts that are partly read, if `plan` will refuse them whatever follows.
    pub fn check_so_far(&self) -> Result<(), Refusal> {
        if !has_placeholder(&self.line.words) {
            return self.everything_on_stdin().map(drop);
        }
        // Each alone: which of several gets stdin depends on sizes that are not known yet.
        self.line.slots.iter().try_for_each(|slot| self.first_move(slot, &[]).map(drop))
    }

    /// What becomes of a slot, before the total is looked at.
    fn first_move(&self, slot: &'a Slot, moves: &[Move]) -> Result<Move<'a>, Refusal> {
        match self.via {
            Via::Auto | Via::Inline => match self.obstacle_in(slot) {
                Some(obstacle) => self.reroute(slot, moves, obstacle),
                None => Ok(Move::Stay),
            },
            Via::File | Via::Fifo => self.asked_for_path(slot),
            Via::Stdin => self.asked_for_stdin(slot, moves),
        }
    }

    /// What would make `plan` move any text out of the arguments.
    pub fn obstacle(&self) -> Option<Obstacle> {
        match (Request { via: Via::Inline, ..*self }).plan() {
            Err(Refusal { remedy: Remedy::NotInline(obstacle), .. }) => Some(obstacle),
            Err(Refusal { remedy: Remedy::Text(_), .. }) => Some(Obstacle::Misread),
            _ => self.line.slots.iter().find_map(|slot| self.obstacle_in(slot)),
        }
    }

    fn largest_first(&self) -> Vec<(usize, &'a Slot)> {
        let mut slots: Vec<(usize, &Slot)> = self.line.slots.iter().enumerate().collect();
        slots.sort_by_key(|(_, slot)| Reverse(self.size(&slot.value)));
        slots
    }

    /// What keeps the text out of this argument, whatever the other arguments hold.
    fn obstacle_in(&self, slot: &Slot) -> Option<Obstacle> {
        let word = &self.line.words[slot.word];
        let (size, limit) = (self.size(word), self.exec.limits.string);
        let facts = |piece: &Piece| match piece {
            Piece::Text(context) => self.facts_of(*context),
            _ => Facts::default(),
        };
        let first = word.iter().find(|piece| self.size(std::slice::from_ref(piece)) > 0);
        if self.line.is_code[slot.word] && self.via != Via::Inline {
            Some(Obstacle::Shell)
        } else if self.options.private {
            Some(Obstacle::Private)
        } else if size > limit {
            Some(Obstacle::String(Size(size, self.is_partial()), limit))
        } else if word.iter().any(|piece| facts(piece).has_nul) {
            Some(Obstacle::Nul)
        } else if !slot.takes_dash && first.is_some_and(|piece| facts(piece).starts_with_dash) {
            Some(Obstacle::Dash)
        } else if self.find(&slot.not_inline, &slot.value).is_some() {
            Some(Obstacle::Misread)
        } else {
            None
        }
    }

    fn overflow(&self, words: &[Word], slot: &Slot) -> Option<Obstacle> {
        let (size, used) = (self.size(&slot.value), self.usage(words).total());
        let (limit, margin) = (self.exec.limits.total, self.options.margin);
        let total = Obstacle::Total { size, used, limit, margin };
        (used.saturating_add(margin) > limit).then_some(total)
    }

    /// The first open route among those known for a slot that cannot stay.
    fn reroute(&self, slot: &'a Slot, moves: &[Move], why: Obstacle) -> Result<Move<'a>, Refusal> {
        if self.via == Via::Inline {
            return refuse(why.explained().1, Remedy::NotInline(why));
        }
        let mut first_closed = None;
        for route in &slot.routes {
            match self.open(route, slot, moves) {
                Ok(route) => return Ok(route),
                Err(closed) => _ = first_closed.get_or_insert(closed),
            }
        }
        why.with_no_route(first_closed)
    }

    fn open(&self, route: &'a Route, slot: &Slot, moves: &[Move]) -> Result<Move<'a>, Refusal> {
        self.check_open(route, Some(slot), &self.stdin_of(slot))?;
        if !route.is_stdin() {
            return Ok(Move::Path(Some(route)));
        }
        self.check_stdin_is_free("sending it on stdin would lose the input that is there")?;
        self.check_stdin(slot, moves).map(|()| Move::Stdin(Some(route)))
    }

    fn check_stdin_is_free(&self, loss: &str) -> Result<(), Refusal> {
        match self.stdin {
            Stdin::Free => Ok(()),
            Stdin::Silent => refuse("stdin is silent, but may yet bring input", Remedy::FreeStdin),
            Stdin::Unknown | Stdin::InUse => refuse(loss, Remedy::FreeStdin),
        }
    }

    fn asked_for_path(&self, slot: &'a Slot) -> Result<Move<'a>, Refusal> {
        let mut closed = None;
        for route in slot.routes.iter().filter(|route| !route.is_stdin()) {
            match self.check_open(route, Some(slot), &slot.value) {
                Ok(()) => return Ok(Move::Path(Some(route))),
                Err(why) => closed = Some(why),
            }
        }
        // A flag that is known to take text would read a path as its text.
        let takes_text = self.probed && self.via == Via::File && slot.flag.is_some();
        match (closed, takes_text.then(|| self.obstacle_in(slot))) {
            (_, Some(None)) => Ok(Move::Stay),
            (closed, Some(Some(obstacle))) => obstacle.with_no_route(closed),
            (Some(closed), None) => Err(closed),
            (None, None) if self.takes_prompt(slot) => {
                let place = slot.flag_name().unwrap_or("the prompt");
                refuse(format!("{place} takes text, so the model would get a path"), Remedy::Auto)
            }
            (None, None) => Ok(Move::Path(None)),
        }
    }

    fn takes_prompt(&self, slot: &Slot) -> bool {
        slot.word > self.line.program
            && !self.line.is_code[slot.word]
            && self.line.profile.argument(slot.flag_name()).is_some()
    }

    fn check_open(
        &self,
        route: &Route,
        slot: Option<&Slot>,
        text: &[Piece],
    ) -> Result<(), Refusal> {
        self.line.check_allows(route, slot)?;
        self.check_carries(route, text)
    }

    fn asked_for_stdin(&self, slot: &'a Slot, moves: &[Move]) -> Result<Move<'a>, Refusal> {
        self.check_stdin(slot, moves)?;
        let (own, text) = (|| slot.routes.iter().filter(|it| it.is_stdin()), self.stdin_of(slot));
        if own().next().is_none() {
            self.stdin_route(self.line.stdin_routes(), Some(slot), &text)?;
        }
        let open = self.stdin_route(own(), Some(slot), &text)?;
        // The user may know better than `requires`, and the flag must go all the same.
        let is_plain = |route: &&Route| route.flag.is_none();
        Ok(Move::Stdin(open.or_else(|| own().find(is_plain))))
    }

    /// For stdin that was asked for: the first open one of `routes`. It is an error if there is
    /// none, and one is known to lose the text.
    fn stdin_route(
        &self,
        routes: impl Iterator<Item = &'a Route>,
        slot: Option<&Slot>,
        text: &[Piece],
    ) -> Result<Option<&'a Route>, Refusal> {
        let mut harm = None;
        for route in routes {
            match self.check_open(route, slot, text) {
                Ok(()) => return Ok(Some(route)),
                Err(Refusal { remedy: Remedy::Add(_), .. }) => {}
                Err(closed) => _ = harm.get_or_insert(closed),
            }
        }
        harm.map_or(Ok(None), Err)
    }

    fn check_stdin(&self, slot: &Slot, moves: &[Move]) -> Result<(), Refusal> {
        if moves.iter().any(|other| matches!(other, Move::Stdin(_))) {
            let change = "pass the others as paths, with {file} or {NAME.file}";
            return advise("only one argument can move to stdin", change);
        }
        self.check_stdin_carries(&self.stdin_of(slot))
    }

    fn check_stdin_carries(&self, pieces: &[Piece]) -> Result<(), Refusal> {
        self.line.check_passes_stdin()?;
        let profile = &self.line.profile;
        if profile.stdin_max_bytes == Some(0) {
            return refuse("the command does not take its stdin as plain text", Remedy::Auto);
        }
        let chars = self.measure(pieces, text::count_chars, |facts| facts.chars);
        let caps = [
            (profile.stdin_max_bytes, Size(self.size(pieces), self.is_partial()), "bytes"),
            (profile.stdin_max_chars, Size(chars, true), "characters"),
        ];
        caps.into_iter().try_for_each(|(cap, size, unit)| match cap {
            Some(cap) if size.0 > cap => advise(
                format!("the command takes at most {cap} {unit} on stdin, not {size}"),
                "send less, or pass a path with {file}",
            ),
            _ => Ok(()),
        })
    }

    fn everything_on_stdin(&self) -> Result<Plan, Refusal> {
        let stdin = self.everything();
        self.check_stdin_carries(&stdin)?;
        let route = self.stdin_route(self.line.stdin_routes(), None, &stdin)?;
        route.map_or(Ok(()), |route| self.line.check_has(route.flag.as_slice()))?;
        if self.via != Via::Stdin {
            self.check_stdin_is_free("the context would replace the input on stdin")?;
        }
        let mut plan = Plan { stdin: Some(stdin), routes: vec![Via::Stdin], ..self.apply(&[]) };
        self.remark(&mut plan, &[]);
        Ok(plan)
    }
}
