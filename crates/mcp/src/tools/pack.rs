//! `pack`: as much of the files as fits, by relevance.

use ::pack::{Event, Options, pack, render_to_vec};
use base::{Result, Watcher};

use super::arguments::{Arguments, BUDGET, Parameter, Type};
use super::sources::{self, EXCLUDE, INCLUDE, PATHS};
use super::tool::Tool;
use crate::job::Job;

pub const TOOL: Tool = Tool {
    name: "pack",
    about: "Read the code that matters to a question, across many files, in one call. The best \
        files come whole, others as excerpts or outlines with each cut marked, and a tree names the \
        rest. Without a query it gives an overview. Secrets are redacted. Never write a section \
        that has a cut or a redaction back over its file.",
    parameters: &[
        Parameter {
            name: "query",
            takes: Type::Text,
            about: "A question, a whole issue, an error, a traceback or a diff. Its first line counts most.",
        },
        Parameter {
            about: "Files, directories, or lines such as src/a.py:10-80,95-120. The default is the whole project.",
            ..PATHS
        },
        INCLUDE,
        EXCLUDE,
        Parameter {
            name: "outline",
            takes: Type::Flag,
            about: "Give only the declarations of each file.",
        },
        Parameter { name: "line_numbers", takes: Type::Flag, about: "Write each line as 12|text." },
        BUDGET,
    ],
    required: &[],
    run,
};

fn run(job: &mut Job, arguments: &Arguments) -> Result<String> {
    let wanted = sources::wanted_with_lines(job, arguments)?;
    job.answer(|job, budget| {
        let options = Options {
            budget: Some(budget),
            query: arguments.query().map(Into::into),
            rank: true,
            outline: Vec::from_iter(arguments.flag("outline").then(|| "*".into())),
            line_numbers: arguments.flag("line_numbers"),
            ..sources::options(job, arguments)
        };
        let mut notices = Vec::new();
        let pack = pack(&wanted, &options, &mut job.meter, &Watcher::default(), &mut notices)?;
        // The pack itself marks what is cut, skipped or redacted.
        let is_unmarked = |event: &Event| matches!(event, Event::Shrinking(_));
        sources::note(job, notices, is_unmarked);
        Ok(render_to_vec(&pack))
    })
}
