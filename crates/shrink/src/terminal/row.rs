//! One row of a terminal.

#[derive(Default)]
pub struct Row {
    /// Handed on with its line feed, unless more of the row follows.
    pub text: String,
    /// The line of the input that wrote it.
    pub line: u64,
    /// How many equal rows follow, and are not handed on.
    pub repeats: u64,
    pub is_red: bool,
    /// Whether a CI service says that a step starts here.
    pub starts_step: bool,
    /// Whether it held a marker of a CI service, and so is no blank line when it is empty.
    pub(super) had_marker: bool,
}

pub type Show<'a> = dyn FnMut(&Row) + 'a;

impl Row {
    pub fn append_to(&self, out: &mut String) {
        *out += &self.text;
        if self.repeats > 0 {
            *out += &crate::marks::repeats(self.repeats);
            out.push('\n');
        }
    }

    pub(super) fn erase(&mut self) {
        self.text.clear();
        self.is_red = false;
    }
}
