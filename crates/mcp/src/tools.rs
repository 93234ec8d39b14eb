//! The tools that an agent can call. The comments on their arguments are what the model reads.
//!
//! A path is only ever one below a root: never a command, a variable, a descriptor or a stored entry.

use std::cmp::Reverse;
use std::io;
use std::path::PathBuf;

use base::{At, Count, Error, Reader, Result, Source, Watcher, text};
use operand::Operand;
use pack::{Event, Notice, Options, Screen};
use rank::{Query, Ranked, Span};
use rmcp::model::{JsonObject, ToolAnnotations};
use schemars::JsonSchema;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use shrink::{Kind, Warning};
use sources::Wanted;
use tokens::{Choice, Counter, Encoding};

use crate::arguments;
use crate::job::{Job, Meter, too_small};

pub static ALL: [Tool; 4] = [
    tool::<Rank>("rank"),
    tool::<Pack>("pack"),
    tool::<Shrink>("shrink"),
    tool::<Tokens>("tokens"),
];

pub struct Tool {
    pub name: &'static str,
    schema: fn() -> JsonObject,
    pub call: fn(&mut Job, JsonObject) -> Result<String>,
}

trait Run: DeserializeOwned + JsonSchema {
    /// The answer, within the job's budget.
    fn run(self, job: &mut Job) -> Result<Vec<u8>>;
}

#[derive(Deserialize, JsonSchema)]
struct Call<T> {
    #[serde(flatten)]
    tool: T,
    /// The most tokens that the answer may have. The default is what your client shows uncut.
    #[schemars(range(min = 1))]
    budget: Option<u64>,
}

const fn tool<T: Run>(name: &'static str) -> Tool {
    let call = |job: &mut Job, given| {
        let given = arguments::conformed(given, &arguments::schema::<Call<T>>())?;
        let call: Call<T> = serde_json::from_value(given.into()).at("arguments")?;
        call.budget.into_iter().for_each(|tokens| job.set_budget(tokens));
        call.tool.run(job).and_then(|text| job.finish(&text))
    };
    Tool { name, schema: arguments::schema::<Call<T>>, call }
}

impl Tool {
    pub fn listed(&self) -> rmcp::model::Tool {
        let mut schema = (self.schema)();
        let about = schema.remove("description").unwrap_or_default();
        let about = about.as_str().unwrap_or_default().replace('\n', " ");
        let hints = ToolAnnotations::new().read_only(true).destructive(false).open_world(false);
        rmcp::model::Tool::new(self.name, about, schema).with_annotations(hints)
    }
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
struct Files {
    /// Files or directories, relative to the project or absolute. The default is all of it.
    paths: Vec<String>,
    /// Of directories, take only the files that match one of these .gitignore patterns, such as *.py.
    include: Vec<String>,
    /// Leave out what matches one of these .gitignore patterns.
    exclude: Vec<String>,
}

impl Files {
    /// With `takes_parts`, a name that is no file's may be `a.py:10-80,95` or `a.py:Type.method`.
    fn wanted(&self, job: &mut Job, takes_parts: bool) -> Result<Vec<Wanted>> {
        job.footer = job.roots.footer()?;
        let one = |name: &String| match job.roots.find(name) {
            Err(error) if takes_parts => part_of_file(job, name).unwrap_or(Err(error)),
            found => found.map(whole),
        };
        match self.paths.is_empty() {
            true => Ok(job.roots.all().map(whole).collect()),
            false => self.paths.iter().map(one).collect(),
        }
    }

