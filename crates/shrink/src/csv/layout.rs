//! A table's delimiter and the place of its header, from its first rows.

use super::rows::{Dialect, Row, Rows};

const ROWS: usize = 100;

pub struct Layout {
    pub dialect: Dialect,
    /// How many rows that are not empty come before the header, such as a title.
    pub titles: usize,
    width: usize,
    /// How many rows were looked at from the header on, and how many of them have that width.
    rows: usize,
    regular: usize,
    /// Whether the header's fields look like names of columns.
    has_names: bool,
}

struct Shape {
    width: usize,
    filled: usize,
    has_names: bool,
}

impl Layout {
    /// The dialect that gives the largest share of rows of one width.
    pub fn of(start: &str, is_partial: bool) -> Self {
        // Of two that are as good, the later wins.
        let [comma, others @ ..] = [(b',', true), (b';', true), (b'\t', true), (b'\t', false)].map(
            |(delimiter, has_quotes)| {
                Self::with(Dialect { delimiter, has_quotes }, start, is_partial)
            },
        );
        // Decimal commas can make the rows regular too, but not the header.
        let merit = |it: &Self| (it.width > 1, it.regular * ROWS / it.rows.max(1), it.width);
        others.into_iter().fold(comma, |best, it| {
            if merit(&it) >= merit(&best) && it.width > 1 { it } else { best }
        })
    }

    pub fn of_sheet(text: &str) -> Self {
        Self::with(Dialect { delimiter: b',', has_quotes: true }, text, false)
    }

    fn with(dialect: Dialect, start: &str, is_partial: bool) -> Self {
        let mut shapes: Vec<Shape> = Vec::new();
        let mut found = |row: &Row| {
            if !row.is_empty() && shapes.len() < ROWS {
                let filled = row.fields().filter(|it| !it.is_empty()).count();
                shapes.push(Shape {
                    width: row.width(),
                    filled,
                    has_names: row.fields().all(is_name),
                });
            }
        };
        let mut rows = Rows::new(dialect);
        let enough = memchr::memchr_iter(b'\n', start.as_bytes()).nth(4 * ROWS);
        rows.feed(&start[..enough.unwrap_or(start.len())], &mut found);
        if !is_partial && enough.is_none() {
            rows.finish(&mut found);
        }

        let with_width = |width| shapes.iter().filter(|it| it.width == width).count();
        let width =
            shapes.iter().map(|it| it.width).max_by_key(|&it| (with_width(it), it)).unwrap_or(0);
        // A spreadsheet pads a title to the full width, but fills few of its fields.
        let is_header = |it: &Shape| {
            it.width >= width && (it.filled * 2 > width || width == 2 && it.filled == 2)
        };
        let titles = shapes.iter().take(20).position(is_header).unwrap_or(0);
        let has_names = shapes.get(titles).is_some_and(|it| it.has_names);
        let regular = shapes[titles..].iter().filter(|it| it.width == width).count();
        Self { dialect, titles, width, rows: shapes.len() - titles, regular, has_names }
    }
}

fn is_name(field: &[u8]) -> bool {
    let has_time = field.windows(3).any(|it| matches!(it, [b'0'..=b'9', b':', b'0'..=b'9']));
    field.len() <= 60 && !has_time && !field.iter().any(|it| b"{}=".contains(it))
}

/// Whether a text with no name is regular enough to be taken for a table.
pub fn is_table(start: &str, is_partial: bool) -> bool {
    let layout = Layout::of(start, is_partial);
    // One comma in each line, or a semicolon at the end of each, is common in other texts too.
    let mut unquoted = start.split('"').step_by(2);
    let is_doubtful = layout.width == 2
        && unquoted.any(|text| [", ", ";\n", "\n\t"].iter().any(|it| text.contains(it)));
    layout.width > 1
        && layout.has_names
        && !is_doubtful
        && layout.titles <= 5
        && layout.rows >= 3
        && layout.regular * 10 >= layout.rows * 9
}
