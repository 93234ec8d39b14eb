//! The arguments that hold text, and how else the command is known to take each.

use base::Error;

use crate::pattern::Pattern;
use crate::profile::{Profile, Route};
use crate::refusal::{Refusal, Remedy, advise, refuse};
use crate::template::{Piece, Word, has_text, literal, script_parts, start};
use crate::{shell, wrapper};

/// A command line, with what is known about its arguments.
#[derive(Debug)]
pub struct CommandLine {
    pub words: Vec<Word>,
    /// For each word, whether a shell will read it as code.
    pub is_code: Vec<bool>,
    pub slots: Vec<Slot>,
    /// The index of the program that the profile describes. The words before it are wrappers'.
    pub program: usize,
    /// The indexes of the program's words that are neither a flag nor, for all we know, its value.
    pub operands: Vec<usize>,
    pub profile: Profile,
}

/// An argument with the text of a context in it.
#[derive(Debug)]
pub struct Slot {
    /// Its index among the words.
    pub word: usize,
    /// The flag whose value it is.
    pub flag: Option<Flag>,
    /// The argument, less a flag that is attached to it.
    pub value: Word,
    /// Whether it is marked as a value, which may start with `-`.
    pub takes_dash: bool,
    pub not_inline: Vec<Pattern>,
    pub routes: Vec<Route>,
}

#[derive(Debug)]
pub struct Flag {
    pub name: String,
    /// What joins it to the value in one word, `=` or nothing; `None` if it is the word before.
    pub joint: Option<&'static str>,
}

impl Slot {
    pub fn flag_name(&self) -> Option<&str> {
        self.flag.as_ref().map(|flag| flag.name.as_str())
    }
}

impl CommandLine {
    pub fn new(mut words: Vec<Word>, mut profile: Profile) -> Self {
        let named = profile.name.as_deref().map(|name| wrapper::program_index(&words, name));
        let program = named.or(profile.suspected_at).unwrap_or(0);
        add_arguments(&mut words, program, &profile);
        let is_code = shell::code_words(&words, profile.name.as_deref());
        let typed = operands(&words, program, &profile).into_iter().map(|at| literal(&words[at]));
        let typed: Vec<_> = typed.collect();
        profile.arguments.retain(|argument| argument.is_under(&typed));
        let operands = operands(&words, program, &profile);
        let unknown = Profile::default();
        let is_known = |word: usize| word >= program && profile.suspected_at.is_none();
        let slots: Vec<Slot> = (0..words.len())
            .filter(|&word| has_text(&words[word]))
            .map(|word| slot(&words, word, if is_known(word) { &profile } else { &unknown }))
            .collect();
        Self { words, is_code, slots, program, operands, profile }
    }

    /// A twin is a flag that takes a path in place of another's text. Each is `TWIN` or `FLAG=TWIN`.
    pub fn add_twins(&mut self, twins: &[String]) -> base::Result<()> {
        let added = twins.iter().try_for_each(|twin| add_twin(&mut self.slots, twin));
        // A script is not the program's own argument, and no path of ours is good beyond `ssh`.
        for slot in self.slots.iter_mut().filter(|slot| self.is_code[slot.word]) {
            let is_bare =
                matches!(slot.value[..], [Piece::Text(_)]) && slot.flag_name() != Some("-c");
            slot.routes.retain(|route| is_bare && route.is_stdin());
        }
        added
    }

    /// Whether it seems to start a known program that sends text to another's machine.
    pub fn uses_service(&self) -> bool {
        let Profile { name, suspected_at, local, hosted, .. } = &self.profile;
        let is_hosted = |word: &[u8]| hosted.iter().any(|ending| word.ends_with(ending.as_bytes()));
        (name.is_some() || suspected_at.is_some())
            && (*local != Some(true)
                || self.words.iter().flat_map(|it| script_parts(it)).any(is_hosted))
    }

    /// Whether the text of `context` goes in a JSON string.
    pub fn escapes(&self, context: usize) -> bool {
        self.words
            .iter()
            .flatten()
            .any(|it| matches!(it, Piece::Escaped(_)) && it.text() == Some(context))
    }

    /// Refuses a wrapper that would keep stdin from the program.
    pub fn check_passes_stdin(&self) -> Result<(), Refusal> {
        let mut words = Vec::new();
        for (word, &is_code) in self.words.iter().zip(&self.is_code) {
            // A script with more than one command may use stdin itself.
            match is_code && !start(word).iter().any(|byte| b";|&<$`\n".contains(byte)) {
                true => words.extend(script_parts(word).map(|it| vec![Piece::Literal(it.into())])),
                false => words.push(word.clone()),
            }
        }
        let wrapper = wrapper::dropping_stdin(&words, self.profile.name.as_deref());
        wrapper
            .map_or(Ok(()), |(name, mend)| advise(format!("{name} would not pass stdin on"), mend))
    }

