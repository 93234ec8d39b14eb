//! From a command and its sources to a plan. It asks the command and stdin only where that matters.

use std::ffi::{OsStr, OsString};
use std::path::PathBuf;

use base::system::stdin;
use base::{At, Error, MaxBytes, Result, Source, Watcher};
use hash::cache::Cache;

use crate::context::{Context, Reading, Secrets};
use crate::deliver::{Delivery, Descriptors, no_path};
use crate::exec::Exec;
use crate::json::{self, Template, Texts};
use crate::pattern::Sightings;
use crate::plan::{Facts, MARGIN, Plan, Request, Via};
use crate::profile::Catalog;
use crate::refusal::{Closed, Refusal};
use crate::relay::Screen;
use crate::slot::CommandLine;
use crate::template::{self, Piece, Word};
use crate::{probe, wrapper};

/// How many tenths of a second an open stdin has to end in, before it counts as one in use.
const PATIENCE: usize = 10;

/// What is asked for, by `ctx-launch`, `argfit` or the library.
#[derive(Clone, Debug)]
pub struct Options {
    pub command: Vec<OsString>,
    /// It stands for `{}`, and there is no other placeholder.
    pub mark: Option<OsString>,
    pub via: Via,
    /// Each is `TWIN` or `FLAG=TWIN`.
    pub file_flags: Vec<String>,
    pub profile: Option<String>,
    pub profiles: Vec<PathBuf>,
    pub probe: bool,
    pub private: bool,
    pub margin: u64,
    pub allow_empty: bool,
    /// `None` is `Fail` for a program that sends text to a service, and else `Unchecked`.
    pub secrets: Option<Secrets>,
    pub limit: MaxBytes,
    /// The verified cache, if paths are to be in it.
    pub cache: Option<PathBuf>,
    pub descriptors: Descriptors,
    pub dry_run: bool,
    /// Puts a refusal in the caller's words.
    pub refuse: fn(Refusal) -> Error,
}

/// What would be lost if the command's stdin were replaced.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stdin {
    Free,
    /// It is this process's, and has not been looked at, since that can take a moment.
    Unknown,
    /// Open, with no input so far.
    Silent,
    InUse,
}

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
    watcher: Watcher,
}

impl Options {
    pub fn new(command: Vec<OsString>, refuse: fn(Refusal) -> Error) -> Self {
        Self {
            command,
            mark: None,
            via: Via::Auto,
            file_flags: Vec::new(),
            profile: None,
            profiles: Vec::new(),
            probe: false,
            private: false,
            margin: MARGIN,
            allow_empty: false,
            secrets: None,
            limit: MaxBytes::UNLIMITED,
            cache: None,
            descriptors: Descriptors::DevFd,
            dry_run: false,
            refuse,
        }
    }

    /// Finds the placeholders of the contexts called `names`.
    pub fn parse(&self, names: &[&str]) -> Result<Template> {
        let words = template::parse(&self.command, names, self.mark.as_deref());
        match words.first().is_some_and(|name| template::literal(name).is_none()) {
            true => Err(Error::at(&self.command[0], "the command's name cannot be a placeholder")),
            false => Ok(Template::new(words, self.mark.is_none())),
        }
    }

    /// Until `words` are final, a file flag may be meant for a placeholder that is not among them.
    fn line(&self, mut words: Vec<Word>, is_final: bool, watcher: &Watcher) -> Result<CommandLine> {
        let count = words.iter().flatten().filter(|piece| piece.text() == Some(0)).count();
        if count > 1 && self.mark.is_none() {
            return Err((self.refuse)(Refusal::Repeated(count)));
        }
        // A command that is started later has no stdin of ours, so the text is a last argument.
        if is_final
            && self.descriptors == Descriptors::Unavailable
            && !template::has_placeholder(&words)
        {
            words.push(vec![Piece::Text(0)]);
        }
        let catalog = Catalog::read(&self.profiles, watcher)?;
        let profile = wrapper::profile_of(&words, self.profile.as_deref(), catalog)?;
        let mut line = CommandLine::new(words, profile);
        match line.add_twins(&self.file_flags) {
            Err(refusal) if is_final => Err((self.refuse)(refusal)),
            _ => Ok(line),
        }
    }
}

impl<'a> Planner<'a> {
    pub fn new(
        options: Options,
        template: Template,
        exec: &'a Exec,
        watcher: &Watcher,
    ) -> Result<Self> {
        Ok(Self {
            line: options.line(template.words.clone(), template.is_certain(), watcher)?,
            options,
            template,
            exec,
            facts: vec![None],
            sightings: Vec::new(),
            stdin: Stdin::Free,
            stdin_is_optional: false,
            probed: false,
            watcher: watcher.clone(),
        })
    }

