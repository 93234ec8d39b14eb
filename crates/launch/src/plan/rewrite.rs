//! The command line that results once it is decided what moves.

use super::Request;
use crate::options::Via;
use crate::profile::Route;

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
    /// Each is set to a path that holds this text.
    pub variables: Vec<(String, Word)>,
    /// Flags that cannot read a descriptor's path, each with its text.
    pub real_files: Vec<(String, Word)>,
    pub warnings: Vec<String>,
}

/// What becomes of one slot.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Move<'a> {
    Stay,
    /// To a path: by this route, or else in its own place.
    Path(Option<&'a Route>),
    /// By this route, or else by leaving the argument out.
    Stdin(Option<&'a Route>),
}

impl Request<'_> {
    /// What goes to stdin when `slot` moves there. Of a script, only the text moves.
    pub(super) fn stdin_of(&self, slot: &Slot) -> Word {
        match self.line.is_code[slot.word] {
            true => joined(slot.value.iter().filter(|it| it.text().is_some()).cloned()),
            false => slot.value.clone(),
        }
    }

    /// What goes to stdin when there is no placeholder.
    pub(super) fn everything(&self) -> Word {
        let contexts = (0..self.facts.len()).filter(|&context| self.facts[context].is_some());
        joined(contexts.map(Piece::Text))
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
                Move::Path(route) => {
                    plan.routes.push(path_route);
                    let path = || vec![Piece::Path(slot.value.clone())];
                    match route {
                        Some(Route { variable: Some(name), .. }) => {
                            plan.drop_flag_before(slot);
                            plan.variables.push((name.clone(), slot.value.clone()));
                        }
                        Some(Route { flag: Some(twin), before_operands: true, .. }) => {
                            plan.drop_flag_before(slot);
                            plan.insert(self.line.program + 1, twin, path());
                        }
                        _ => plan.push_path(slot, word, route.and_then(Route::path_taker), is_code),
                    }
                }
                Move::Stdin(route) => {
                    plan.routes.push(Via::Stdin);
                    plan.stdin = Some(self.stdin_of(slot));
                    if is_code && !matches!(slot.value[..], [Piece::Text(_)]) {
                        plan.push(
                            word.iter().filter(|it| it.text().is_none()).cloned().collect(),
                            true,
                        );
                    } else if let Some(route) = route {
                        if route.keep_flag != Some(true) {
                            plan.drop_flag_before(slot);
                        }
                        if let Some(stand_in) = &route.flag {
                            plan.push(vec![Piece::Literal(stand_in.clone().into())], false);
                        }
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

    /// Puts in `twin` and `path`: as two words, or as one if `twin` says where the path goes.
    fn insert(&mut self, at: usize, twin: &str, path: Word) {
        let literal = |text: &str| vec![Piece::Literal(text.into())];
        let words = match twin.split_once("{file}") {
            Some((before, after)) => vec![[literal(before), path, literal(after)].concat()],
            None => vec![literal(twin), path],
        };
        let at = at.min(self.words.len());
        self.is_code.splice(at..at, words.iter().map(|_| false));
        self.words.splice(at..at, words);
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
                let to_path = |piece: &Piece| match piece.text() {
                    Some(_) => Piece::Path(vec![piece.clone()]),
                    None => piece.clone(),
                };
                self.push(word.iter().map(to_path).collect(), true);
            }
            (None, None) => self.push(vec![path], false),
            (None, Some(joint)) => {
                let flag = slot.flag_name().unwrap_or_default();
                self.push(vec![literal(format!("{flag}{joint}")), path], false);
            }
            (Some(twin), Some("=")) if twin.starts_with("--") && !twin.contains("{file}") => {
                self.push(vec![literal(format!("{twin}=")), path], false);
            }
            (Some(twin), _) => {
                self.drop_flag_before(slot);
                // Behind `--` the twin would be an operand.
                let is_behind_dashes = self.words.last() == Some(&vec![literal("--".into())]);
                self.insert(self.words.len() - usize::from(is_behind_dashes), twin, vec![path]);
            }
        }
    }
}

fn joined(texts: impl Iterator<Item = Piece>) -> Word {
    texts.flat_map(|text| [Piece::Literal(BLANK_LINE.into()), text]).skip(1).collect()
}
