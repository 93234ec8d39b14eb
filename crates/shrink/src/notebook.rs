//! Jupyter notebooks: the cells, with their text output and errors, and a line for each image.

use serde::Deserialize;
use serde_json::{Map, Value};

use crate::excerpt::{Excerpt, Numbering, by_score};
use crate::input::Input;
use crate::job::Job;
use crate::stop::Stop;
use crate::{html, terminal};

#[derive(Deserialize)]
struct Notebook {
    cells: Option<Vec<Cell>>,
    /// Version 3 of the format has its cells in these.
    worksheets: Option<Vec<Notebook>>,
    #[serde(default)]
    metadata: Value,
}

#[derive(Deserialize)]
struct Cell {
    cell_type: String,
    #[serde(default, alias = "input")]
    source: Value,
    outputs: Option<Vec<Map<String, Value>>>,
    attachments: Option<Map<String, Value>>,
}

/// What a part is worth beside the others. All of one rank is kept before any of the next.
#[derive(Clone, Copy, PartialEq)]
enum Part {
    Output = 0,
    Error = 1,
    Source = 2,
}

pub fn shrink(job: &mut Job, input: &mut Input) -> Result<(), Stop> {
    let notebook: Notebook = serde_json::from_str(input.hold_whole()?)
        .map_err(|error| Stop::NotOfKind(error.to_string()))?;
    let parts = parts(notebook).ok_or_else(|| Stop::NotOfKind("it has no cells".to_owned()))?;
    job.streams = false;

    let mut excerpt = Excerpt::new(job);
    for (part, text) in &parts {
        let count = text.lines().count();
        for (at, line) in text.split_inclusive('\n').enumerate() {
            // Every cell gets its first lines before any gets its tenth. Output also ends in what
            // matters, such as the last loss or the exception.
            let mut depth =
                if *part == Part::Source { at.saturating_sub(1) } else { at.min(count - at) };
            excerpt.push_next(line, |piece| {
                depth += 1;
                (*part as u8 as f32 + 1.0 / (1.0 + depth as f32), job.query.see(piece))
            });
        }
    }
    if !excerpt.write_if_it_fits(job)? {
        let score = |(score, words)| score + 3.0 * job.query.weight(words);
        let scores: Vec<f32> = excerpt.pieces.iter().map(|piece| score(piece.facts)).collect();
        excerpt.write_best(job, &by_score(&scores), Numbering::Counts)?;
    }
    Ok(())
}

fn parts(notebook: Notebook) -> Option<Vec<(Part, String)>> {
    let in_sheets =
        |sheets: Vec<Notebook>| sheets.into_iter().filter_map(|it| it.cells).flatten().collect();
    let cells: Vec<Cell> = notebook.cells.or(notebook.worksheets.map(in_sheets))?;
    let language = ["/kernelspec/language", "/language_info/name"]
        .iter()
        .find_map(|it| notebook.metadata.pointer(it)?.as_str());

    let mut parts = Vec::new();
    for (at, cell) in cells.iter().enumerate() {
        let (source, outputs) = (joined(&cell.source), cell.outputs.as_deref().unwrap_or(&[]));
        if source.trim().is_empty() && outputs.is_empty() {
            continue;
        }
        let kind = language.filter(|_| cell.cell_type == "code").unwrap_or(&cell.cell_type);
        let mut text =
            format!("[cell {}: {kind}]\n{}", at + 1, ended(without_embedded_data(&source)));
        for bundle in
            cell.attachments.iter().flat_map(|it| it.values()).filter_map(Value::as_object)
        {
            text += &shown(bundle);
        }
        parts.push((Part::Source, text));

        // A stream is saved in several outputs, and a progress line runs across them.
        for run in outputs.chunk_by(|a, b| a.contains_key("name") && a.get("name") == b.get("name"))
        {
            let (part, text) = output(run);
            if !text.trim().is_empty() {
                let label = if part == Part::Error { "[error]" } else { "[output]" };
                parts.push((part, format!("{label}\n{text}")));
            }
        }
    }
    Some(parts)
}

fn output(run: &[Map<String, Value>]) -> (Part, String) {
    let output = &run[0];
    let field = |name| output.get(name).map(joined).unwrap_or_default();
    if output.contains_key("ename") {
        let frames = output.get("traceback").and_then(Value::as_array).into_iter().flatten();
        let mut text =
            terminal::shown(&frames.map(|frame| joined(frame) + "\n").collect::<String>());
        if !text.contains(&field("ename"))
            || !text.contains(field("evalue").lines().next().unwrap_or(""))
        {
            text += &format!("{}: {}\n", field("ename"), field("evalue"));
        }
        (Part::Error, text)
    } else if output.contains_key("name") {
        let text: String = run.iter().filter_map(|it| it.get("text")).map(joined).collect();
        (Part::Output, terminal::shown(&text))
    } else {
        (Part::Output, shown(output.get("data").and_then(Value::as_object).unwrap_or(output)))
    }
}

/// One result, which is saved in several formats.
fn shown(bundle: &Map<String, Value>) -> String {
    let get = |names: &[&str]| names.iter().find_map(|name| bundle.get(*name)).map(joined);
    let plain = get(&["text/plain", "text"]).unwrap_or_default();
    // Such as `<Figure size 640x480 with 1 Axes>`, which stands in for the real result.
    let is_stand_in = plain.trim().is_empty()
        || plain.starts_with('<') && plain.trim_end().ends_with('>') && plain.lines().count() == 1;
    let text = if is_stand_in { String::new() } else { terminal::shown(&plain) };

    if let Some(format) = bundle
        .keys()
        .find(|it| it.starts_with("image/") || ["png", "jpeg", "svg"].contains(&it.as_str()))
    {
        return format!("[{format}]\n{text}");
    }
    if !is_stand_in {
        return text;
    }
    let rich = get(&["text/markdown", "text/latex"])
        .map(|text| without_embedded_data(&text))
        .or_else(|| get(&["text/html", "html"]).map(|page| html::markdown(&page)))
        .or_else(|| bundle.get("application/json").map(Value::to_string))
        .filter(|text| !text.trim().is_empty());
    let named = || {
        bundle.keys().find(|it| it.contains('/') && plain.is_empty()).map(|it| format!("[{it}]"))
    };
    ended(rich.or_else(named).unwrap_or(plain))
}

/// The format saves a text as a string or as a list of its lines.
fn joined(value: &Value) -> String {
    match value {
        Value::Array(lines) => lines.iter().filter_map(Value::as_str).collect(),
        _ => value.as_str().unwrap_or("").to_owned(),
    }
}

fn ended(mut text: String) -> String {
    text.truncate(text.trim_end().len());
    if !text.is_empty() {
        text.push('\n');
    }
    text
}

/// Cuts the data from `data:image/png;base64,…`, as pasted images are saved.
fn without_embedded_data(mut text: &str) -> String {
    let mut out = String::new();
    while let Some((before, rest)) = text.split_once(";base64,") {
        out.extend([before, ";base64,"]);
        let length =
            rest.bytes().take_while(|it| it.is_ascii_alphanumeric() || b"+/=".contains(it)).count();
        text = if length > 64 { &rest[length..] } else { rest };
        out.extend((length > 64).then(|| crate::marks::count(length as u64, "byte")));
    }
    out + text
}
