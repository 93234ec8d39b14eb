//! Following a page's open elements, and telling the writer what each means.

use html5gum::{Token, Tokenizer};

use super::elements::{self, Tag, heading_level, is_block};
use super::style::{self, Styles};
use super::writer::{Block, Role, Writer};

/// Elements that nest deeper are taken as part of their parent.
const DEEPEST: usize = 256;

/// What an element passes on to those within it.
#[derive(Clone, Copy, Default)]
struct Inherited {
    is_unread: bool,
    is_hidden: bool,
    is_navigation: bool,
    is_content: bool,
    is_main: bool,
    is_code: bool,
    is_svg: bool,
    is_math: bool,
    /// In a table with headers, which stays a table whatever its cells hold.
    is_data_cell: bool,
}

/// What is to be undone at an element's end.
enum Effect {
    None,
    Prefix,
    Heading,
    Code,
    Table,
    RowGroup,
    Row,
    Cell {
        columns: usize,
        rows: usize,
    },
    /// With the number of its next item, if it has numbers, the step and the `type`.
    List(Option<(i64, i64, u8)>),
    Select {
        is_list: bool,
    },
}

struct Open {
    name: String,
    inherited: Inherited,
    effect: Effect,
    spans: usize,
    children: usize,
    is_block: bool,
    is_invisible: bool,
}

#[derive(Default)]
struct Page {
    open: Vec<Open>,
    writer: Writer,
    styles: Styles,
    shows_hidden: bool,
    hidden_words: u64,
    has_tags: bool,
    has_text: bool,
    has_late_styles: bool,
    /// Within a script or a style that nests too deep to be in `open`.
    is_in_script: bool,
    /// Those of the open `select`, each with whether it is chosen.
    options: Option<Vec<(bool, String)>>,
}

/// Fails with the reason why the text cannot be read as a page.
pub fn blocks(html: &str) -> Result<Vec<Block>, String> {
    let mut page = read(html, Page::default())?;
    // A style sheet applies to the text before it too.
    if page.has_late_styles {
        page = read(html, Page { styles: page.styles, ..Page::default() })?;
    }
    let (mut blocks, hidden_words) = (page.writer.finish()?, page.hidden_words);
    if hidden_words == 0 {
        return Ok(blocks);
    }
    let note = if blocks.iter().all(|block| block.role == Role::Heading(1)) && hidden_words > 50 {
        // Such a page waits for a script to reveal it.
        blocks = read(html, Page { shows_hidden: true, ..Page::default() })?.writer.finish()?;
        "[a browser would not show the text above]".to_owned()
    } else {
        format::marks::count(hidden_words, "unseen word")
    };
    blocks.push(Block::note(note));
    Ok(blocks)
}

fn read(html: &str, mut page: Page) -> Result<Page, String> {
    let mut tokens = Tokenizer::new(html);
    while let Some(Ok(token)) = tokens.next() {
        match token {
            Token::String(text) => page.text(&String::from_utf8_lossy(&text)),
            Token::EndTag(tag) => page.end(&String::from_utf8_lossy(&tag.name)),
            Token::StartTag(tag) => {
                let tag = Tag(tag);
                page.start(&tag);
                if let Some(state) = elements::raw_state(tag.name()).filter(|_| !tag.0.self_closing)
                {
                    page.is_in_script = tag.is_unread();
                    tokens.set_state(state);
                }
            }
            _ => {}
        }
    }
    page.close_from(0);
    if page.has_tags { Ok(page) } else { Err("it has no tags".to_owned()) }
}

impl Page {
    fn inherited(&self) -> Inherited {
        self.open.last().map(|open| open.inherited).unwrap_or_default()
    }

    fn text(&mut self, text: &str) {
        let (inherited, parent) = (self.inherited(), self.open.last());
        let name = parent.map_or("", |open| &open.name);
        if name == "style" && !inherited.is_hidden {
            let size = self.styles.size();
            self.styles.read(text);
            self.has_late_styles |= self.has_text && self.styles.size() > size;
        } else if inherited.is_unread || self.is_in_script {
            // Not text.
        } else if inherited.is_hidden || parent.is_some_and(|open| open.is_invisible) {
            self.hidden_words += text.split_whitespace().count() as u64;
        } else if let Some(options) = &mut self.options {
            options.last_mut().into_iter().for_each(|option| option.1 += text);
        } else if inherited.is_svg && name == "title" {
            self.writer.label_cell(text);
        } else if inherited.is_math && name != "mtext" {
            // Of the invisible operators, "times" and "separator" keep two numbers apart.
            let text = text.trim().replace(['\u{2062}', '\u{2063}'], " ");
            self.writer.text(&text.replace(['\u{2061}', '\u{2064}'], ""));
        } else if name == "textarea" || inherited.is_data_cell && self.is_in("pre") {
            for (at, line) in text.trim_start_matches('\n').split('\n').enumerate() {
                if at > 0 {
                    self.writer.line_break();
                }
                self.writer.text(line);
            }
        } else {
            self.has_text = self.has_text || name != "title" && !text.trim_ascii().is_empty();
            self.writer.text(text);
        }
    }