    /// A walk follows no link, so it stays below the root at which it starts.
    fn options(self, job: &Job) -> Result<Options> {
        let mut options = Options { budget: None, ..job.settings.options.clone() };
        (options.sources.explain_patterns, options.sources.keep_going) = (true, true);
        let here =
            job.roots.has_moved().then(job.settings.patterns_here).transpose()?.unwrap_or_default();
        let walk = &mut options.sources.walk;
        // The last pattern that matches wins, so the user's come last.
        walk.exclude = [self.exclude, here.exclude, walk.exclude.clone()].concat();
        let includes = [self.include, walk.include.clone(), here.include];
        walk.include = includes.into_iter().find(|it| !it.is_empty()).unwrap_or_default();
        Ok(options)
    }
}

fn whole(path: PathBuf) -> Wanted {
    Wanted::Operand { name: None, operand: Operand::Path(path.into()) }
}

fn part_of_file(job: &Job, name: &str) -> Option<Result<Wanted>> {
    let find = |file: &str| job.roots.find(file).map(|path| Operand::Path(path.into()));
    if let Some(split) = sources::split_lines(name.as_ref()) {
        return Some(split.and_then(|(file, lines)| {
            Ok(Wanted::Lines { name: None, operand: find(&file.to_string_lossy())?, lines })
        }));
    }
    // A definition's name may have `::` in it, and a file's `:`.
    let splits = || name.match_indices(':').map(|(at, _)| (find(&name[..at]), &name[at + 1..]));
    let (operand, symbols) = splits().find(|(file, _)| file.is_ok()).or_else(|| splits().next())?;
    let symbols = symbols.split(',').map(String::from).collect();
    Some(operand.map(|operand| Wanted::Definitions { name: None, operand, symbols }))
}

/// `A..B` also compares trees, and one such as `HEAD:dir` would bring in files from beyond the roots.
fn only_commits(revisions: &str) -> String {
    let commit = |side: &str| format!("{}^{{commit}}", if side.is_empty() { "HEAD" } else { side });
    match revisions.split_once("..").filter(|(_, new)| !new.starts_with('.')) {
        Some((old, new)) => format!("{}..{}", commit(old), commit(new)),
        None => revisions.into(),
    }
}

/// Notes what concerns the whole request, and then those of the others that `is_told` picks.
fn note(job: &mut Job, mut notices: Vec<Notice>, is_told: impl Fn(&Event) -> bool) {
    // A fault may quote an ignore file that lies above the roots.
    notices.retain(|it| {
        !matches!(it.event, Event::Source(sources::Notice::Fault(_)))
            && (it.name.is_empty() || is_told(&it.event))
    });
    notices.sort_by_key(|notice| !notice.name.is_empty());
    job.notes.extend(notices.iter().map(|notice| match notice.event {
        Event::Source(sources::Notice::Empty) => "no file was found".into(),
        _ => notice.to_string(),
    }));
}

/// Find where to look. Lists the files that matter most to a question, best first, each with its
/// best line ranges and the reasons. Use it when you do not know the exact words to grep for.
#[derive(Deserialize, JsonSchema)]
struct Rank {
    /// A question, a whole issue, an error, a traceback or a diff. Its first line counts most.
    #[schemars(required)]
    query: Option<String>,
    #[serde(flatten)]
    files: Files,
    /// How many files to list. The default is 20.
    #[schemars(range(min = 1))]
    top: Option<usize>,
}

impl Run for Rank {
    fn run(self, job: &mut Job) -> Result<Vec<u8>> {
        let query =
            asked(self.query).ok_or_else(|| Error::at("query", "a question is required"))?;
        let query = Query::new(&query).map_err(|error| Error::at("query", error))?;
        let (wanted, mut notices) = (self.files.wanted(job, false)?, Vec::new());
        let options = self.files.options(job)?;
        let survey =
            pack::survey::survey(&wanted, &options, &query, &Watcher::default(), &mut notices)?;
        note(job, notices, |event| matches!(event, Event::Skipped(why) if why != pack::BINARY));
        let (budget, ranking, names) = (job.budget()?, survey.ranking(), survey.listed_names());
        let best = ranking.explained().take(self.top.unwrap_or(20));
        match Vec::from_iter(best.map(|ranked| line(&names[ranked.file], &ranked))) {
            none if none.is_empty() => Ok("No file matches the question.\n".into()),
            lines => job.first_lines(&lines, "file", budget).map(Into::into),
        }
    }
}

/// A question of white space alone is none.
fn asked(query: Option<String>) -> Option<String> {
    query.filter(|query| !query.trim().is_empty())
}

/// What stands before the tab is a path for `pack`.
fn line(name: &str, ranked: &Ranked) -> String {
    let range = |span: &&Span| format!("{}-{}", span.lines.start(), span.lines.end());
    let ranges: Vec<String> = ranked.best_spans().iter().map(range).collect();
    let reasons: Vec<String> = ranked.reasons.iter().map(ToString::to_string).collect();
    let colon = if ranges.is_empty() { "" } else { ":" };
    format!("{name}{colon}{}\t{}\n", ranges.join(","), reasons.join("; "))
}

/// Read the code that matters to a question, across many files, in one call. The best files come
/// whole, others as excerpts or outlines with each cut marked, and a tree names the rest. Without a
/// query it gives an overview. A path may name lines or a definition, as in src/a.py:10-80,95-120
/// or src/a.py:Type.method. Secrets are redacted.
/// Never write a section that has a cut or a redaction back over its file.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
struct Pack {
    /// A question, a whole issue, an error, a traceback or a diff. Its first line counts most.
    query: Option<String>,
    #[serde(flatten)]
    files: Files,
    /// Names of functions, methods or types. Gives their definitions, and then their uses.
    symbols: Vec<String>,
    /// Gives git's diff and the code that it touches. HEAD is for what is not committed, a branch such as main for all since it, and A..B for what lies between two commits.
    changed: Option<String>,
    /// Give only the declarations of each file.
    outline: bool,
    /// Write each line as 12|text.
    line_numbers: bool,
}

impl Run for Pack {
    fn run(self, job: &mut Job) -> Result<Vec<u8>> {
        let (mut wanted, mut notices) = (self.files.wanted(job, true)?, Vec::new());
        if let Some(revisions) = self.changed {
            // Directories bound the changes, and the checkout may reach beyond the roots.
            if !wanted.iter().any(|it| it.directory().is_some()) {
                wanted.extend(job.roots.all().map(whole));
            }
            wanted.push(Wanted::Changes(only_commits(&revisions).into()));
        }
        let options = Options {
            budget: Some(job.budget()?),
            query: asked(self.query),
            outline: Vec::from_iter(self.outline.then(|| "*".into())),
            line_numbers: self.line_numbers,
            symbols: self.symbols,
            ..self.files.options(job)?
        };
        let pack =
            pack::pack(&wanted, &options, &mut job.meter, &Watcher::default(), &mut notices)?;
        // The pack itself marks what is cut, skipped or redacted.
        note(job, notices, |event| matches!(event, Event::Shrinking(_)));
        Ok(pack::render_to_vec(&pack))
    }
}

/// Read a large log, CSV, JSON, notebook, HTML page, PDF, diff or source file in few tokens. It keeps what
/// matters most, such as the cause of a failed build or the unusual rows, and marks each cut. Give
/// either path or text.
#[derive(Deserialize, JsonSchema)]
struct Shrink {
    /// A file, relative to the project or absolute.
    path: Option<String>,
    /// The content itself.
    text: Option<String>,
    /// Keep first the parts that hold these words.
    query: Option<String>,
    /// The default goes by the name and the content.
    #[schemars(extend("enum" = Kind::ALL.map(Kind::name)))]
    kind: Option<String>,
}

impl Run for Shrink {
    fn run(self, job: &mut Job) -> Result<Vec<u8>> {
        let (path, mut source) = match (self.path, self.text) {
            (Some(name), text) if text.as_ref().is_none_or(String::is_empty) => {
                job.footer = job.roots.footer()?;
                let path = job.roots.find(&name)?;
                Source::open(&path, &Watcher::default()).map(|source| (Some(path), source))?
            }
            (None, Some(text)) => (None, Source::from_bytes("text", text.into())),
            _ => return Err(Error::new("give either path or text")),
        };
        let (kind, query) = (self.kind.as_deref().and_then(Kind::named), asked(self.query));
        let (name, query, budget) = (path.as_deref(), query.as_deref(), Some(job.budget()?));
        shrunk(job, &mut source, &shrink::Options { kind, name, budget, query })
    }
}

pub fn shrunk(job: &mut Job, source: &mut Source, options: &shrink::Options) -> Result<Vec<u8>> {
    let (name, size) = (source.name().to_owned(), source.size_hint().unwrap_or(0));
    job.settings.options.sources.limit.check(&name, size)?;
    let (path, mut shrunk) = (source.lasting_path(), Vec::new());
    let input = Reader::of_sized(&name, UntilCancelled(source, job.meter.is_cancelled), size);
    let text = convert::text(input, path.as_deref(), options.name)?;
    let options = shrink::Options { name: text.name.as_deref(), ..*options };
    let mut keep = |part: &[u8]| {
        shrunk.extend_from_slice(part);
        Ok(())
    };
    let report = shrink::shrink(&options, text.reader, &mut keep, &mut job.meter)?;
    if report.warnings.contains(&Warning::NothingFits) {
        return Err(too_small());
    }
    job.notes.extend(report.warnings.iter().map(ToString::to_string));
    Ok(shrunk)
}

/// A long log is read for seconds before anything is counted.
struct UntilCancelled<'a>(&'a mut Source, &'a std::sync::atomic::AtomicBool);

impl io::Read for UntilCancelled<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        match self.1.load(std::sync::atomic::Ordering::Relaxed) {
            true => Err(io::Error::other("cancelled")),
            false => self.0.read(buffer).map_err(|error| io::Error::other(error.cause())),
        }
    }
}

