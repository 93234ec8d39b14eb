//! A profile, as its file spells it.

use serde::Deserialize;

use super::route::Route;
use crate::pattern::Pattern;

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Profile {
    /// The program's; `None` where nothing is known of it.
    #[serde(skip)]
    pub name: Option<String>,
    /// The index of a word that only seems to start the program, as behind `sudo`. Then text is
    /// held to the profile, but none of its routes is taken.
    #[serde(skip)]
    pub suspected_at: Option<usize>,
    /// Flags that take no value, so that what follows one is an operand.
    pub switches: Vec<String>,
    /// Arguments that go right behind the program's name.
    pub add: Option<Vec<String>>,
    /// Text that the program would act on, wherever an argument does not say otherwise.
    pub refuse: Option<Vec<Pattern>>,
    /// The same, for what does less harm.
    pub warn: Option<Vec<Pattern>>,
    pub stdin_max_bytes: Option<u64>,
    pub stdin_max_chars: Option<u64>,
    #[serde(rename = "argument")]
    pub arguments: Vec<Argument>,
}

/// A place in the command line that takes text.
#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Argument {
    /// The spellings of the flag whose value it is; none for an operand.
    pub flags: Vec<String>,
    /// The first operands of the commands that have this argument. A word in capitals is any.
    pub subcommand: String,
    /// Whether text that starts with `-` is safe here. By default it is for a flag's value.
    pub leading_dash: Option<bool>,
    /// Text that is safe only by one of the routes.
    pub not_inline: Vec<Pattern>,
    pub refuse: Option<Vec<Pattern>>,
    pub warn: Option<Vec<Pattern>>,
    /// In order of preference.
    pub routes: Vec<Route>,
}

impl Profile {
    pub(super) fn over(mut self, under: Self) -> Self {
        self.switches.extend(under.switches);
        self.arguments.extend(under.arguments);
        Self {
            add: self.add.or(under.add),
            refuse: self.refuse.or(under.refuse),
            warn: self.warn.or(under.warn),
            stdin_max_bytes: self.stdin_max_bytes.or(under.stdin_max_bytes),
            stdin_max_chars: self.stdin_max_chars.or(under.stdin_max_chars),
            ..self
        }
    }

    /// The entry for the value of `flag`, or for an operand.
    pub fn argument(&self, flag: Option<&str>) -> Option<&Argument> {
        self.arguments.iter().find(|argument| match flag {
            Some(flag) => argument.flags.iter().any(|known| known == flag),
            None => argument.flags.is_empty(),
        })
    }

    pub fn is_switch(&self, flag: &str) -> bool {
        self.switches.iter().any(|switch| switch == flag) && self.argument(Some(flag)).is_none()
    }
}

impl Argument {
    /// Whether a command with these operands has this argument. `None` is a placeholder.
    pub fn is_under(&self, operands: &[Option<&[u8]>]) -> bool {
        self.subcommand.split_whitespace().enumerate().all(|(index, wanted)| {
            let is_any = wanted.bytes().all(|byte| byte.is_ascii_uppercase());
            operands.get(index).is_some_and(|&found| is_any || found == Some(wanted.as_bytes()))
        })
    }
}
