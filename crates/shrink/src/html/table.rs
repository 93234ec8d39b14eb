//! A table's cells in their columns. Markdown has no spans, so a cell is repeated in each place
//! that it covers.

/// A longer cell is not repeated.
const LONGEST_REPEATED: usize = 80;
/// The bytes that spans may add to a page.
pub const MOST_REPEATED: usize = 16 << 20;

#[derive(Default)]
pub struct Table {
    pub rows: Vec<Vec<String>>,
    pub row: Vec<String>,
    pub is_in_cell: bool,
    /// What an icon in the open cell stands for.
    pub label: String,
    pub has_headers: bool,
    /// It holds headings, code or tables, so it only lays out a page and is written as paragraphs.
    pub is_layout: bool,
    /// Whether only a cell across the table, such as a heading, made it so. Then data may follow.
    pub may_resume: bool,
    /// For each column, how many more rows a cell from above covers, and its text.
    from_above: Vec<(usize, String)>,
    /// Whether a cell of this row has text, and how many cells it has.
    has_text: bool,
    cells: usize,
}

impl Table {
    /// `repeated` counts the bytes that spans have added. Past the limit they add no more.
    pub fn add_cell(&mut self, text: String, columns: usize, rows: usize, repeated: &mut usize) {
        if *repeated > MOST_REPEATED {
            return;
        }
        while self.from_above.get(self.row.len()).is_some_and(|it| it.0 > 0) {
            self.fill_from_above(repeated);
        }
        let label = std::mem::take(&mut self.label);
        let text = if text.is_empty() { label } else { text };
        let copy = |instead| if text.len() > LONGEST_REPEATED { instead } else { &*text };
        let (start, end) = (self.row.len(), self.row.len() + columns);
        if rows > 1 {
            self.from_above.resize(self.from_above.len().max(end), Default::default());
            self.from_above[start..end].fill((rows - 1, copy("(as above)").to_owned()));
        }
        *repeated += (columns - 1) * (copy("").len() + size_of::<String>());
        self.row.push(text.clone());
        self.row.resize(end, copy("(as left)").to_owned());
        self.has_text |= !text.is_empty();
        self.cells += 1;
    }

    fn fill_from_above(&mut self, repeated: &mut usize) {
        let (rows, text) = &mut self.from_above[self.row.len()];
        self.row.push(if *rows > 0 { text.clone() } else { String::new() });
        *repeated += text.len() + size_of::<String>();
        *rows = rows.saturating_sub(1);
    }

    pub fn end_row(&mut self, repeated: &mut usize) {
        // A title across the table is said once.
        if self.cells == 1 && self.from_above.is_empty() {
            self.row.iter_mut().skip(1).for_each(String::clear);
        }
        while self.row.len() < self.from_above.len() && *repeated <= MOST_REPEATED {
            self.fill_from_above(repeated);
        }
        while self.from_above.pop_if(|it| it.0 == 0).is_some() {}
        let row = std::mem::take(&mut self.row);
        self.rows.extend(std::mem::take(&mut self.has_text).then_some(row));
        self.cells = 0;
    }

    /// No cell reaches from the head of a table into its body.
    pub fn end_row_group(&mut self) {
        self.from_above.clear();
    }
}