/// Count the tokens of files, directories or a text, to see what reading them would cost. Gives the
/// total, and then the files, largest first.
#[derive(Deserialize, JsonSchema)]
struct Tokens {
    #[serde(flatten)]
    files: Files,
    /// A text to count, in place of paths.
    text: Option<String>,
    /// o200k is for GPT-4o and later. Those for Claude are estimates.
    #[schemars(extend("enum" = Encoding::ALL.map(Encoding::name)))]
    encoding: Option<String>,
}

impl Run for Tokens {
    fn run(self, job: &mut Job) -> Result<Vec<u8>> {
        // Only a built-in one: any other name would be the path of a file.
        let named =
            Encoding::ALL.into_iter().find(|it| Some(it.name()) == self.encoding.as_deref());
        let counter =
            Counter::new(named.map_or_else(|| job.settings.encoding.clone(), Choice::from));
        let mut meter =
            Meter { counter, counts_bytes: false, is_cancelled: job.meter.is_cancelled };
        match self.text {
            Some(text) if self.files.paths.is_empty() => {
                return Ok(format!("{}\n", meter.count(text.as_bytes())?).into());
            }
            Some(text) if !text.is_empty() => return Err(Error::new("give either paths or text")),
            _ => {}
        }
        let (wanted, mut notices) = (self.files.wanted(job, false)?, Vec::new());
        // Only numbers go out, and they are to be those of the files as they are.
        let options = Options { screen: Screen::Off, ..self.files.options(job)? };
        let pack = pack::pack(&wanted, &options, &mut meter, &Watcher::default(), &mut notices)?;
        note(job, notices, |event| matches!(event, Event::Skipped(_)));
        let rows = pack::report::stats(&pack, &mut meter)?.rows.into_iter();
        let mut files = Vec::from_iter(rows.filter_map(|row| Some((row.size.tokens?, row.name))));
        files.sort_by_key(|(tokens, _)| Reverse(*tokens));
        let total = format!("total, in {}", text::counted(files.len() as u64, "file"));
        files.insert(0, (files.iter().map(|(tokens, _)| tokens).sum(), total));
        let lines =
            Vec::from_iter(files.iter().map(|(tokens, name)| format!("{tokens}\t{name}\n")));
        job.budget().and_then(|budget| job.first_lines(&lines, "file", budget)).map(Into::into)
    }
}
