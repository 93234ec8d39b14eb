//! The command line that results once it is decided what moves.

use super::request::{Request, Via};
use crate::slot::Slot;
use crate::template::{BLANK_LINE, Piece, Word, literal};

/// The command line to start, and what to put on its stdin.
#[derive(Debug, Default)]
pub struct Plan {
    pub words: Vec<Word>,
    /// For each word, whether a shell will read it as code.
    pub is_code: Vec<bool>,
    pub stdin: Option<Word>,
    /// One for each argument with a placeholder in it, or `Stdin` alone if there is none.
    pub routes: Vec<Via>,
}

/// What becomes of one slot.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Move<'a> {
    Stay,
    /// To a path, behind this flag in place of its own.
    Path(Option<&'a str>),
    Stdin {
        drop_flag: bool,
    },
}

impl Request<'_> {
    /// What goes to stdin when `slot` moves there. Of a script, only the text moves.
    pub(super) fn stdin_of(&self, slot: &Slot) -> Word {
        match self.line.is_code[slot.word] {
            true => joined(slot.value.iter().filter(|piece| is_text(piece)).cloned()),
            false => slot.value.clone(),
        }
    }

    pub(super) fn apply(&self, moves: &[Move]) -> Plan {
        let path_route = if self.via == Via::Fifo { Via::Fifo } else { Via::File };
        let mut plan = Plan::default();
        let mut slots = self.line.slots.iter().zip(moves).peekable();
        for (index, word) in self.line.words.iter().enumerate() {
            let is_code = self.line.is_code[index];
            let Some((slot, &moved)) = slots.next_if(|(slot, _)| slot.word == index) else {
                plan.routes.extend(literal(word).is_none().then_some(path_route));
                plan.push(word.clone(), is_code);
                continue;
            };
            match moved {
                Move::Stay => {
                    plan.routes.push(Via::Inline);
                    plan.push(word.clone(), is_code);
                }
                Move::Path(twin) => {
                    plan.routes.push(path_route);
                    plan.push_path(slot, word, twin, is_code);
                }
                Move::Stdin { drop_flag } => {
                    plan.routes.push(Via::Stdin);
                    plan.stdin = Some(self.stdin_of(slot));
                    if is_code && !matches!(slot.value[..], [Piece::Text(_)]) {
                        plan.push(
                            word.iter().filter(|piece| !is_text(piece)).cloned().collect(),
                            true,
                        );
                    } else if drop_flag {
                        plan.drop_flag_before(slot);
                    }
                }
            }
        }
        plan
    }
}

impl Plan {
    fn push(&mut self, word: Word, is_code: bool) {
        self.words.push(word);
        self.is_code.push(is_code);
    }

    fn drop_flag_before(&mut self, slot: &Slot) {
        if slot.flag.as_ref().is_some_and(|flag| flag.joint.is_none()) {
            self.words.pop();
            self.is_code.pop();
        }
    }

    fn push_path(&mut self, slot: &Slot, word: &[Piece], twin: Option<&str>, is_code: bool) {
        let path = Piece::Path(slot.value.clone());
        let joint = slot.flag.as_ref().and_then(|flag| flag.joint);
        let literal = |text: String| Piece::Literal(text.into_bytes());
        match (twin, joint) {
            // A script stays where it is, or the shell would run the file.
            (None, _) if is_code => {
                let to_path = |piece: &Piece| match piece {
                    Piece::Text(_) => Piece::Path(vec![piece.clone()]),
                    _ => piece.clone(),
                };
                self.push(word.iter().map(to_path).collect(), true);
            }
            (None, None) => self.push(vec![path], false),
            (None, Some(joint)) => {
                let flag = slot.flag_name().unwrap_or_default();
                self.push(vec![literal(format!("{flag}{joint}")), path], false);
            }
            (Some(twin), Some("=")) if twin.starts_with("--") => {
                self.push(vec![literal(format!("{twin}=")), path], false);
            }
            (Some(twin), _) => {
                self.drop_flag_before(slot);
                // Behind `--` the twin would be an operand.
                let is_behind_dashes = self.words.last() == Some(&vec![literal("--".into())]);
                let at = self.words.len() - usize::from(is_behind_dashes);
                self.words.splice(at..at, [vec![literal(twin.into())], vec![path]]);
                self.is_code.splice(at..at, [false; 2]);
            }
        }
    }
}

fn is_text(piece: &Piece) -> bool {
    matches!(piece, Piece::Text(_))
}

pub(super) fn joined(texts: impl Iterator<Item = Piece>) -> Word {
    texts.flat_map(|text| [Piece::Literal(BLANK_LINE.into()), text]).skip(1).collect()
}
