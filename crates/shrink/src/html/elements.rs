//! What HTML says of each element.

use html5gum::{StartTag, State};

pub struct Tag(pub StartTag<()>);

impl Tag {
    pub fn name(&self) -> &str {
        str::from_utf8(&self.0.name).unwrap_or("")
    }

    pub fn get(&self, attribute: &str) -> Option<&str> {
        str::from_utf8(self.0.attributes.get(attribute.as_bytes())?).ok().map(str::trim)
    }

    pub fn has(&self, attribute: &str) -> bool {
        self.get(attribute).is_some()
    }

    pub fn number(&self, attribute: &str) -> Option<i64> {
        self.get(attribute)?.parse::<i32>().ok().map(i64::from)
    }

    pub fn classes(&self) -> impl Iterator<Item = &str> + Clone {
        self.get("class").unwrap_or("").split_ascii_whitespace()
    }

    pub fn is_main(&self) -> bool {
        self.name() == "main" || self.get("role") == Some("main")
    }

    /// Menus, sidebars and footers.
    pub fn is_navigation(&self, is_in_content: bool) -> bool {
        const ROLES: &str = "navigation banner contentinfo complementary search menu dialog";
        const NAMES: &str = "nav navbar navigation navbox menu sidebar breadcrumb breadcrumbs \
            footer site-header site-footer toc cookie-banner";
        let is_in = |list: &str, word| list.split(' ').any(|it| it.eq_ignore_ascii_case(word));
        match self.name() {
            "html" | "body" => false,
            "nav" | "dialog" => true,
            "header" | "footer" | "aside" if !is_in_content => true,
            // A section's id comes from its heading, which may well be "Navigation".
            name if name == "section" || heading_level(name).is_some() => false,
            _ => {
                self.get("role").is_some_and(|role| is_in(ROLES, role))
                    || self.classes().chain(self.get("id")).any(|name| is_in(NAMES, name))
            }
        }
    }

    /// Whether its content is no text for a reader. KaTeX draws each formula a second time, with
    /// positions in place of structure, and Doxygen puts its tooltips among the lines of code.
    pub fn is_unread(&self) -> bool {
        #[rustfmt::skip]
        let by_name = matches!(self.name(),
            "script" | "style" | "template" | "iframe" | "noembed" | "noframes" | "datalist"
            | "annotation" | "annotation-xml" | "mphantom" | "rp" | "defs" | "desc" | "metadata"
            | "video" | "audio" | "canvas" | "progress" | "meter");
        by_name && !self.is_tex() || matches!(self.get("class"), Some("katex-html" | "ttc"))
    }

    /// A formula for MathJax.
    pub fn is_tex(&self) -> bool {
        self.name() == "script" && self.get("type").is_some_and(|it| it.starts_with("math/tex"))
    }

    /// From a class such as `language-rust`.
    pub fn language(&self) -> Option<&str> {
        self.classes()
            .find_map(|it| it.strip_prefix("language-").or_else(|| it.strip_prefix("lang-")))
            .filter(|it| !it.contains('`'))
    }

    /// The address in an attribute, unless it holds data or a script, or leads nowhere else.
    pub fn address(&self, attribute: &str) -> Option<String> {
        let address = self.get(attribute).filter(|it| !it.is_empty() && !it.starts_with('#'))?;
        let scheme = address.split(':').next().unwrap_or("").to_ascii_lowercase();
        let is_inline = ["data", "javascript", "blob"].contains(&&*scheme);
        (!is_inline).then(|| address.replace(['\n', '\r', '\t'], "").replace(' ', "%20"))
    }

    /// What a form field or a gauge shows.
    pub fn state(&self) -> Option<String> {
        let value = self.get("value").filter(|it| !it.is_empty());
        let tick = |is_set| Some(if is_set { "[x]" } else { "[ ]" }.to_owned());
        match self.name() {
            "input" => match &*self.get("type").unwrap_or("").to_ascii_lowercase() {
                "checkbox" | "radio" => tick(self.has("checked")),
                "hidden" | "file" => None,
                "password" => value.map(|_| "[••••]".to_owned()),
                // The secret check needs the name of a field that holds a secret.
                _ => value.map(|value| {
                    let named = format!(
                        "[{}=\"{value}\"]",
                        self.get("name").or(self.get("id")).unwrap_or("")
                    );
                    if secrets::find(None, named.as_bytes()).is_some() {
                        named
                    } else {
                        format!("[{value}]")
                    }
                }),
            },
            "progress" | "meter" => {
                value.map(|value| format!("[{value} of {}]", self.get("max").unwrap_or("1")))
            }
            _ => tick(self.get("aria-checked")? == "true"),
        }
    }

    /// What an icon stands for.
    pub fn label(&self) -> Option<&str> {
        let is_tick = |class: &str| class.ends_with("-check") || class.ends_with("-checkmark");
        let file = self
            .get("src")
            .filter(|it| !it.starts_with("data:"))
            .and_then(|it| it.rsplit('/').next());
        self.get("aria-label")
            .or(self.get("title"))
            .or(file.filter(|_| self.name() == "img"))
            .or(self.classes().any(is_tick).then_some("✓"))
    }

