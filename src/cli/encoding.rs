//! `--encoding`.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use clap::ValueEnum;
use clap::builder::{EnumValueParser, PossibleValue, TypedValueParser};
use tokens::{Choice, Encoding};

#[derive(ValueEnum, Clone, Copy, Debug)]
enum Name {
    /// GPT-4o and later
    #[value(alias = "o200k_base")]
    O200k,
    /// GPT-4 and GPT-3.5
    #[value(alias = "cl100k_base")]
    Cl100k,
    /// Claude from 4.7 on, estimated
    Claude,
    /// Claude 3 to 4.6, estimated
    #[value(name = "claude-3")]
    Claude3,
    /// Bytes divided by 4, rounded up
    Estimate,
}

impl From<Name> for Choice {
    fn from(name: Name) -> Self {
        Self::BuiltIn(match name {
            Name::O200k => Encoding::O200k,
            Name::Cl100k => Encoding::Cl100k,
            Name::Claude => Encoding::Claude,
            Name::Claude3 => Encoding::Claude3,
            Name::Estimate => Encoding::Estimate,
        })
    }
}

fn choice_of(value: &OsStr) -> Choice {
    let name = value.to_str().and_then(|name| Name::from_str(name, false).ok());
    name.map_or_else(|| Choice::File(value.into()), Choice::from)
}

/// Takes a name or a path. What looks like neither is refused as a mistyped name.
#[derive(Clone)]
struct NameOrPath;

impl TypedValueParser for NameOrPath {
    type Value = Choice;

    fn parse_ref(
        &self,
        command: &clap::Command,
        argument: Option<&clap::Arg>,
        value: &OsStr,
    ) -> Result<Choice, clap::Error> {
        let bytes = value.as_bytes();
        let is_path =
            || bytes.contains(&b'/') || bytes.ends_with(b".json") || Path::new(value).is_file();
        match EnumValueParser::<Name>::new().parse_ref(command, argument, value) {
            Err(_) if is_path() => Ok(Choice::File(value.into())),
            name => name.map(Choice::from),
        }
    }

    fn possible_values(&self) -> Option<Box<dyn Iterator<Item = PossibleValue> + '_>> {
        Some(Box::new(Name::value_variants().iter().filter_map(Name::to_possible_value)))
    }
}

#[derive(clap::Args, Clone, Debug)]
pub struct EncodingFlag {
    /// How tokens are counted: a name, or the path of a tokenizer.json [default: $CTX_ENCODING, or
    /// else o200k]
    #[arg(long, value_parser = NameOrPath)]
    encoding: Option<Choice>,
}

impl EncodingFlag {
    /// A wrong `$CTX_ENCODING` is reported by the first count, so it stops no run that needs none.
    pub fn get(&self) -> Choice {
        let variable = || std::env::var_os("CTX_ENCODING").filter(|value| !value.is_empty());
        let choice = self.encoding.clone().or_else(|| Some(choice_of(&variable()?)));
        choice.unwrap_or(Choice::BuiltIn(Encoding::O200k))
    }
}