    fn is_in(&self, name: &str) -> bool {
        self.open.iter().any(|open| open.name == name)
    }

    fn start(&mut self, tag: &Tag) {
        self.has_tags = true;
        let name = tag.name();
        let (ends, stops) = elements::implied_ends(name);
        if !ends.is_empty() {
            self.close(ends, stops);
        }
        let mut inherited = self.inherited();
        // An invisible cell still takes its column.
        let keeps_place = matches!(name, "td" | "th")
            && !(inherited.is_unread || inherited.is_hidden)
            && style::own(tag, "visibility") == Some("hidden");
        inherited.is_hidden |= !self.shows_hidden && self.styles.hides(tag);
        if !inherited.is_unread && !inherited.is_hidden {
            self.write_before(tag, inherited);
        }
        inherited.is_unread |= tag.is_unread();
        let is_seen = !inherited.is_unread && !inherited.is_hidden;
        let index = self.open.last_mut().map_or(0, |parent| {
            parent.children += 1;
            parent.children - 1
        });
        let is_empty = tag.0.self_closing && (inherited.is_unread || !is_block(name));
        if is_empty || elements::is_void(name) || self.open.len() == DEEPEST {
            return;
        }

        if tag.is_main() {
            (inherited.is_content, inherited.is_main, inherited.is_navigation) =
                (true, true, false);
        } else if is_block(name) {
            inherited.is_navigation |= tag.is_navigation(inherited.is_content);
            inherited.is_content |= name == "article";
        }
        if let Some(language) = tag.language().filter(|_| inherited.is_code) {
            self.writer.set_language(language);
        }
        let spans = if is_seen { self.start_spans(tag, inherited, index) } else { 0 };
        let effect = match (is_seen || keeps_place) && !inherited.is_code && !inherited.is_svg {
            true => self.apply(tag, inherited),
            false => Effect::None,
        };
        inherited.is_code |= matches!(name, "pre" | "xmp" | "code" | "kbd" | "samp" | "tt");
        inherited.is_svg |= name == "svg";
        inherited.is_math |= name == "math";
        inherited.is_data_cell |=
            matches!(effect, Effect::Cell { .. }) && self.writer.has_headers();
        (self.writer.is_navigation, self.writer.is_main) =
            (inherited.is_navigation, inherited.is_main);
        let is_invisible = !self.shows_hidden && style::is_invisible(tag);
        let (name, is_block) = (name.to_owned(), style::is_block(tag));
        self.open.push(Open {
            name,
            inherited,
            effect,
            spans,
            children: 0,
            is_block,
            is_invisible,
        });
    }

    /// What an element puts between the text before it and its own.
    fn write_before(&mut self, tag: &Tag, inherited: Inherited) {
        let writer = &mut self.writer;
        match tag.name() {
            "br" => writer.line_break(),
            "tr" if inherited.is_data_cell => writer.line_break(),
            "td" | "th" if inherited.is_data_cell => writer.space(),
            "button" | "label" | "input" | "select" | "textarea" | "text" | "mspace" => {
                writer.space()
            }
            "img" if !inherited.is_code => {
                writer.image(tag.get("alt").unwrap_or(""), tag.address("src"))
            }
            "title" if inherited.is_svg => {}
            _ if style::is_block(tag) => writer.end_block(),
            _ => {}
        }
        if let Some(state) = tag.state() {
            writer.text(&format!(" {state} "));
        }
        if let Some(label) = tag.label() {
            writer.label_cell(label);
        }
    }

    /// Returns how many it started.
    fn start_spans(&mut self, tag: &Tag, inherited: Inherited, index: usize) -> usize {
        let parent = self.open.last().filter(|_| inherited.is_math);
        let own = match tag.name() {
            "pre" if inherited.is_data_cell => Some(("`", "`")),
            _ => tag.marks(),
        };
        let marks = [
            parent.and_then(|parent| elements::math_marks(&parent.name, index)),
            style::is_struck(tag).then_some(("~~", "~~")),
            style::script_marks(tag),
            // Code is as it was written, but for what would change its meaning.
            own.filter(|(before, _)| !inherited.is_code || ["^(", "_(", "~~"].contains(before)),
        ];
        let mut count = 0;
        for (before, after) in marks.into_iter().flatten() {
            self.writer.start_span(before, after.to_owned());
            count += 1;
        }
        if tag.name() == "a" && !inherited.is_code {
            let link = tag.address("href").map(|address| ("[", format!("]({address})")));
            let (before, after) = link.unwrap_or_default();
            self.writer.start_span(before, after);
            count += 1;
        }
        count
    }

