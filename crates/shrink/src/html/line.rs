//! The text of one paragraph, heading or cell, with its links and emphasis.

/// What is raised before it and lowered after it is a fraction, and no exponent or index.
const FRACTION_SLASH: char = '⁄';

struct Span {
    before: &'static str,
    after: String,
    /// Where `before` was written. That waits for text, so an empty span leaves nothing.
    start: Option<usize>,
}

impl Span {
    fn is_link(&self) -> bool {
        self.after.starts_with("](")
    }
}

#[derive(Default)]
pub struct Line {
    text: String,
    spans: Vec<Span>,
    has_space: bool,
    /// Whether it has a letter or a digit outside any link.
    has_own_words: bool,
    has_link: bool,
    /// The last index or exponent, if it is written without its parentheses.
    bare_script: Option<std::ops::Range<usize>>,
}

impl Line {
    pub fn push(&mut self, text: &str) {
        for (at, word) in
            text.split(|it: char| it.is_ascii_whitespace() || it == '\u{a0}').enumerate()
        {
            self.has_space |= at > 0;
            // Soft hyphens and spaces of no width would split a word for a model alone.
            for part in word
                .split(['\u{ad}', '\u{200b}', '\u{2060}', '\u{feff}'])
                .filter(|it| !it.is_empty())
            {
                self.word(part);
            }
        }
    }

    fn word(&mut self, word: &str) {
        if std::mem::take(&mut self.has_space)
            && !self.text.is_empty()
            && !self.text.ends_with('\n')
        {
            self.text.push(' ');
        }
        let mut is_link = false;
        for span in &mut self.spans {
            if span.start.is_none() {
                span.start = Some(self.text.len());
                self.text += span.before;
            }
            is_link |= span.is_link();
        }
        if let Some(script) = self.bare_script.take().filter(|it| it.end == self.text.len()) {
            if word.starts_with(char::is_alphanumeric) {
                self.text.insert(script.start, '(');
                self.text.push(')');
            } else if word.starts_with(FRACTION_SLASH) && self.text[..script.start].ends_with('^') {
                self.text.replace_range(script.start - 1..script.start, " ");
            }
        }
        self.has_link |= is_link;
        self.has_own_words = self.has_own_words || !is_link && word.contains(char::is_alphanumeric);
        self.text += word;
    }

    pub fn break_line(&mut self) {
        if !self.text.is_empty() && !self.text.ends_with('\n') {
            self.text.push('\n');
        }
    }

    pub fn start_span(&mut self, before: &'static str, after: String) {
        self.spans.push(Span { before, after, start: None });
    }

    pub fn end_span(&mut self) {
        let Some(Span { before, after, start: Some(start) }) = self.spans.pop() else { return };
        let inner = &self.text[start + before.len()..];
        let is_term = || {
            let bare = inner.trim_start_matches(['-', '−']);
            bare.chars().all(char::is_numeric)
                || bare.chars().all(char::is_alphabetic) && before != "/("
                || bare.chars().nth(1).is_none()
        };
        self.bare_script = None;
        match before {
            "_(" if is_term() && self.text[..start].ends_with(FRACTION_SLASH) => {
                self.text.replace_range(start..start + before.len(), "")
            }
            // One number or name needs no parentheses, nor does the link to a footnote.
            "^(" | "_(" | "/(" | "(" if is_term() || before == "^(" && inner.starts_with('[') => {
                let at = start + before.len() - 1;
                self.text.remove(at);
                self.bare_script = Some(at..self.text.len());
            }
            // The sign that many sites put beside a heading, to link to it.
            "" | "[" if after != "]" && ["¶", "§", "#", "🔗"].contains(&inner) => {
                self.text.truncate(start)
            }
            "`" if inner.contains('`') => {
                self.text.insert_str(start + 1, "` ");
                self.text += " ``";
            }
            _ => self.text += &after,
        }
    }

    /// The text, and whether it is nothing but links. Open spans start again in the next text.
    pub fn take(&mut self) -> (String, bool) {
        self.text.truncate(self.text.trim_end().len());
        for span in self.spans.iter_mut().rev() {
            if span.start.take().is_some() {
                self.text += &span.after;
                // An address is given once, however many blocks its link holds.
                if span.is_link() {
                    (span.before, span.after) = ("", String::new());
                }
            }
        }
        self.bare_script = None;
        let is_links =
            std::mem::take(&mut self.has_link) & !std::mem::take(&mut self.has_own_words);
        (std::mem::take(&mut self.text), is_links)
    }
}
