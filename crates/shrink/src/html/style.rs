//! What a browser hides, raises or strikes through, as far as the page itself tells.

use hashbrown::HashSet;

use super::elements::{self, Tag};

/// Classes and ids from the page's own style sheets, as in `.note`, `#top` and `p.note`.
#[derive(Default)]
pub struct Styles {
    /// Those that a rule hides with no condition.
    hidden: HashSet<String>,
    /// Those that some rule shows, perhaps only on a wide screen or under the pointer.
    shown: HashSet<String>,
}

impl Styles {
    pub fn read(&mut self, sheet: &str) {
        let uncommented = sheet.split("/*").enumerate().map(|(at, part)| match at {
            0 => part,
            _ => part.split_once("*/").map_or("", |it| it.1),
        });
        let (sheet, mut depth, mut selectors) = (uncommented.collect::<String>(), 0usize, "");
        for part in sheet.split_inclusive(['{', '}']) {
            if let Some(head) = part.strip_suffix('{') {
                (selectors, depth) = (head.rsplit(';').next().unwrap_or(head), depth + 1);
                continue;
            }
            let hides = hides(part.trim_end_matches('}'));
            for selector in std::mem::take(&mut selectors).split(',').map(str::trim) {
                let is_name = |it: char| it.is_alphanumeric() || "-_".contains(it);
                let name = selector.trim_start_matches(is_name).strip_prefix(['.', '#']);
                let is_simple = name.is_some_and(|it| it.chars().all(is_name));
                if hides == Some(true) && depth == 1 && is_simple {
                    self.hidden.insert(selector.to_owned());
                } else if hides == Some(false) {
                    let subject = selector.rsplit([' ', '>', '+', '~']).next().unwrap_or("");
                    for (at, sign) in subject.match_indices(['.', '#']) {
                        let name = subject[at + 1..].split(|it| !is_name(it)).next().unwrap_or("");
                        self.shown.insert(format!("{sign}{name}"));
                    }
                }
            }
            depth = depth.saturating_sub(1);
        }
    }

    /// It grows with each rule that matters.
    pub fn size(&self) -> usize {
        if self.hidden.is_empty() { 0 } else { self.hidden.len() + self.shown.len() }
    }

    pub fn hides(&self, tag: &Tag) -> bool {
        // A reader can open a tab. React sends the parts of a page hidden, and then moves them.
        if tag.get("role") == Some("tabpanel")
            || tag.get("hidden") == Some("until-found")
            || tag.get("id").is_some_and(|id| id.starts_with("S:"))
        {
            return false;
        }
        match tag.name() {
            "html" | "body" => return false,
            "noscript" => return true,
            "dialog" if !tag.has("open") => return true,
            _ => {}
        }
        tag.get("style").and_then(hides).unwrap_or_else(|| {
            // Tailwind shows an element again with a class such as `md:block`.
            let names = || {
                let classes =
                    tag.classes().map(|it| format!(".{}", it.split(':').next().unwrap_or(it)));
                classes.chain(tag.get("id").map(|id| format!("#{id}")))
            };
            let is_hidden = |name: String| {
                self.hidden.contains(&name)
                    || self.hidden.contains(&(tag.name().to_owned() + &name))
            };
            tag.has("hidden")
                || !self.hidden.is_empty()
                    && names().any(is_hidden)
                    && !names().any(|it| self.shown.contains(&it))
        })
    }
}

/// `None` if the declarations say nothing of it.
fn hides(declarations: &str) -> Option<bool> {
    let mut verdict = None;
    for (property, value) in declarations.split(';').filter_map(|it| it.split_once(':')) {
        let value = value.split('!').next().unwrap_or("").trim().to_ascii_lowercase();
        match (&*property.trim().to_ascii_lowercase(), &*value) {
            ("display", "none") | ("visibility", "hidden" | "collapse") => return Some(true),
            ("display" | "visibility", _) => verdict = Some(false),
            _ => {}
        }
    }
    verdict
}

/// The value that an element's `style` attribute gives to a property.
pub fn own<'a>(tag: &'a Tag, property: &str) -> Option<&'a str> {
    let mut declarations = tag.get("style")?.rsplit(';').filter_map(|it| it.split_once(':'));
    let (_, value) = declarations.find(|it| it.0.trim().eq_ignore_ascii_case(property))?;
    value.split('!').next().map(str::trim)
}

/// Whether its own text is too small or too faint to see. Layouts and animations set these on
/// containers, whose children are seen all the same.
pub fn is_invisible(tag: &Tag) -> bool {
    let mut values = ["font-size", "opacity"].into_iter().filter_map(|it| own(tag, it));
    values.any(|value| value.trim_end_matches(char::is_alphabetic).parse() == Ok(0.0))
}

pub fn is_struck(tag: &Tag) -> bool {
    tag.get("style").is_some_and(|style| style.contains("line-through"))
}

/// What stands around a `span` that is raised or lowered, as word processors export `10⁴`.
pub fn script_marks(tag: &Tag) -> Option<(&'static str, &'static str)> {
    match own(tag, "vertical-align").filter(|_| tag.name() == "span")? {
        "super" => Some(("^(", ")")),
        "sub" => Some(("_(", ")")),
        _ => None,
    }
}

/// Whether its text stands on lines of its own.
pub fn is_block(tag: &Tag) -> bool {
    let is_cell = matches!(tag.name(), "td" | "th" | "tr");
    elements::is_block(tag.name())
        || !is_cell && matches!(own(tag, "display"), Some("block" | "flex" | "grid"))
}

/// The `type` of an `ol`, which its style overrides.
pub fn numbering(tag: &Tag) -> u8 {
    match own(tag, "list-style-type").or_else(|| own(tag, "list-style")) {
        Some("decimal") => b'1',
        Some("lower-alpha" | "lower-latin") => b'a',
        Some("upper-alpha" | "upper-latin") => b'A',
        Some("lower-roman") => b'i',
        Some("upper-roman") => b'I',
        _ => tag.get("type").and_then(|it| it.bytes().next()).unwrap_or(b'1'),
    }
}
