//! What a browser hides or strikes through, as far as the page itself tells.

use hashbrown::HashSet;

use super::elements::Tag;

/// Classes and ids from the page's own style sheets, each with its `.` or `#`.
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
                let is_simple =
                    selector.strip_prefix(['.', '#']).is_some_and(|it| it.chars().all(is_name));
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
            tag.has("hidden")
                || !self.hidden.is_empty()
                    && names().any(|it| self.hidden.contains(&it))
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

/// Whether its own text is too small or too faint to see. Layouts and animations set these on
/// containers, whose children are seen all the same.
pub fn is_invisible(tag: &Tag) -> bool {
    let mut declarations =
        tag.get("style").unwrap_or("").split(';').filter_map(|it| it.split_once(':'));
    declarations.any(|(property, value)| {
        ["font-size", "opacity"].contains(&property.trim())
            && value.trim().trim_end_matches(char::is_alphabetic).parse() == Ok(0.0)
    })
}

pub fn is_struck(tag: &Tag) -> bool {
    tag.get("style").is_some_and(|style| style.contains("line-through"))
}
