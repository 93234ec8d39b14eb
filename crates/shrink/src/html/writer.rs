//! Markdown, block by block.

use super::line::Line;
use super::table::{MOST_REPEATED, Table};

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    Heading(u8),
    Text,
    /// Nothing but links, as in a menu that does not say that it is one.
    Links,
    Code,
    Table,
}

pub struct Block {
    /// With its last line feed, and the blank line after it if it has one.
    pub text: String,
    pub role: Role,
    pub is_navigation: bool,
    is_main: bool,
}

impl Block {
    /// A line about the page, which is kept as its headings are.
    pub fn note(text: String) -> Self {
        Self { text: text + "\n", role: Role::Heading(1), is_navigation: false, is_main: true }
    }
}

/// Lists and quotations that nest deeper are indented no further.
const DEEPEST_PREFIX: usize = 12;

#[derive(Default)]
pub struct Writer {
    pub is_navigation: bool,
    pub is_main: bool,
    blocks: Vec<Block>,
    line: Line,
    heading: Option<u8>,
    /// Its language and its text.
    code: Option<(String, String)>,
    tables: Vec<Table>,
    /// The bytes that cells have added by spanning rows and columns.
    repeated: usize,
    /// What closes the spans that are open in `code`.
    code_spans: Vec<String>,
    /// What the open list items and quotations put before the next line.
    prefixes: Vec<String>,
}

impl Writer {
    pub fn text(&mut self, text: &str) {
        match &mut self.code {
            Some((_, code)) => *code += text,
            None => self.line.push(text),
        }
    }

    pub fn space(&mut self) {
        self.line.push(" ");
    }

    pub fn line_break(&mut self) {
        match &mut self.code {
            Some((_, code)) => code.push('\n'),
            None => self.line.break_line(),
        }
    }

    /// An image with no description tells a model nothing.
    pub fn image(&mut self, description: &str, address: Option<String>) {
        if !description.is_empty() {
            self.text(&format!("![{description}]({})", address.unwrap_or_default()));
        }
    }

    pub fn start_span(&mut self, before: &'static str, after: String) {
        if self.code.is_none() {
            return self.line.start_span(before, after);
        }
        self.text(before);
        self.code_spans.push(after);
    }

    pub fn end_span(&mut self) {
        match self.code_spans.pop() {
            Some(after) => self.text(&after),
            None => self.line.end_span(),
        }
    }

    pub fn end_block(&mut self) {
        if let Some((_, code)) = &mut self.code {
            // Some highlighters make each line a block.
            code.extend((!code.is_empty() && !code.ends_with('\n')).then_some('\n'));
        } else if self.heading.is_some() {
            self.space();
        } else if self.data_table().is_some_and(|table| table.is_in_cell) {
            self.line.break_line();
        } else {
            let (text, is_links) = self.line.take();
            self.add(&text, if is_links { Role::Links } else { Role::Text });
        }
    }

    fn add(&mut self, text: &str, role: Role) {
        if text.is_empty() {
            return;
        }
        let mut out = String::new();
        for line in text.lines() {
            for prefix in self.prefixes.iter_mut().take(DEEPEST_PREFIX) {
                out += prefix;
                // An item has its bullet on its first line only.
                if !prefix.starts_with(['>', ' ']) {
                    *prefix = " ".repeat(prefix.len());
                }
            }
            out.extend([line, "\n"]);
        }
        if self.prefixes.last().is_none_or(|prefix| prefix.starts_with('>')) {
            out.push('\n');
        }
        self.blocks.push(Block {
            text: out,
            role,
            is_navigation: self.is_navigation,
            is_main: self.is_main,
        });
    }

    pub fn push_prefix(&mut self, prefix: String) {
        self.prefixes.push(prefix);
    }

    pub fn pop_prefix(&mut self) {
        self.prefixes.pop();
    }

    pub fn end_list(&mut self) {
        if let Some(last) = self
            .blocks
            .last_mut()
            .filter(|it| self.prefixes.is_empty() && !it.text.ends_with("\n\n"))
        {
            last.text.push('\n');
        }
    }

    pub fn start_heading(&mut self, level: u8) {
        self.give_up_table();
        self.heading = Some(level);
    }

    pub fn end_heading(&mut self) {
        let Some(level) = self.heading.take() else { return };
        let (text, _) = self.line.take();
        let heading = format!("{} {}", "#".repeat(level.into()), text.replace('\n', " "));
        // The first heading often repeats the title.
        if !text.is_empty()
            && !matches!(&self.blocks[..], [title] if title.text.trim_end() == heading)
        {
            self.add(&heading, Role::Heading(level));
        }
    }