    pub fn request(&self) -> Request<'_> {
        let Options { via, margin, private, descriptors, .. } = self.options;
        // Another launcher may close the descriptors that it inherits, or may run the program elsewhere.
        let is_direct = self.line.profile.name.as_deref().is_some_and(|name| {
            wrapper::launched(&self.line.words).last() == Some(name.as_bytes())
        });
        Request {
            line: &self.line,
            exec: self.exec,
            facts: &self.facts,
            sightings: &self.sightings,
            via,
            margin,
            private,
            stdin_is_free: self.stdin == Stdin::Free,
            hides_on_stdin: is_direct && descriptors != Descriptors::Unavailable,
            hides_in_file: is_direct
                && (descriptors == Descriptors::Proc
                    || descriptors == Descriptors::DevFd && self.line.program == 0),
            probed: self.probed,
        }
    }

    /// Decides which empty JSON objects are placeholders.
    pub fn settle(&mut self, texts: &Texts) -> Result<()> {
        if !self.template.is_certain() {
            self.line = self.options.line(self.template.settled(texts), true, &self.watcher)?;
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
        let mut screens = Vec::new();
        for (number, context) in contexts.iter().enumerate() {
            let (patterns, none) = (self.line.patterns(number), Ok(Sightings::default()));
            let found = context.as_ref().map_or(none, |it| Sightings::of(&patterns, || it.text()));
            self.sightings.push(found.at("context")?);
            let screen = || Screen {
                secrets: self.secrets(),
                refused: self.line.refused(number),
                refuse: self.options.refuse,
            };
            screens.extend((self.options.via == Via::Fifo).then(screen));
        }
        let cache = self.options.cache.as_deref().map(|root| Cache::new(root, &self.watcher));
        let Options { descriptors, limit, dry_run, .. } = self.options;
        Ok(Delivery::new(contexts, screens, descriptors, limit, cache, dry_run, &self.watcher))
    }

    fn secrets(&self) -> Secrets {
        let usual = if self.line.uses_service() { Secrets::Fail } else { Secrets::Unchecked };
        self.options.secrets.unwrap_or(usual)
    }

    fn read_one(&mut self, number: usize, inputs: Vec<Source>) -> Result<Context> {
        let watcher = self.watcher.clone();
        let reading = Reading {
            limit: self.options.limit,
            allow_empty: self.options.allow_empty || number == 0 && self.stdin_is_optional,
            for_cache: self.options.cache.is_some(),
            max_chars: self.line.profile.stdin_max_chars,
            secrets: self.secrets(),
            refuse: self.options.refuse,
            watcher: &watcher,
        };
        let is_in_json = self.line.escapes(number);
        if self.options.via == Via::Fifo && !is_in_json {
            let looks_ahead =
                reading.secrets == Secrets::Fail || !self.line.patterns(number).is_empty();
            return reading.start(inputs, looks_ahead);
        }
        let context = reading.hold(inputs, &mut |facts| {
            self.facts[number] = Some(facts);
            self.check_so_far()?;
            // What is read piece by piece has no path of its own.
            let Options { descriptors, cache, .. } = &self.options;
            let has_no_path =
                facts.is_partial && *descriptors == Descriptors::Unavailable && cache.is_none();
            if has_no_path && self.request().obstacle().is_some() {
                Err(no_path(None))
            } else {
                Ok(())
            }
        })?;
        self.facts[number] =
            Some(context.facts(self.exec.limits.string, reading.max_chars, is_in_json)?);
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
        let hides = || Request { stdin_is_free: true, ..self.request() }.plan();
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
        let mut refusal = match ask(&self.request()) {
            Ok(answer) => return Ok(answer),
            Err(refusal) => refusal,
        };
        if let Refusal::NoRoute(_, Some(closed)) | Refusal::Closed(closed @ Closed::StdinReplaced) =
            &mut refusal
        {
            if self.stdin == Stdin::Unknown {
                self.stdin = match (0..PATIENCE).find_map(|_| stdin::has_input()) {
                    Some(true) => Stdin::InUse,
                    Some(false) => Stdin::Free,
                    None => Stdin::Silent,
                };
                return self.decide(ask);
            }
            if self.stdin == Stdin::Silent
                && matches!(closed, Closed::StdinInUse | Closed::StdinReplaced)
            {
                *closed = Closed::StdinSilent;
            }
        }
        Err((self.options.refuse)(refusal))
    }
}

/// Puts `source` with those of its `name`. The first group is the unnamed one.
pub fn group<'a, T>(groups: &mut Vec<(&'a str, Vec<T>)>, name: &'a str, source: T) -> Result<()> {
    if name == "file" || !template::is_name(name.as_bytes()) {
        return Err(Error::at(
            OsStr::new(name),
            "this name is taken, or has more than letters, digits, _ and -",
        )
        .advise("choose another name"));
    }
    match groups.iter_mut().find(|(known, _)| *known == name) {
        Some((_, same_name)) => same_name.push(source),
        None => groups.push((name, vec![source])),
    }
    Ok(())
}