    fn apply(&mut self, tag: &Tag, inherited: Inherited) -> Effect {
        let (name, writer) = (tag.name(), &mut self.writer);
        match name {
            "select" => {
                self.options = Some(Vec::new());
                Effect::Select { is_list: tag.has("multiple") }
            }
            "option" => {
                let option = (tag.has("selected"), String::new());
                self.options.iter_mut().for_each(|options| options.push(option.clone()));
                Effect::None
            }
            "ul" | "menu" => Effect::List(None),
            "ol" => {
                let style = style::numbering(tag);
                // Counting down from an unknown length cannot be done in one pass.
                Effect::List(match (tag.has("reversed"), tag.number("start")) {
                    (true, start) => start.map(|start| (start, -1, style)),
                    (false, start) => Some((start.unwrap_or(1), 1, style)),
                })
            }
            "li" | "blockquote" => {
                let mut effects = self.open.iter_mut().rev().map(|open| &mut open.effect);
                let prefix = match effects.find(|effect| matches!(effect, Effect::List(_))) {
                    _ if name == "blockquote" => "> ".to_owned(),
                    Some(Effect::List(Some((next, step, style)))) => {
                        let number = tag.number("value").unwrap_or(*next);
                        *next = number + *step;
                        elements::numeral(number, *style) + ". "
                    }
                    _ => "- ".to_owned(),
                };
                if inherited.is_data_cell {
                    writer.line_break();
                    writer.text(&prefix);
                    return Effect::None;
                }
                writer.push_prefix(prefix);
                Effect::Prefix
            }
            _ if inherited.is_data_cell => Effect::None,
            "pre" | "xmp" => {
                writer.start_code(tag.language().unwrap_or(""));
                Effect::Code
            }
            "table" => {
                writer.start_table();
                Effect::Table
            }
            "thead" | "tbody" | "tfoot" => Effect::RowGroup,
            "tr" => Effect::Row,
            "td" | "th" => {
                writer.start_cell(name == "th");
                let span = |name| usize::try_from(tag.number(name)?).ok();
                // No rows means all that follow.
                let rows =
                    span("rowspan").map_or(1, |rows| if rows == 0 { usize::MAX } else { rows });
                Effect::Cell { columns: span("colspan").unwrap_or(1).clamp(1, 1000), rows }
            }
            _ => heading_level(name).or((name == "title").then_some(1)).map_or(
                Effect::None,
                |level| {
                    writer.start_heading(level);
                    Effect::Heading
                },
            ),
        }
    }

    fn end(&mut self, name: &str) {
        self.is_in_script = false;
        match name {
            // Browsers put what follows these back into the body.
            "body" | "html" => {}
            "br" => self.writer.line_break(),
            "p" if !self.is_in("p") => self.writer.end_block(),
            _ if heading_level(name).is_some() => {
                self.close(&["h1", "h2", "h3", "h4", "h5", "h6"], &["table"])
            }
            _ => self.close(&[name], &["table"]),
        }
    }

    /// Ends the innermost open element among `names`, unless one of `stops` is within it.
    fn close(&mut self, names: &[&str], stops: &[&str]) {
        let is_among = |list: &[&str], open: &Open| list.contains(&&*open.name);
        let found = self.open.iter().rposition(|it| is_among(names, it) || is_among(stops, it));
        if let Some(at) = found.filter(|&at| is_among(names, &self.open[at])) {
            self.close_from(at);
        }
    }

    fn close_from(&mut self, depth: usize) {
        while self.open.len() > depth
            && let Some(Open { name, inherited, effect, spans, is_block, .. }) = self.open.pop()
        {
            let writer = &mut self.writer;
            (0..spans).for_each(|_| writer.end_span());
            let is_seen = !inherited.is_unread && !inherited.is_hidden;
            if is_seen && matches!(&*name, "button" | "text") {
                writer.space();
            } else if is_seen && is_block && !inherited.is_svg && !matches!(effect, Effect::Code) {
                writer.end_block();
            }
            match effect {
                Effect::None => {}
                Effect::Prefix => writer.pop_prefix(),
                Effect::Heading => writer.end_heading(),
                Effect::Code => writer.end_code(),
                Effect::Table => writer.end_table(),
                Effect::RowGroup => writer.end_row_group(),
                Effect::Row => writer.end_row(),
                Effect::Cell { columns, rows } => writer.end_cell(columns, rows),
                Effect::List(_) => writer.end_list(),
                Effect::Select { is_list } => {
                    let options = self.options.take().unwrap_or_default();
                    let mut chosen: Vec<_> = options.iter().filter(|it| it.0).collect();
                    chosen.extend(options.first().filter(|_| chosen.is_empty() && !is_list));
                    chosen.iter().for_each(|(_, text)| writer.text(&format!("[{}] ", text.trim())));
                }
            }
            let Inherited { is_navigation, is_main, .. } = self.inherited();
            (self.writer.is_navigation, self.writer.is_main) = (is_navigation, is_main);
        }
    }
}