    pub fn start_code(&mut self, language: &str) {
        self.give_up_table();
        self.code = Some((language.to_owned(), String::new()));
    }

    pub fn set_language(&mut self, name: &str) {
        if let Some((language, _)) = &mut self.code {
            name.clone_into(language);
        }
    }

    pub fn end_code(&mut self) {
        let Some((language, code)) = self.code.take() else { return };
        let code = code.trim_start_matches('\n').trim_end();
        let longest_run = code.split(|it| it != '`').map(str::len).max().unwrap_or(0);
        let fence = "`".repeat(3.max(longest_run + 1));
        if !code.is_empty() {
            self.add(&format!("{fence}{language}\n{code}\n{fence}"), Role::Code);
        }
    }

    fn data_table(&mut self) -> Option<&mut Table> {
        self.tables.last_mut().filter(|table| !table.is_layout)
    }

    pub fn start_table(&mut self) {
        self.give_up_table();
        self.tables.push(Table::default());
    }

    /// Writes the rows so far, and has what follows written as paragraphs.
    fn give_up_table(&mut self) {
        let Some(table) = self.data_table().filter(|table| table.is_in_cell) else { return };
        let Table { rows, row, .. } = std::mem::take(table);
        table.is_layout = true;
        table.may_resume = row.is_empty();
        self.add_table(rows);
        row.iter().for_each(|cell| self.add(cell, Role::Text));
        self.end_block();
    }

    pub fn has_headers(&mut self) -> bool {
        self.data_table().is_some_and(|table| table.has_headers)
    }

    pub fn start_cell(&mut self, is_header: bool) {
        self.end_block();
        if let Some(table) = self.data_table() {
            table.is_in_cell = true;
            table.has_headers |= is_header;
        }
    }

    /// Gives the open cell a text for the case that it has none.
    pub fn label_cell(&mut self, label: &str) {
        if let Some(table) = self.data_table().filter(|it| it.is_in_cell && it.label.is_empty()) {
            table.label = label.split_whitespace().collect::<Vec<_>>().join(" ");
        }
    }

    pub fn end_cell(&mut self, columns: usize, rows: usize) {
        let Some(table) = self.tables.last_mut() else { return self.end_block() };
        if table.is_layout {
            table.may_resume &= columns > 1 && rows == 1;
            return self.end_block();
        }
        table.is_in_cell = false;
        table.add_cell(self.line.take().0.replace('\n', "<br>"), columns, rows, &mut self.repeated);
    }

    pub fn end_row(&mut self) {
        match self.tables.last_mut() {
            Some(table) if table.is_layout => table.is_layout = !table.may_resume,
            Some(table) => table.end_row(&mut self.repeated),
            None => {}
        }
    }

    pub fn end_row_group(&mut self) {
        self.data_table().into_iter().for_each(Table::end_row_group);
    }

    pub fn end_table(&mut self) {
        self.end_row();
        if let Some(table) = self.tables.pop() {
            self.add_table(table.rows);
        }
    }

    fn add_table(&mut self, mut rows: Vec<Vec<String>>) {
        let width = rows.iter().map(Vec::len).max().unwrap_or(0);
        if width < 2 {
            return rows
                .iter()
                .flatten()
                .for_each(|cell| self.add(&cell.replace("<br>", "\n"), Role::Text));
        }
        rows[0].resize(width, String::new());
        rows.insert(1, vec!["-".to_owned(); width]);
        let line = |row: &Vec<String>| {
            row.iter().map(|cell| format!("|{}", cell.replace('|', "\\|"))).collect::<String>()
                + "|\n"
        };
        self.add(&rows.iter().map(line).collect::<String>(), Role::Table);
    }

    pub fn finish(mut self) -> Result<Vec<Block>, String> {
        if self.repeated > MOST_REPEATED {
            return Err(format!("its merged cells would add over {} MiB", MOST_REPEATED >> 20));
        }
        self.end_block();
        // Where a page says which part is its content, the rest is not, but for the title.
        if self.blocks.iter().any(|block| block.is_main) {
            for block in
                self.blocks.iter_mut().filter(|it| !it.is_main && it.role != Role::Heading(1))
            {
                block.is_navigation = true;
            }
        }
        Ok(self.blocks)
    }
}
