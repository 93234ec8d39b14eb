//! From a command and its sources to a plan. It asks the command and stdin only where that matters.

use base::system::stdin;
use base::{Error, Result, Source};

use crate::context::{Context, Reading};
use crate::deliver::{Delivery, no_path};
use crate::exec::Exec;
use crate::json::{self, Template, Texts};
use crate::options::{Descriptors, Options, Secrets, Via};
use crate::pattern::Sightings;
use crate::plan::{Facts, Plan, Request, Stdin};
use crate::profile::Catalog;
use crate::refusal::{Refusal, Remedy, refuse};
use crate::slot::CommandLine;
use crate::template::{self, Piece, Word};
use crate::{probe, wrapper};

/// How many tenths of a second an open stdin has to end in, before it counts as one in use.
const PATIENCE: usize = 10;

/// What a `Request` is made of, as it becomes known.
pub struct Planner<'a> {
    pub options: Options,
    pub template: Template,
    pub line: CommandLine,
    pub exec: &'a Exec,
    pub facts: Vec<Option<Facts>>,
    pub sightings: Vec<Sightings>,
    pub stdin: Stdin,
    /// The first context is stdin, read only in case an empty JSON object is a placeholder.
    pub stdin_is_optional: bool,
    probed: bool,
}

impl Options {
    /// Finds the placeholders of the contexts called `names`.
    pub fn parse(&self, names: &[&str]) -> Result<Template> {
        let words = template::parse(&self.command, names, self.mark.as_deref());
        match words.first().is_some_and(|name| template::literal(name).is_none()) {
            true => Err(Error::at(&self.command[0], "the command's name cannot be a placeholder")),
            false => Ok(Template::new(words, self.mark.is_none())),
        }
    }

    /// Until `words` are final, a file flag may be meant for a placeholder that is not among them.
    fn line(&self, mut words: Vec<Word>, is_final: bool) -> Result<CommandLine> {
        let count = words.iter().flatten().filter(|piece| piece.text() == Some(0)).count();
        if count > 1 && self.mark.is_none() {
            let cause = format!("{{}} occurs {count} times, and each would become the context");
            return Err(Error::new(cause)
                .advise("write {{}} for plain braces")
                .suggest(Remedy::Mark));
        }
        // A command that is started later has no stdin of ours, so the text is a last argument.
        let is_later = self.descriptors == Descriptors::Unavailable;
        if is_final && is_later && !template::has_placeholder(&words) {
            words.push(vec![Piece::Text(0)]);
        }
        let catalog = Catalog::read(&self.profiles, &self.watcher)?;
        let profile = wrapper::profile_of(&words, self.profile.as_deref(), catalog)?;
        let mut line = CommandLine::new(words, profile);
        match line.add_twins(&self.file_flags) {
            Err(error) if is_final => Err(error),
            _ => Ok(line),
        }
    }
}

impl<'a> Planner<'a> {
    pub fn new(options: Options, template: Template, exec: &'a Exec) -> Result<Self> {
        let line = options.line(template.words.clone(), template.is_certain())?;
        let (sightings, stdin_is_optional, probed) = Default::default();
        let (facts, stdin) = (vec![None], Stdin::Free);
        Ok(Self {
            options,
            template,
            line,
            exec,
            facts,
            sightings,
            stdin,
            stdin_is_optional,
            probed,
        })
    }

