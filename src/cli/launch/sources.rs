//! The sources of `ctx-launch`: finding them, matching them with placeholders, and reading them.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;

use base::system::stdin;
use base::{Error, Result, Source};
use launch::context::{Contexts, Reading};
use launch::json::Template;
use launch::plan::{Facts, Via};
use launch::template::{self, Word};
use operand::Operand;
use operand::stored::Fetcher;

use super::flags::{Given, Launch};
use super::planner::{Planner, Stdin};

/// The sources of each context. The first context is the unnamed one, and may have none.
type Sources<'a> = Vec<(&'a str, Vec<Input>)>;

pub enum Input {
    Operand(Operand),
    Text { name: String, text: Vec<u8> },
}

impl Input {
    fn spelling(&self) -> OsString {
        match self {
            Self::Operand(operand) => operand.spelling(),
            Self::Text { name, .. } => format!("--text {name}=").into(),
        }
    }

    fn open(&self, fetcher: &Fetcher) -> Result<Source> {
        match self {
            Self::Operand(operand) => operand.open(fetcher),
            Self::Text { text, .. } => Ok(Source::from_bytes(self.spelling(), text.clone())),
        }
    }
}

impl Given {
    /// The name of its context, and what it adds to that.
    fn parse(&self) -> Result<(&str, Vec<Input>)> {
        let (Self::Context(typed) | Self::Text(typed)) = self;
        let (name, inputs) = match self {
            Self::Context(_) => {
                let (name, source) = operand::split_name(typed, template::is_name);
                let inputs = Operand::parse(source).into_iter().map(Input::Operand).collect();
                (name.and_then(OsStr::to_str).unwrap_or_default(), inputs)
            }
            Self::Text(_) => {
                let mut parts = typed.as_bytes().splitn(2, |&byte| byte == b'=');
                let name = parts.next().filter(|name| template::is_name(name));
                let name = name.and_then(|name| str::from_utf8(name).ok());
                let Some((name, text)) = name.zip(parts.next()) else {
                    return Err(Error::new("--text takes NAME=TEXT, or =TEXT for {}")
                        .advise("a name has letters, digits, _ and -"));
                };
                (name, vec![Input::Text { name: name.into(), text: text.into() }])
            }
        };
        match name {
            "file" => Err(Error::at(base::text::abridged(typed.as_bytes(), 80), "{file} is taken")
                .advise("choose another name")),
            _ => Ok((name, inputs)),
        }
    }
}

impl Launch {
    pub(super) fn fetcher(&self) -> Fetcher {
        self.store.fetcher(self.routing.limit.max_bytes)
    }

