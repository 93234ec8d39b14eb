//! One way in which a program takes text that is not in its argument.

use serde::Deserialize;

use crate::pattern::Pattern;

#[derive(Clone, Debug, Default, Deserialize, PartialEq, Eq)]
#[serde(try_from = "Spelled")]
pub struct Route {
    pub way: Way,
    /// Arguments of which the command line must have one, if there are any.
    pub requires: Vec<String>,
    /// Arguments of which it must have none.
    pub unless: Vec<String>,
    /// Text that does not arrive as it is by this route.
    pub refuse: Vec<Pattern>,
    pub max_bytes: Option<u64>,
    /// The path must be a file's own, not a descriptor's.
    pub real_file: bool,
    /// The program reads no flag behind its first operand.
    pub before_operands: bool,
    pub position: Option<Position>,
    /// What the program does to text that comes this way.
    pub warning: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Way {
    /// `FLAG PATH` takes the place of the argument and its flag. With `{file}` in it, the flag
    /// and the path are one word.
    File(String),
    /// This variable is set to a path, and the argument and its flag go.
    Env(String),
    /// The argument goes or gives way to `stand_in`, and its flag goes too unless `keep_flag`.
    Stdin { keep_flag: bool, stand_in: Option<String> },
}

/// Where a program puts the text of a route among its other operands.
#[derive(Clone, Copy, Debug, Deserialize, PartialEq, Eq)]
#[serde(rename_all = "kebab-case")]
pub enum Position {
    First,
    Last,
    /// It runs them together, so any other operand changes the text.
    Alone,
}

impl Default for Way {
    fn default() -> Self {
        Self::Stdin { keep_flag: false, stand_in: None }
    }
}

impl Route {
    pub fn file(flag: impl Into<String>) -> Self {
        Self { way: Way::File(flag.into()), ..Self::default() }
    }

    pub fn is_stdin(&self) -> bool {
        matches!(self.way, Way::Stdin { .. })
    }

    /// The flag or variable that takes the path.
    pub fn path_taker(&self) -> Option<&str> {
        match &self.way {
            Way::File(name) | Way::Env(name) => Some(name),
            Way::Stdin { .. } => None,
        }
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Via {
    File,
    Stdin,
    Env,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
struct Spelled {
    via: Via,
    flag: Option<String>,
    variable: Option<String>,
    keep_flag: Option<bool>,
    #[serde(default)]
    requires: Vec<String>,
    #[serde(default)]
    unless: Vec<String>,
    #[serde(default)]
    refuse: Vec<Pattern>,
    max_bytes: Option<u64>,
    #[serde(default)]
    real_file: bool,
    #[serde(default)]
    before_operands: bool,
    position: Option<Position>,
    warning: Option<String>,
}

impl TryFrom<Spelled> for Route {
    type Error = &'static str;

    fn try_from(it: Spelled) -> Result<Self, Self::Error> {
        let way = match (it.via, it.flag, it.variable, it.keep_flag) {
            (Via::File, Some(flag), None, None) => Way::File(flag),
            (Via::File, ..) => {
                return Err("a file route needs `flag`, and takes no `variable` or `keep-flag`");
            }
            (Via::Env, None, Some(name), None) if is_variable(name.as_bytes()) => Way::Env(name),
            (Via::Env, ..) => {
                return Err("an env route needs the name of a `variable`, and takes no flag");
            }
            (Via::Stdin, stand_in, None, keep_flag) if !it.real_file && !it.before_operands => {
                Way::Stdin { keep_flag: keep_flag.unwrap_or(false), stand_in }
            }
            (Via::Stdin, ..) => {
                return Err("a stdin route takes no `variable`, `real-file` or `before-operands`");
            }
        };
        Ok(Self {
            way,
            requires: it.requires,
            unless: it.unless,
            refuse: it.refuse,
            max_bytes: it.max_bytes,
            real_file: it.real_file,
            before_operands: it.before_operands,
            position: it.position,
            warning: it.warning,
        })
    }
}

fn is_variable(name: &[u8]) -> bool {
    name.first().is_some_and(|first| !first.is_ascii_digit())
        && name.iter().all(|&byte| byte.is_ascii_alphanumeric() || byte == b'_')
}
