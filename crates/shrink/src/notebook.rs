//! Jupyter notebooks: the cells, with their text output and errors, and a line for each image.

use crate::excerpt::{Excerpt, Numbering, by_score};
use crate::input::{Input, Stop};
use crate::job::Job;
use crate::json::tree::{self, Node};
use crate::{html, terminal};

/// What a part is worth beside the others. All of one rank is kept before any of the next.
#[derive(Clone, Copy, PartialEq)]
enum Part {
    Output = 0,
    Error = 1,
    Source = 2,
}

pub fn shrink(job: &mut Job, input: &mut Input) -> Result<(), Stop> {
    let notebook = Node::parse_python(input.hold_whole()?).map_err(Stop::NotOfKind)?;
    let mut parts =
        parts(&notebook).ok_or_else(|| Stop::NotOfKind("it has no cells".to_owned()))?;
    input.screen.parts(parts.iter_mut().map(|part| &mut part.1))?;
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

/// The items of the array that `node` has under `key`.
fn list<'a>(node: &'a Node, key: &str) -> &'a [Node<'a>] {
    node.get(key).filter(|it| it.first() == b'[').map_or(&[], |it| &it.children)
}

/// The text under the first of `keys` that `node` has. The format saves one as a string or as a
/// list of its lines.
fn text_of(node: &Node, keys: &[&str]) -> Option<String> {
    let value = keys.iter().find_map(|key| node.get(key))?;
    Some(value.string().unwrap_or_else(|| value.children.iter().filter_map(Node::string).collect()))
}

fn parts(notebook: &Node) -> Option<Vec<(Part, String)>> {
    notebook.get("cells").or(notebook.get("worksheets")).filter(|it| it.first() == b'[')?;
    // Version 3 of the format has its cells in worksheets.
    let sheets = std::iter::once(notebook).chain(list(notebook, "worksheets"));
    let language = [("kernelspec", "language"), ("language_info", "name")]
        .iter()
        .find_map(|(outer, inner)| notebook.get("metadata")?.get(outer)?.get(inner)?.string());

    let mut parts = Vec::new();
    for (at, cell) in sheets.flat_map(|sheet| list(sheet, "cells")).enumerate() {
        let kind = text_of(cell, &["cell_type"])?;
        let source = text_of(cell, &["source", "input"]).unwrap_or_default();
        let outputs = list(cell, "outputs");
        if source.trim().is_empty() && outputs.is_empty() {
            continue;
        }
        let kind = language.as_ref().filter(|_| kind == "code").unwrap_or(&kind);
        let mut text =
            format!("[cell {}: {kind}]\n{}", at + 1, ended(without_embedded_data(&source)));
        let attachments = cell.get("attachments").into_iter().flat_map(Node::members);
        text.extend(attachments.map(|[_, bundle]| shown(bundle)));
        parts.push((Part::Source, text));

        // A stream is saved in several outputs, and a progress line runs across them.
        let stream = |output: &Node| text_of(output, &["name"]);
        for run in outputs.chunk_by(|a, b| stream(a).is_some() && stream(a) == stream(b)) {
            let (part, text) = output(run);
            if !text.trim().is_empty() {
                let label = if part == Part::Error { "[error]" } else { "[output]" };
                parts.push((part, format!("{label}\n{text}")));
            }
        }
    }
    Some(parts)
}

fn output(run: &[Node]) -> (Part, String) {
    let output = &run[0];
    if let Some(name) = text_of(output, &["ename"]) {
        let value = text_of(output, &["evalue"]).unwrap_or_default();
        let frames = list(output, "traceback").iter().filter_map(Node::string);
        let mut text = terminal::shown(&frames.map(|frame| frame + "\n").collect::<String>());
        if !text.contains(&name) || !text.contains(value.lines().next().unwrap_or("")) {
            text += &format!("{name}: {value}\n");
        }
        (Part::Error, text)
    } else if output.get("name").is_some() {
        let text: String = run.iter().filter_map(|it| text_of(it, &["text"])).collect();
        (Part::Output, terminal::shown(&text))
    } else {
        (Part::Output, shown(output.get("data").unwrap_or(output)))
    }
}

/// One result, which is saved in several formats.
fn shown(bundle: &Node) -> String {
    let plain = text_of(bundle, &["text/plain", "text"]).unwrap_or_default();
    // Such as `<Figure size 640x480 with 1 Axes>`, which stands in for the real result.
    let is_stand_in = plain.trim().is_empty()
        || plain.starts_with('<') && plain.trim_end().ends_with('>') && plain.lines().count() == 1;
    let text = if is_stand_in { String::new() } else { terminal::shown(&plain) };

    let formats = || bundle.members().iter().filter_map(|[key, _]| key.string());
    let is_image =
        |it: &String| it.starts_with("image/") || ["png", "jpeg", "svg"].contains(&&**it);
    if let Some(format) = formats().find(is_image) {
        return format!("[{format}]\n{text}");
    }
    if !is_stand_in {
        return text;
    }
    let rich = text_of(bundle, &["text/markdown", "text/latex"])
        .map(|text| without_embedded_data(&text))
        .or_else(|| text_of(bundle, &["text/html", "html"]).map(|page| html::markdown(&page)))
        .or_else(|| bundle.get("application/json").map(|json| tree::minified(json.text)))
        .filter(|text| !text.trim().is_empty());
    let named =
        || formats().find(|it| it.contains('/') && plain.is_empty()).map(|it| format!("[{it}]"));
    ended(rich.or_else(named).unwrap_or(plain))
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
        out.extend((length > 64).then(|| format::marks::count(length as u64, "byte")));
    }
    out + text
}