    pub(super) fn sources(&self) -> Result<Sources<'_>> {
        let default = if self.default { Operand::default(&self.fetcher())? } else { Vec::new() };
        let mut sources: Sources = vec![("", default.into_iter().map(Input::Operand).collect())];
        for given in &self.given {
            let (name, inputs) = given.parse()?;
            match sources.iter_mut().find(|(known, _)| *known == name) {
                Some((_, same_name)) => same_name.extend(inputs),
                None => sources.push((name, inputs)),
            }
        }
        Ok(sources)
    }

    /// With no unnamed source, `{}` is stdin. Says whether that is so only for a `{}` that may
    /// turn out to be an empty JSON object.
    pub(super) fn add_stdin(&self, sources: &mut Sources, parsed: &Template) -> bool {
        let is_needed = self.given.is_empty() || template::uses_in(&parsed.presumed(), 0) > 0;
        let is_optional =
            !is_needed && template::uses_in(&parsed.words, 0) > 0 && !stdin::is_idle();
        let is_added = sources[0].1.is_empty() && (is_needed || is_optional);
        if is_added {
            sources[0].1.push(Input::Operand(Operand::Path("-".into())));
        }
        is_added && is_optional
    }

    /// Holds the sources against the placeholders. With `skips_unnamed`, only those with a name.
    pub(super) fn match_sources(
        &self,
        sources: &Sources,
        words: &[Word],
        skips_unnamed: bool,
    ) -> Result<()> {
        for (context, (name, operands)) in sources.iter().enumerate().skip(skips_unnamed.into()) {
            let Some(first) = operands.first().map(Input::spelling) else { continue };
            let count = template::uses_in(words, context);
            if count == 0 && template::has_placeholder(words) {
                let error = Error::at(first, "no placeholder uses this source");
                return Err(match self.routing.mark {
                    Some(_) => {
                        error.advise("with -I there is only one placeholder, so drop the name")
                    }
                    None => error.advise(format_args!("add {{{name}}} to the command")),
                });
            }
            if self.via == Via::Fifo && count > 1 {
                return Err(Error::at(
                    first,
                    "a pipe can be read once, but several placeholders use it",
                )
                .advise("use --via file"));
            }
        }
        Ok(())
    }

    /// Gives `planner` the command line as it is now that the contexts are known. Says whether
    /// stdin was read only to judge a JSON argument, and must be given back to the command.
    pub(super) fn settle(
        &self,
        parsed: &Template,
        sources: &Sources,
        contexts: &Contexts,
        planner: &mut Planner,
        stdin_is_optional: bool,
    ) -> Result<bool> {
        if stdin_is_optional && self.via != Via::Fifo {
            planner.facts[0].take_if(|facts| facts.size == 0);
        }
        let facts = planner.facts.clone();
        let words = parsed.settled(&|context| facts[context].and(contexts.text(context)));
        let is_unused = stdin_is_optional && template::uses_in(&words, 0) == 0;
        self.routing.warn_of_braces(parsed, &words);
        self.match_sources(sources, &words, is_unused)?;
        let returns_stdin = is_unused
            && template::has_placeholder(&words)
            && planner.facts[0].is_some()
            && self.via != Via::Stdin;
        if returns_stdin {
            planner.stdin = Stdin::InUse;
        }
        if !parsed.is_certain() {
            (planner.line, planner.probed) = (self.routing.command_line(words)?, false);
        }
        planner.sightings = contexts.sightings(&planner.line)?;
        Ok(returns_stdin)
    }

    /// Reads the contexts, and tells `planner` of them.
    pub(super) fn read(
        &self,
        inputs: Vec<Vec<Source>>,
        planner: &mut Planner,
        can_refuse_early: bool,
        stdin_is_optional: bool,
    ) -> Result<Contexts> {
        if can_refuse_early && !self.probe {
            planner.decide(|request| request.check_so_far())?;
        }
        let usual = self.routing.reading(&planner.line.profile);
        let reading = |context: usize| Reading {
            allow_empty: usual.allow_empty || context == 0 && stdin_is_optional,
            ..usual
        };
        let inputs = inputs.into_iter().map(|it| (!it.is_empty()).then_some(it)).enumerate();
        if self.via == Via::Fifo {
            let started = inputs.map(|(number, inputs)| {
                let needs_start = !planner.line.patterns(number).is_empty();
                inputs.map(|inputs| reading(number).start(inputs, needs_start)).transpose()
            });
            return Ok(Contexts::Streams(started.collect::<Result<_>>()?));
        }
        let mut contexts = Vec::new();
        for (number, inputs) in inputs {
            let mut watch = |facts: Facts| {
                planner.facts[number] = Some(facts);
                if can_refuse_early {
                    planner.decide(|request| request.check_so_far())
                } else {
                    Ok(())
                }
            };
            let context =
                inputs.map(|inputs| reading(number).hold(inputs, &mut watch)).transpose()?;
            let (longest, profile) = (planner.exec.limits.string, &planner.line.profile);
            planner.facts[number] =
                context.as_ref().map(|it| it.facts(longest, profile)).transpose()?;
            contexts.push(context);
        }
        Ok(Contexts::Held(contexts))
    }
}

pub fn open(sources: &Sources, fetcher: &Fetcher) -> Result<Vec<Vec<Source>>> {
    let inputs = sources.iter().flat_map(|(_, inputs)| inputs);
    operand::check_read_once(inputs.filter_map(|input| match input {
        Input::Operand(operand) => Some(operand),
        Input::Text { .. } => None,
    }))?;
    sources
        .iter()
        .map(|(_, operands)| operands.iter().map(|it| it.open(fetcher)).collect())
        .collect()
}
