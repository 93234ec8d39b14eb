//! Following a page's open elements, and telling the writer what each means.

use std::cell::RefCell;

use html5ever::LocalName;
use html5ever::tokenizer::{
    BufferQueue, Tag, TagKind, Token, TokenSink, TokenSinkResult, Tokenizer,
};

use super::elements::{self, address, attribute, heading_level, is_block};
use super::writer::{Block, Writer};

/// Elements that nest deeper are taken as part of their parent.
const DEEPEST: usize = 256;

/// What an element passes on to those within it.
#[derive(Clone, Copy, Default)]
struct Inherited {
    is_unseen: bool,
    is_navigation: bool,
    is_content: bool,
    is_main: bool,
    is_code: bool,
}

/// What is to be undone at an element's end.
enum Effect {
    None,
    Span,
    Prefix,
    Heading,
    Code,
    Table,
    Row,
    Cell(usize),
    /// With the number of its next item, if it has numbers.
    List(Option<u64>),
}

struct Open {
    name: LocalName,
    inherited: Inherited,
    effect: Effect,
}

#[derive(Default)]
struct Page {
    open: Vec<Open>,
    writer: Writer,
    has_tags: bool,
    /// Within a script or a style that nests too deep to be in `open`.
    is_in_raw_text: bool,
}

/// Also says whether the text had any tag.
pub fn blocks(html: &str) -> (Vec<Block>, bool) {
    let tokenizer = Tokenizer::new(Sink::default(), Default::default());
    let queue = BufferQueue::default();
    queue.push_back(html.into());
    // It pauses only when the sink asks it to, which this one never does.
    let _ = tokenizer.feed(&queue);
    tokenizer.end();
    let mut page = tokenizer.sink.0.take();
    page.close_from(0);
    (page.writer.finish(), page.has_tags)
}

#[derive(Default)]
struct Sink(RefCell<Page>);

impl TokenSink for Sink {
    type Handle = ();

    fn process_token(&self, token: Token, _line: u64) -> TokenSinkResult<()> {
        let page = &mut *self.0.borrow_mut();
        match token {
            Token::CharacterTokens(text) if !page.inherited().is_unseen && !page.is_in_raw_text => {
                page.writer.text(&text)
            }
            Token::TagToken(tag) if tag.kind == TagKind::EndTag => page.end(&tag.name),
            Token::TagToken(tag) => {
                page.start(&tag);
                if let Some(kind) = elements::raw_kind(&tag.name).filter(|_| !tag.self_closing) {
                    page.is_in_raw_text = elements::is_unseen(&tag.name);
                    return TokenSinkResult::RawData(kind);
                }
            }
            _ => {}
        }
        TokenSinkResult::Continue
    }
}

impl Page {
    fn inherited(&self) -> Inherited {
        self.open.last().map(|open| open.inherited).unwrap_or_default()
    }

    fn start(&mut self, tag: &Tag) {
        self.has_tags = true;
        let name = &*tag.name;
        let (ends, stops) = elements::implied_ends(name);
        if !ends.is_empty() {
            self.close(ends, stops);
        }
        let mut inherited = self.inherited();
        let is_empty =
            elements::is_void(name) || tag.self_closing && (inherited.is_unseen || !is_block(name));
        inherited.is_unseen |= elements::is_unseen(name);
        if !inherited.is_unseen {
            self.separate(name);
            if name == "img" && !inherited.is_code {
                self.writer.image(attribute(tag, "alt").unwrap_or(""), address(tag, "src"));
            }
        }
        if is_empty || self.open.len() == DEEPEST {
            return;
        }

        if elements::is_main(tag) {
            (inherited.is_content, inherited.is_main, inherited.is_navigation) =
                (true, true, false);
        } else if is_block(name) || name == "select" {
            inherited.is_navigation |= elements::is_navigation(tag, inherited.is_content);
            inherited.is_content |= name == "article";
        }
        if inherited.is_code
            && let Some(language) = elements::language(tag)
        {
            self.writer.set_language(language);
        }
        let effect =
            if inherited.is_unseen || inherited.is_code { Effect::None } else { self.apply(tag) };
        inherited.is_code |= matches!(name, "pre" | "code" | "kbd" | "samp" | "tt");
        (self.writer.is_navigation, self.writer.is_main) =
            (inherited.is_navigation, inherited.is_main);
        self.open.push(Open { name: tag.name.clone(), inherited, effect });
    }