    /// Whether a word may be a subcommand that the profile does not know, or another prompt. Then
    /// `route` may not mean what the argument does.
    pub fn is_unusual(&self, slot: &Slot, route: &Route) -> bool {
        let argument = self.profile.argument(slot.flag_name());
        let named = argument.map_or(0, |it| it.subcommand.split_whitespace().count());
        let is_required =
            |at: usize| route.requires.iter().any(|it| it.as_bytes() == start(&self.words[at]));
        // Some flags take several values.
        let may_be_value = |at: usize| {
            let before = (self.program + 1..at).rfind(|before| !self.operands.contains(before));
            before.is_some_and(|it| it != slot.word && !start(&self.words[it]).starts_with(b"-"))
        };
        let is_name = |word: &[u8]| word.iter().all(|&it| it.is_ascii_lowercase() || it == b'-');
        let others = self.operands.iter().copied().skip(named);
        others.filter(|&at| at != slot.word && !is_required(at)).any(|at| match route.is_stdin() {
            true => !may_be_value(at),
            false => at == self.program + 1 && literal(&self.words[at]).is_some_and(is_name),
        })
    }

    /// Whether the program's other arguments leave `route` open for `slot`.
    pub fn check_allows(&self, route: &Route, slot: Option<&Slot>) -> Result<(), Refusal> {
        self.check_has(&route.requires)?;
        let own_words = slot.map_or(0..0, |slot| {
            let has_flag_before = slot.flag.as_ref().is_some_and(|flag| flag.joint.is_none());
            slot.word - usize::from(has_flag_before)..slot.word + 1
        });
        let others = (self.program + 1..self.words.len()).filter(|at| !own_words.contains(at));
        let is_there =
            |unwanted: &&String| others.clone().any(|at| spells(&self.words[at], unwanted));
        match (route.unless.iter().find(is_there), &route.variable) {
            (Some(unwanted), _) => advise(
                format!("beside {unwanted}, text that is not inline would be lost or changed"),
                format!("drop {unwanted}, or use {{}} with a text that can go inline"),
            ),
            (None, Some(name)) if !wrapper::passes_variable(&self.words, self.program, name) => {
                advise(
                    format!("the wrapper may not pass {name} on"),
                    format!("set it yourself, as in env {name}={{file}}"),
                )
            }
            (None, _) => Ok(()),
        }
    }

    /// Refuses a program whose own arguments have none of `wanted`, unless that is empty.
    pub fn check_has(&self, wanted: &[String]) -> Result<(), Refusal> {
        let own = || self.words.iter().skip(self.program + 1).filter_map(|word| literal(word));
        match wanted.first() {
            Some(first) if !wanted.iter().any(|it| own().any(|word| word == it.as_bytes())) => {
                refuse(
                    format!("the command's other route needs {first}"),
                    Remedy::Add(first.clone()),
                )
            }
            _ => Ok(()),
        }
    }
}

/// Whether `word` is `argument`, or is that flag with a value attached.
fn spells(word: &[Piece], argument: &str) -> bool {
    let Some(Piece::Literal(start)) = word.first() else { return false };
    matches!(
        (start.strip_prefix(argument.as_bytes()), argument.as_bytes()),
        (Some([]), _) | (Some(_), [b'-', _]) | (Some([b'=', ..]), [b'-', ..])
    )
}

fn add_arguments(words: &mut Vec<Word>, program: usize, profile: &Profile) {
    let added =
        profile.add.iter().flatten().map(|added| vec![Piece::Literal(added.clone().into())]);
    let (added, at): (Vec<Word>, _) = (added.collect(), words.len().min(program + 1));
    if !added.iter().all(|word| words[at..].contains(word)) {
        words.splice(at..at, added);
    }
}

fn operands(words: &[Word], program: usize, profile: &Profile) -> Vec<usize> {
    let own = program + 1..words.len();
    let dashes = own.clone().find(|&at| literal(&words[at]) == Some(b"--"));
    let is_operand = |&at: &usize| {
        let is_flag = start(&words[at]).starts_with(b"-");
        dashes.is_some_and(|dashes| at > dashes)
            || !is_flag && flag_before(&words[..at], profile).is_none()
    };
    own.filter(is_operand).collect()
}

