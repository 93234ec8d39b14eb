//! What HTML says of each element.

use html5ever::tokenizer::Tag;
use html5ever::tokenizer::states::RawKind;

pub fn attribute<'a>(tag: &'a Tag, name: &str) -> Option<&'a str> {
    tag.attrs.iter().find(|it| &*it.name.local == name).map(|it| it.value.trim())
}

pub fn is_void(name: &str) -> bool {
    matches!(
        name,
        "area"
            | "base"
            | "br"
            | "col"
            | "embed"
            | "hr"
            | "img"
            | "input"
            | "link"
            | "meta"
            | "param"
            | "source"
            | "track"
            | "wbr"
    )
}

pub fn is_block(name: &str) -> bool {
    heading_level(name).is_some()
        || matches!(
            name,
            "address"
                | "article"
                | "aside"
                | "blockquote"
                | "body"
                | "caption"
                | "center"
                | "dd"
                | "details"
                | "dialog"
                | "div"
                | "dl"
                | "dt"
                | "fieldset"
                | "figcaption"
                | "figure"
                | "footer"
                | "form"
                | "header"
                | "hr"
                | "legend"
                | "li"
                | "main"
                | "menu"
                | "nav"
                | "noscript"
                | "ol"
                | "p"
                | "pre"
                | "section"
                | "summary"
                | "table"
                | "title"
                | "ul"
        )
}

pub fn heading_level(name: &str) -> Option<u8> {
    match name.as_bytes() {
        [b'h', level @ b'1'..=b'6'] => Some(level - b'0'),
        _ => None,
    }
}

/// Whether its content is no text for a reader.
pub fn is_unseen(name: &str) -> bool {
    matches!(
        name,
        "script"
            | "style"
            | "svg"
            | "template"
            | "iframe"
            | "noembed"
            | "noframes"
            | "datalist"
            | "annotation"
            | "annotation-xml"
    )
}

/// How its content is to be read, where that is not as tags.
pub fn raw_kind(name: &str) -> Option<RawKind> {
    match name {
        "script" => Some(RawKind::ScriptData),
        "style" | "iframe" | "noembed" | "noframes" | "xmp" => Some(RawKind::Rawtext),
        "title" | "textarea" => Some(RawKind::Rcdata),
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
        "a" => (&["a"], &["table"]),
        "option" => (&["option"], &["select"]),
        _ if is_block(name) => (&["p"], &["table", "button"]),
        _ => (&[], &[]),
    }
}

pub fn is_main(tag: &Tag) -> bool {
    &*tag.name == "main" || attribute(tag, "role") == Some("main")
}

/// Menus, sidebars, footers and what is hidden until asked for.
pub fn is_navigation(tag: &Tag, is_in_content: bool) -> bool {
    const ROLES: [&str; 7] =
        ["navigation", "banner", "contentinfo", "complementary", "search", "menu", "dialog"];
    const NAMES: [&str; 13] = [
        "nav",
        "navbar",
        "navigation",
        "navbox",
        "menu",
        "sidebar",
        "breadcrumb",
        "breadcrumbs",
        "footer",
        "site-header",
        "site-footer",
        "toc",
        "cookie-banner",
    ];
    let mut names = ["class", "id"]
        .into_iter()
        .filter_map(|it| attribute(tag, it))
        .flat_map(str::split_ascii_whitespace);
    match &*tag.name {
        "html" | "body" => false,
        "nav" | "dialog" | "noscript" | "select" => true,
        "header" | "footer" | "aside" if !is_in_content => true,
        // A section's id comes from its heading, which may well be "Navigation".
        name if name == "section" || heading_level(name).is_some() => false,
        _ => {
            attribute(tag, "hidden").is_some()
                || attribute(tag, "role").is_some_and(|role| ROLES.contains(&role))
                || names.any(|name| NAMES.iter().any(|it| it.eq_ignore_ascii_case(name)))
        }
    }
}

/// From a class such as `language-rust`.
pub fn language(tag: &Tag) -> Option<&str> {
    let mut classes = attribute(tag, "class")?.split_ascii_whitespace();
    classes
        .find_map(|class| class.strip_prefix("language-").or_else(|| class.strip_prefix("lang-")))
        .filter(|it| !it.contains('`'))
}

/// The address in an attribute, unless it holds data or a script, or leads nowhere else.
pub fn address(tag: &Tag, name: &str) -> Option<String> {
    let address = attribute(tag, name).filter(|it| !it.is_empty() && !it.starts_with('#'))?;
    let scheme = address.split(':').next().unwrap_or("");
    let is_inline = ["data", "javascript", "blob"].iter().any(|it| it.eq_ignore_ascii_case(scheme));
    (!is_inline).then(|| address.replace(['\n', '\r', '\t'], "").replace(' ', "%20"))
}