    /// What stands around its text.
    pub fn marks(&self) -> Option<(&'static str, &'static str)> {
        Some(match self.name() {
            "b" | "strong" => ("**", "**"),
            "em" => ("*", "*"),
            "del" | "s" | "strike" => ("~~", "~~"),
            "code" | "kbd" | "samp" | "tt" => ("`", "`"),
            "sup" => ("^(", ")"),
            "sub" => ("_(", ")"),
            "q" => ("“", "”"),
            "rt" | "mfenced" => (" (", ")"),
            "mfrac" | "mroot" => ("(", ")"),
            "msqrt" => ("√(", ")"),
            "textarea" | "mtable" | "mtr" => ("[", "]"),
            "script" => ("$", "$"),
            _ => return None,
        })
    }
}

/// What stands around the child at `index` of an element of MathML.
pub fn math_marks(parent: &str, index: usize) -> Option<(&'static str, &'static str)> {
    Some(match (parent, index) {
        ("msup" | "mover", 1) | ("msubsup" | "munderover", 2) => ("^(", ")"),
        ("msub" | "munder" | "msubsup" | "munderover", 1) => ("_(", ")"),
        ("mmultiscripts", 1..) => (["^(", "_("][index % 2], ")"),
        ("mfrac" | "mroot", 0) => ("(", ")"),
        ("mfrac", 1) => ("/(", ")"),
        ("mroot", 1) => ("^(1/", ")"),
        ("mfenced" | "mtr" | "mtable", 1..) => (", ", ""),
        _ => return None,
    })
}

#[rustfmt::skip]
pub fn is_void(name: &str) -> bool {
    matches!(name,
        "area" | "base" | "br" | "col" | "embed" | "hr" | "img" | "input" | "link" | "meta"
        | "param" | "source" | "track" | "wbr")
}

#[rustfmt::skip]
pub fn is_block(name: &str) -> bool {
    heading_level(name).is_some() || matches!(name,
        "address" | "article" | "aside" | "blockquote" | "body" | "caption" | "center" | "dd"
        | "details" | "dialog" | "div" | "dl" | "dt" | "fieldset" | "figcaption" | "figure"
        | "footer" | "form" | "header" | "hgroup" | "hr" | "legend" | "li" | "main" | "menu" | "nav"
        | "noscript" | "ol" | "p" | "pre" | "search" | "section" | "summary" | "table" | "title"
        | "ul" | "xmp")
}

pub fn heading_level(name: &str) -> Option<u8> {
    match name.as_bytes() {
        [b'h', level @ b'1'..=b'6'] => Some(level - b'0'),
        _ => None,
    }
}

/// How its content is to be read, where that is not as tags.
pub fn raw_state(name: &str) -> Option<State> {
    match name {
        "script" => Some(State::ScriptData),
        "style" | "iframe" | "noembed" | "noframes" | "xmp" => Some(State::RawText),
        "title" | "textarea" => Some(State::RcData),
        _ => None,
    }
}

/// The open elements that this start tag ends, and those that it does not look beyond.
pub fn implied_ends(name: &str) -> (&'static [&'static str], &'static [&'static str]) {
    match name {
        "li" => (&["li"], &["ul", "ol", "menu", "table"]),
        "dt" | "dd" => (&["dt", "dd"], &["dl", "table"]),
        "td" | "th" => (&["td", "th"], &["tr", "table"]),
        "tr" => (&["tr"], &["table"]),
        "thead" | "tbody" | "tfoot" => (&["thead", "tbody", "tfoot"], &["table"]),
        "a" => (&["a"], &["table"]),
        "option" => (&["option"], &["select"]),
        "rt" | "rp" => (&["rt", "rp"], &["ruby"]),
        "title" => (&[], &[]),
        _ if is_block(name) => (&["p"], &["table", "button"]),
        _ => (&[], &[]),
    }
}

/// The number of an item as a list of this `type` shows it: 4, d, D, iv or IV.
pub fn numeral(number: i64, style: u8) -> String {
    let mut text = String::new();
    let mut rest = number;
    match (style.to_ascii_lowercase(), number) {
        (b'a', 1..) => {
            while rest > 0 {
                text.insert(0, char::from(b'a' + ((rest - 1) % 26) as u8));
                rest = (rest - 1) / 26;
            }
        }
        (b'i', 1..4000) => {
            let values = [1000, 900, 500, 400, 100, 90, 50, 40, 10, 9, 5, 4, 1];
            for (value, sign) in
                values.into_iter().zip("m cm d cd c xc l xl x ix v iv i".split(' '))
            {
                text += &sign.repeat((rest / value) as usize);
                rest %= value;
            }
        }
        _ => text = number.to_string(),
    }
    if style.is_ascii_uppercase() { text.to_ascii_uppercase() } else { text }
}
