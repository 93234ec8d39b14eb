//! The places where a program reads text, each with what the text must not look like there.

use crate::pattern::Pattern;
use crate::profile::{Argument, Profile, Route};
use crate::slot::{CommandLine, named_value};
use crate::template::{Piece, Word, has_placeholder, has_text, script_parts, uses};

/// Text that reaches the program, by whichever route.
#[derive(Debug)]
pub struct Guard<'a> {
    pub text: Word,
    pub refuse: &'a [Pattern],
    pub warn: &'a [Pattern],
}

/// A `{file}` that the user has put where a route of the profile would put a path.
#[derive(Debug)]
pub struct TypedPath<'a> {
    pub word: usize,
    pub text: Word,
    pub argument: &'a Argument,
    pub route: &'a Route,
}

impl<'a> Guard<'a> {
    fn new(text: Word, profile: &'a Profile, argument: Option<&'a Argument>) -> Self {
        let refuse = argument.and_then(|it| it.refuse.as_deref()).or(profile.refuse.as_deref());
        let warn = argument.and_then(|it| it.warn.as_deref()).or(profile.warn.as_deref());
        Self { text, refuse: refuse.unwrap_or_default(), warn: warn.unwrap_or_default() }
    }
}

impl CommandLine {
    /// `everything` is what goes to stdin if there is no placeholder.
    pub fn guards(&self, everything: Word) -> Vec<Guard<'_>> {
        let profile = &self.profile;
        if !has_placeholder(&self.words) {
            return vec![Guard::new(everything, profile, profile.argument(None))];
        }
        let texts = self.slots.iter().filter_map(|slot| {
            if slot.word >= self.program {
                // A flag that is not known may be a switch, or a short form of one that is.
                let argument = profile.argument(slot.flag_name());
                return Some(Guard::new(slot.value.clone(), profile, argument));
            }
            let (name, value) = named_value(&self.words, slot.word)?;
            let argument = profile.argument(Some(&name)).filter(|_| !name.starts_with('-'))?;
            Some(Guard::new(value, profile, Some(argument)))
        });
        let paths = self.typed_paths().map(|it| Guard::new(it.text, profile, Some(it.argument)));
        texts.chain(paths).chain(self.guards_of_scripts()).collect()
    }

    /// A script that names a file flag may put any context behind it.
    fn guards_of_scripts(&self) -> Vec<Guard<'_>> {
        let scripts = self.words.iter().zip(&self.is_code).filter(|(_, is_code)| **is_code);
        let parts: Vec<&[u8]> = scripts.flat_map(|(script, _)| script_parts(script)).collect();
        let is_named = |route: &Route| {
            let taker = route.path_taker().map(str::as_bytes);
            parts.iter().any(|part| part.split(|&byte| byte == b'=').next() == taker)
        };
        let mut guards = Vec::new();
        for argument in self.profile.arguments.iter().filter(|it| it.routes.iter().any(is_named)) {
            for piece in self.words.iter().flatten() {
                let text = match piece {
                    Piece::Literal(_) => continue,
                    Piece::Text(_) | Piece::Escaped(_) => vec![piece.clone()],
                    Piece::Path(text) => text.clone(),
                };
                guards.push(Guard::new(text, &self.profile, Some(argument)));
            }
        }
        guards
    }

    pub fn typed_paths(&self) -> impl Iterator<Item = TypedPath<'_>> {
        (0..self.words.len()).filter(|&word| !has_text(&self.words[word])).filter_map(|word| {
            let (name, value) = named_value(&self.words, word)?;
            let [Piece::Path(text)] = &value[..] else { return None };
            if word < self.program && name.starts_with('-') {
                return None;
            }
            // Many programs take the start of a long flag for the whole.
            let may_be_short =
                name.starts_with("--") && self.profile.argument(Some(&name)).is_none();
            let takes = |taker: &str| taker == name || may_be_short && taker.starts_with(&name);
            self.profile.arguments.iter().find_map(|argument| {
                let route = argument.routes.iter().find(|it| it.path_taker().is_some_and(takes))?;
                Some(TypedPath { word, text: text.clone(), argument, route })
            })
        })
    }

    /// The routes that say what the program does with its stdin.
    pub fn stdin_routes(&self) -> impl Iterator<Item = &Route> {
        let arguments =
            self.profile.arguments.iter().filter(|_| self.profile.suspected_at.is_none());
        arguments.flat_map(|argument| &argument.routes).filter(|route| route.is_stdin())
    }

    /// What must be nowhere in this context.
    pub fn refused(&self, context: usize) -> Vec<Pattern> {
        let guards = self.guards(vec![Piece::Text(context)]);
        let own = guards.iter().filter(|it| uses(&it.text, context) > 0).flat_map(|it| it.refuse);
        let on_stdin = self.stdin_routes().filter(|_| !has_placeholder(&self.words));
        let all = own.chain(on_stdin.flat_map(|route| &route.refuse));
        all.filter(|pattern| pattern.is_anywhere()).cloned().collect()
    }

    /// All that a plan may ask about this context.
    pub fn patterns(&self, context: usize) -> Vec<&Pattern> {
        let mut all = Vec::new();
        for guard in self.guards(vec![Piece::Text(context)]) {
            if uses(&guard.text, context) > 0 {
                all.extend(guard.refuse.iter().chain(guard.warn));
            }
        }
        for slot in self.slots.iter().filter(|slot| uses(&slot.value, context) > 0) {
            all.extend(&slot.not_inline);
            all.extend(slot.routes.iter().flat_map(|route| &route.refuse));
        }
        all.extend(self.typed_paths().flat_map(|path| &path.route.refuse));
        all.extend(self.stdin_routes().flat_map(|route| &route.refuse));
        let is_first = |index: &usize| !all[..*index].contains(&all[*index]);
        (0..all.len()).filter(is_first).map(|index| all[index]).collect()
    }
}
