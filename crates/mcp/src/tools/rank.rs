//! `rank`: the files that matter to a question.

use ::pack::survey::survey;
use ::pack::{BINARY, Event, Options};
use ::rank::{Query, Ranked, Span};
use base::{Error, Result, Watcher};

use super::arguments::{Arguments, BUDGET, Parameter, Type};
use super::sources::{self, EXCLUDE, INCLUDE, PATHS};
use super::tool::Tool;
use crate::job::Job;

const DEFAULT_TOP: u64 = 20;

pub const TOOL: Tool = Tool {
    name: "rank",
    about: "Find where to look. Lists the files that matter most to a question, best first, each \
        with its best line ranges and the reasons. Use it when you do not know the exact words to grep for.",
    parameters: &[
        Parameter {
            name: "query",
            takes: Type::Text,
            about: "A question, a whole issue, an error, a traceback or a diff. Its first line counts most.",
        },
        PATHS,
        INCLUDE,
        EXCLUDE,
        Parameter {
            name: "top",
            takes: Type::Number,
            about: "How many files to list. The default is 20.",
        },
        BUDGET,
    ],
    required: &["query"],
    run,
};

fn run(job: &mut Job, arguments: &Arguments) -> Result<String> {
    let query = arguments.query().ok_or_else(|| Error::at("query", "a question is required"))?;
    let query = Query::new(query).map_err(|error| Error::at("query", error))?;
    let wanted = sources::wanted(job, arguments)?;
    // With this, redaction leaves each line its number.
    let options = Options { line_numbers: true, ..sources::options(job, arguments) };
    let mut notices = Vec::new();
    let survey = survey(&wanted, &options, &query, &Watcher::default(), &mut notices)?;
    job.meter.check()?;
    sources::note(job, notices, |event| matches!(event, Event::Skipped(why) if why != BINARY));

    let (ranking, names) = (survey.ranking(), survey.listed_names());
    let best = ranking.explained().take(arguments.number("top").unwrap_or(DEFAULT_TOP) as usize);
    let lines: Vec<String> = best.map(|ranked| line(&names[ranked.file], &ranked)).collect();
    job.answer(|job, budget| match lines.is_empty() {
        true => Ok("No file matches the question.\n".into()),
        false => job.first_lines(&lines, "file", budget),
    })
}

/// What stands before the tab is a path for `pack`.
fn line(name: &str, ranked: &Ranked) -> String {
    let range = |span: &&Span| format!("{}-{}", span.lines.start(), span.lines.end());
    let ranges: Vec<String> = ranked.best_spans().iter().map(range).collect();
    let reasons: Vec<String> = ranked.reasons.iter().map(ToString::to_string).collect();
    let colon = if ranges.is_empty() { "" } else { ":" };
    format!("{name}{colon}{}\t{}\n", ranges.join(","), reasons.join("; "))
}
