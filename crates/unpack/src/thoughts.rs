//! A model's thinking, which some programs print before its answer. What it holds are only drafts.

use bstr::ByteSlice;

use crate::lines::{Fault, Line, Lines};

/// What stands around it. The last pair is ollama's.
const MARKS: [(&str, &str); 3] =
    [("<think>", "</think>"), ("<thinking>", "</thinking>"), ("Thinking...", "...done thinking.")];

/// Moves `lines` past the thinking that `line` opens, and says whether it opens any.
pub fn pass_over(line: Line, lines: &mut Lines) -> Result<bool, Fault> {
    // `Thinking...` may be a mere remark, so it counts only as the first line, and if its end follows.
    let opens = |(start, end): &&(&str, &str)| {
        line.text.starts_with(start.as_bytes())
            && (start.starts_with('<')
                || lines.all[..line.start].trim_ascii().is_empty() && lines.all.contains_str(end))
    };
    let Some((_, end)) = MARKS.iter().find(opens) else { return Ok(false) };
    lines.back_to(line);
    let last = lines.find(|it| it.text.contains_str(end));
    last.map(|_| true).ok_or_else(|| line.unclosed("the model's thinking"))
}

/// Whether all before `line` was thinking. Some servers put the opening tag in the prompt.
pub fn ends_at(line: Line) -> bool {
    line.text == MARKS[0].1.as_bytes()
}