    /// What an element puts between the text before it and its own.
    fn separate(&mut self, name: &str) {
        match name {
            "br" => self.writer.line_break(),
            "button" | "option" | "label" | "input" => self.writer.space(),
            "sup" => self.writer.text("^"),
            _ if is_block(name) => self.writer.end_block(),
            _ => {}
        }
    }

    fn apply(&mut self, tag: &Tag) -> Effect {
        let (name, writer) = (&*tag.name, &mut self.writer);
        let number = |name| attribute(tag, name).and_then(|it| it.parse::<u32>().ok());
        if let Some(level) = heading_level(name).or((name == "title").then_some(1)) {
            writer.start_heading(level);
            return Effect::Heading;
        }
        let (before, after) = match name {
            "a" => address(tag, "href").map_or(("", String::new()), |it| ("[", format!("]({it})"))),
            "b" | "strong" => ("**", "**".to_owned()),
            "em" => ("*", "*".to_owned()),
            "del" | "s" | "strike" => ("~~", "~~".to_owned()),
            "code" | "kbd" | "samp" | "tt" => ("`", "`".to_owned()),
            "pre" => {
                writer.start_code(elements::language(tag).unwrap_or(""));
                return Effect::Code;
            }
            "table" => {
                writer.start_table();
                return Effect::Table;
            }
            "tr" => return Effect::Row,
            "td" | "th" => {
                writer.start_cell();
                return Effect::Cell(number("colspan").unwrap_or(1).clamp(1, 50) as usize);
            }
            "ul" | "menu" => return Effect::List(None),
            "ol" => return Effect::List(Some(number("start").unwrap_or(1).into())),
            "li" | "blockquote" => {
                let list =
                    self.open.iter_mut().rev().find(|open| matches!(open.effect, Effect::List(_)));
                writer.push_prefix(match list.map(|open| &mut open.effect) {
                    _ if name == "blockquote" => "> ".to_owned(),
                    Some(Effect::List(Some(next))) => {
                        format!("{}. ", std::mem::replace(next, *next + 1))
                    }
                    _ => "- ".to_owned(),
                });
                return Effect::Prefix;
            }
            _ => return Effect::None,
        };
        writer.start_span(before, after);
        Effect::Span
    }

    fn end(&mut self, name: &str) {
        self.is_in_raw_text = false;
        match name {
            // Browsers put what follows these back into the body.
            "body" | "html" => {}
            _ if heading_level(name).is_some() => {
                self.close(&["h1", "h2", "h3", "h4", "h5", "h6"], &["table"])
            }
            _ => self.close(&[name], &["table"]),
        }
    }

    /// Ends the innermost open element among `names`, unless one of `stops` is within it.
    fn close(&mut self, names: &[&str], stops: &[&str]) {
        let found = self
            .open
            .iter()
            .rposition(|open| names.contains(&&*open.name) || stops.contains(&&*open.name));
        if let Some(at) = found.filter(|&at| names.contains(&&*self.open[at].name)) {
            self.close_from(at);
        }
    }

    fn close_from(&mut self, depth: usize) {
        while self.open.len() > depth
            && let Some(open) = self.open.pop()
        {
            if is_block(&open.name)
                && !open.inherited.is_unseen
                && !matches!(open.effect, Effect::Code)
            {
                self.writer.end_block();
            }
            match open.effect {
                Effect::None => {}
                Effect::Span => self.writer.end_span(),
                Effect::Prefix => self.writer.pop_prefix(),
                Effect::Heading => self.writer.end_heading(),
                Effect::Code => self.writer.end_code(),
                Effect::Table => self.writer.end_table(),
                Effect::Row => self.writer.end_row(),
                Effect::Cell(columns) => self.writer.end_cell(columns),
                Effect::List(_) => self.writer.end_list(),
            }
            let Inherited { is_navigation, is_main, .. } = self.inherited();
            (self.writer.is_navigation, self.writer.is_main) = (is_navigation, is_main);
        }
    }
}