/// The flag or variable whose value the word at `index` is or holds, and that value.
pub fn named_value(words: &[Word], index: usize) -> Option<(String, Word)> {
    let word = &words[index];
    if let Some((flag, value)) = attached_flag(word) {
        return Some((flag.name, value));
    }
    if let [Piece::Literal(start), value @ ..] = &word[..]
        && let Some(name) = start.strip_suffix(b"=")
    {
        return Some((String::from_utf8_lossy(name).into(), value.to_vec()));
    }
    Some((flag_before(&words[..index], &Profile::default())?.name, word.clone()))
}

fn slot(words: &[Word], word: usize, profile: &Profile) -> Slot {
    let (flag, value) = attached_flag(&words[word]).map_or_else(
        || (flag_before(&words[..word], profile), words[word].clone()),
        |(flag, value)| (Some(flag), value),
    );
    let known = profile.argument(flag.as_ref().map(|flag| flag.name.as_str()));
    Slot {
        word,
        takes_dash: known.is_some_and(|known| known.leading_dash.unwrap_or(flag.is_some())),
        not_inline: known.map_or_else(Vec::new, |known| known.not_inline.clone()),
        routes: known.map_or_else(Vec::new, |known| known.routes.clone()),
        flag,
        value,
    }
}

fn as_flag(bytes: &[u8]) -> Option<&str> {
    let flag = str::from_utf8(bytes).ok().filter(|flag| flag.starts_with('-'))?;
    let name = flag.trim_start_matches('-');
    let is_plain = |c: char| c.is_ascii_alphanumeric() || "-_.".contains(c);
    (!name.is_empty() && name.chars().all(is_plain)).then_some(flag)
}

/// `--flag=VALUE` or `-fVALUE`.
fn attached_flag(word: &[Piece]) -> Option<(Flag, Word)> {
    let [Piece::Literal(start), later @ ..] = word else { return None };
    let (name, joint) = match start.iter().position(|&byte| byte == b'=') {
        Some(equals) => (as_flag(&start[..equals])?, "="),
        None => (as_flag(start).filter(|flag| flag.len() == 2)?, ""),
    };
    let rest = &start[name.len() + joint.len()..];
    let first = (!rest.is_empty()).then(|| Piece::Literal(rest.to_vec()));
    let value = first.into_iter().chain(later.iter().cloned()).collect();
    Some((Flag { name: name.into(), joint: Some(joint) }, value))
}

fn flag_before(before: &[Word], profile: &Profile) -> Option<Flag> {
    let name = as_flag(literal(before.last()?)?)?;
    (!profile.is_switch(name)).then(|| Flag { name: name.into(), joint: None })
}

/// Makes `file_flag` the one route of the slots that it is meant for.
fn add_twin(slots: &mut [Slot], file_flag: &str) -> base::Result<()> {
    let (flag, twin) = match file_flag.split_once('=') {
        Some((flag, twin)) => (Some(flag.to_owned()), twin),
        None if slots.is_empty() => return Ok(()),
        None => (flag_meant(slots, file_flag)?, file_flag),
    };
    let mut meant = slots.iter_mut().filter(|slot| slot.flag_name() == flag.as_deref()).peekable();
    if meant.peek().is_none() || twin.is_empty() {
        return Err(Error::at(file_flag, "names no flag that stands before a placeholder"));
    }
    for slot in meant {
        slot.takes_dash = slot.flag.is_some();
        slot.routes = vec![Route::file(twin)];
    }
    Ok(())
}

/// The flag that `twin` is the twin of: the only one, the one that its name extends, or the one
/// before `{}`. `None` stands for an operand.
fn flag_meant(slots: &[Slot], twin: &str) -> base::Result<Option<String>> {
    let is_extended = |slot: &Slot| {
        let rest = slot.flag_name().and_then(|flag| twin.strip_prefix(flag));
        rest.is_some_and(|rest| rest.starts_with(['-', '_']))
    };
    let is_unnamed = |slot: &Slot| slot.value.iter().any(|piece| piece.text() == Some(0));
    let tests: [&dyn Fn(&Slot) -> bool; 3] = [&|_| true, &is_extended, &is_unnamed];
    for test in tests {
        let mut flags = slots.iter().filter(|slot| test(slot)).map(Slot::flag_name);
        if let Some(first) = flags.next()
            && flags.all(|flag| flag == first)
        {
            return Ok(first.map(str::to_owned));
        }
    }
    Err(Error::at(twin, "could be the twin of several flags").suggest(Remedy::Twin(twin.into())))
}
