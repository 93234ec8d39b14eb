//! `tokens`: what files or a text would cost.

use std::cmp::Reverse;

use ::pack::{Event, Options, Screen, pack, report};
use ::tokens::{Choice, Counter, Encoding};
use base::{Count, Error, Result, Watcher, text};

use super::arguments::{Arguments, BUDGET, Parameter, Type};
use super::sources::{self, EXCLUDE, INCLUDE, PATHS};
use super::tool::Tool;
use crate::job::Job;
use crate::room::{Meter, Room};

pub const TOOL: Tool = Tool {
    name: "tokens",
    about: "Count the tokens of files, directories or a text, to see what reading them would cost. \
        Gives the total, and then the files, largest first.",
    parameters: &[
        PATHS,
        Parameter { name: "text", takes: Type::Text, about: "A text to count, in place of paths." },
        INCLUDE,
        EXCLUDE,
        Parameter {
            name: "encoding",
            takes: Type::OneOf(|| Encoding::ALL.map(Encoding::name).into()),
            about: "o200k is for GPT-4o and later. Those for Claude are estimates.",
        },
        BUDGET,
    ],
    required: &[],
    run,
};

fn run(job: &mut Job, arguments: &Arguments) -> Result<String> {
    // Only a built-in one: any other name would be the path of a file.
    let named = Encoding::ALL.into_iter().find(|it| Some(it.name()) == arguments.text("encoding"));
    let counter = Counter::new(named.map_or_else(|| job.settings.encoding.clone(), Choice::from));
    let mut meter =
        Meter { counter, room: Room::of_tokens(u64::MAX), is_cancelled: job.meter.is_cancelled };
    let lines = match arguments.text("text") {
        Some(_) if !arguments.texts(PATHS.name).is_empty() => {
            return Err(Error::new("give either paths or text"));
        }
        Some(text) => vec![format!("{}\n", meter.count(text.as_bytes())?)],
        None => of_files(job, arguments, &mut meter)?,
    };
    job.answer(|job, budget| job.first_lines(&lines, "file", budget))
}

fn of_files(job: &mut Job, arguments: &Arguments, meter: &mut Meter) -> Result<Vec<String>> {
    // Only numbers go out, and they are to be those of the files as they are.
    let options = Options { screen: Screen::Off, ..sources::options(job, arguments) };
    let (wanted, mut notices) = (sources::wanted(job, arguments)?, Vec::new());
    let pack = pack(&wanted, &options, meter, &Watcher::default(), &mut notices)?;
    sources::note(job, notices, |event| matches!(event, Event::Skipped(_)));
    let rows = report::stats(&pack, meter)?.rows.into_iter();
    let mut files: Vec<(u64, String)> =
        rows.filter_map(|row| Some((row.size.tokens?, row.name))).collect();
    files.sort_by_key(|(tokens, _)| Reverse(*tokens));
    let total = files.iter().map(|(tokens, _)| tokens).sum::<u64>();
    let total = (total, format!("total, in {}", text::counted(files.len() as u64, "file")));
    Ok([total].iter().chain(&files).map(|(tokens, name)| format!("{tokens}\t{name}\n")).collect())
}
