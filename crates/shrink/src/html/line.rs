//! The text of one paragraph, heading or cell, with its links and emphasis.

struct Span {
    before: &'static str,
    after: String,
    /// Where `before` was written. That waits for text, so an empty span leaves nothing.
    start: Option<usize>,
}

#[derive(Default)]
pub struct Line {
    text: String,
    spans: Vec<Span>,
    has_space: bool,
    /// Whether it has a letter or a digit outside any link.
    has_own_words: bool,
    has_link: bool,
}

impl Line {
    pub fn push(&mut self, text: &str) {
        for (at, word) in
            text.split(|it: char| it.is_ascii_whitespace() || it == '\u{a0}').enumerate()
        {
            self.has_space |= at > 0;
            if !word.is_empty() {
                self.word(word);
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
            is_link |= span.before == "[";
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
        match before {
            // The sign that many sites put beside a heading, to link to it.
            "" | "[" if ["¶", "§", "#", "🔗", "\u{200b}"].contains(&inner) => {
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
                if span.before == "[" {
                    (span.before, span.after) = ("", String::new());
                }
            }
        }
        let is_links =
            std::mem::take(&mut self.has_link) & !std::mem::take(&mut self.has_own_words);
        (std::mem::take(&mut self.text), is_links)
    }
}