    pub fn request(&self) -> Request<'_> {
        let Self { ref line, exec, ref facts, ref sightings, ref options, stdin, probed, .. } =
            *self;
        Request { line, exec, facts, sightings, options, via: options.via, stdin, probed }
    }

    /// Decides which empty JSON objects are placeholders.
    pub fn settle(&mut self, texts: &Texts) -> Result<()> {
        if !self.template.is_certain() {
            self.line = self.options.line(self.template.settled(texts), true)?;
            self.probed = false;
        }
        Ok(())
    }

    /// Reads and checks the sources of each context. The first is the unnamed one, and may have none.
    pub fn read(&mut self, inputs: Vec<Vec<Source>>) -> Result<Delivery> {
        self.facts = inputs.iter().map(|it| it.first().map(|_| Facts::default())).collect();
        if !self.options.probe {
            self.check_so_far()?;
        }
        let mut contexts = Vec::new();
        for (number, inputs) in inputs.into_iter().enumerate() {
            contexts.push((!inputs.is_empty()).then(|| self.read_one(number, inputs)).transpose()?);
        }
        self.settle(&|number| {
            let context =
                contexts[number].as_ref().filter(|it| it.held.size() > 0 || !it.rest.is_empty())?;
            Some(json::starting_with(context.text(), context.rest.is_empty()))
        })?;
        for (number, context) in contexts.iter_mut().enumerate() {
            let (patterns, none) = (self.line.patterns(number), Ok(Sightings::default()));
            let found = context
                .as_ref()
                .map_or(none, |it| Sightings::of(&patterns, ".".as_ref(), &it.held));
            self.sightings.push(found?);
            if let Some(stream) = context.as_mut().filter(|it| !it.rest.is_empty()) {
                stream.refused = self.line.refused(number);
            }
        }
        Ok(Delivery::new(contexts, self.options.clone()))
    }

    fn read_one(&mut self, number: usize, inputs: Vec<Source>) -> Result<Context> {
        let (options, max_chars) = (&self.options.clone(), self.line.profile.stdin_max_chars);
        let usual = if self.line.uses_service() { Secrets::Fail } else { Secrets::Unchecked };
        let secrets = options.secrets.unwrap_or(usual);
        let mut paths = inputs.iter().filter_map(|it| Some((it.name(), it.lasting_path()?)));
        if self.line.uses_service()
            && secrets != Secrets::Unchecked
            && let Some((name, _)) = paths.find(|(_, path)| sources::is_in_ctxignore(path))
        {
            refuse(
                format!("{}: .ctxignore matches it", base::text::name(name)),
                Remedy::Unchecked,
            )?;
        }
        let allow_empty = options.allow_empty || number == 0 && self.stdin_is_optional;
        let reading = Reading { options, allow_empty, counts_chars: max_chars.is_some(), secrets };
        let is_in_json = self.line.escapes(number);
        if options.via == Via::Fifo && !is_in_json {
            let has_checks = secrets == Secrets::Fail || !self.line.patterns(number).is_empty();
            return reading.start(inputs, has_checks);
        }
        // What is read piece by piece has no path of its own.
        let needs_path = options.descriptors == Descriptors::Unavailable && options.cache.is_none();
        let context = reading.hold(inputs, &mut |facts| {
            self.facts[number] = Some(facts);
            self.check_so_far()?;
            let is_lost = needs_path && facts.is_partial && self.request().obstacle().is_some();
            if is_lost { Err(no_path(None)) } else { Ok(()) }
        })?;
        self.facts[number] = Some(context.facts(self.exec.limits.string, max_chars, is_in_json)?);
        Ok(context)
    }

    fn check_so_far(&mut self) -> Result<()> {
        match self.template.is_certain() || template::has_placeholder(&self.line.words) {
            true => self.decide(|request| request.check_so_far()),
            false => Ok(()),
        }
    }

    pub fn plan(&mut self) -> Result<Plan> {
        let is_unused = self.stdin_is_optional && template::uses_in(&self.line.words, 0) == 0;
        if is_unused && self.options.via != Via::Fifo {
            self.facts[0].take_if(|facts| facts.size == 0);
        }
        let returns_stdin = is_unused
            && template::has_placeholder(&self.line.words)
            && self.facts[0].is_some()
            && self.options.via != Via::Stdin;
        if returns_stdin {
            self.stdin = Stdin::InUse;
        }
        // Text can be kept out of `ps` only if stdin is free, which is worth one short look.
        let hides = || Request { stdin: Stdin::Free, ..self.request() }.plan();
        if self.stdin == Stdin::Unknown
            && hides().is_ok_and(|plan| plan.stdin.is_some())
            && stdin::has_input() == Some(false)
        {
            self.stdin = Stdin::Free;
        }
        let mut plan = self.decide(|request| request.plan())?;
        if returns_stdin {
            plan.stdin = Some(vec![Piece::Text(0)]);
        }
        Ok(plan)
    }

    fn decide<T>(&mut self, ask: impl Fn(&Request) -> Result<T, Refusal>) -> Result<T> {
        if self.options.probe && !self.probed && self.request().could_use_file_flag() {
            // A word that only seems to name the program may be a script, which would be run.
            let is_sure = self.line.profile.suspected_at.is_none();
            let program = &self.options.command[..=if is_sure { self.line.program } else { 0 }];
            probe::probe(&mut self.line, program)?;
            self.probed = true;
        }
        if self.stdin == Stdin::Unknown && ask(&self.request()).is_err() {
            ask(&Request { stdin: Stdin::Free, ..self.request() })?;
            self.stdin = match (0..PATIENCE).find_map(|_| stdin::has_input()) {
                Some(true) => Stdin::InUse,
                Some(false) => Stdin::Free,
                None => Stdin::Silent,
            };
        }
        Ok(ask(&self.request())?)
    }
}

/// Puts `source` with those of its `name`. The first group is the unnamed one.
pub fn group<'a, T>(groups: &mut Vec<(&'a str, Vec<T>)>, name: &'a str, source: T) -> Result<()> {
    if name == "file" || !template::is_name(name.as_bytes()) {
        let cause = "this name is taken, or has more than letters, digits, _ and -";
        return Err(Error::at(name, cause).advise("choose another name"));
    }
    match groups.iter_mut().find(|(known, _)| *known == name) {
        Some((_, same_name)) => same_name.push(source),
        None => groups.push((name, vec![source])),
    }
    Ok(())
}
