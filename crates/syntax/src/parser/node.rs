//! Finding the parts of one declaration. The grammars name these alike, so one rule serves all.

use std::iter::successors;

use tree_sitter::Node;

use crate::outline::Text;
use crate::structure::Lines;

/// Calls whose closure holds definitions, as a module does, rather than the steps of one.
const GROUPING_CALLS: &str = "describe context suite feature define namespace ready shared_examples \
    shared_examples_for shared_context included class_methods class_eval module_eval refine new";

/// The lines of a node. One that takes in its last newline does not reach the next line.
pub fn lines(node: Node) -> Lines {
    let (start, end) = (node.start_position().row, node.end_position());
    start..(end.row + usize::from(end.column > 0)).max(start + 1)
}

pub fn source<'a>(node: Node, text: &'a Text) -> &'a [u8] {
    text.bytes.get(node.byte_range()).unwrap_or_default()
}

fn field<'t>(node: Node<'t>, names: &[&str]) -> Option<Node<'t>> {
    names.iter().find_map(|name| node.child_by_field_name(name))
}

fn children(node: Node) -> impl Iterator<Item = Node> {
    let mut cursor = node.walk();
    let first = cursor.goto_first_child().then(|| cursor.node());
    successors(first, move |_| cursor.goto_next_sibling().then(|| cursor.node()))
}

/// A declaration up to its body.
pub struct Header<'t> {
    /// The line after the signature.
    pub end: usize,
    pub body: Option<Node<'t>>,
}

pub fn header(node: Node) -> Header {
    let body = match node.kind() {
        "property_declaration" | "indexer_declaration" => field(node, &["accessors", "value"]),
        "file_scoped_namespace_declaration" => children(node).find(|child| child.kind() == ";"),
        "preproc_function_def" => field(node, &["value"]),
        _ => field(node, &["body", "accessors"]),
    };
    let mut end = node.start_position().row + 1;
    for child in children(node) {
        let starts_body = matches!(
            child.kind(),
            "{" | "end" | "macro_rule" | "object_type" | "extension_body" | "try_statement"
        );
        let is_fields = matches!(child.kind(), "field_declaration_list" | "field_initializer_list");
        if Some(child) == body || starts_body || is_fields {
            return Header { end, body: Some(child) };
        }
        if !child.is_extra() {
            end = end.max(lines(child).end);
        }
    }
    Header { end, body: None }
}

/// The line after a binding's `=`, or after all of it if it has no value.
pub fn binding_end(node: Node) -> usize {
    let whole = lines(node);
    if whole.len() == 1 || node.kind() == "pair" {
        return whole.start + 1;
    }
    let declares = |child: &Node| {
        matches!(
            child.kind(),
            "variable_declaration"
                | "variable_declarator"
                | "init_declarator"
                | "const_element"
                | "property_element"
        )
    };
    let starts_value = |child: &Node| matches!(child.kind(), "=" | "+=" | "initializer_list");
    successors(Some(node), |&node| children(node).find(declares))
        .find_map(|node| children(node).find(starts_value))
        .map_or(whole.end, |value| value.start_position().row + 1)
}

/// The node that names a function or binding.
pub fn name(node: Node) -> Option<Node> {
    if let Some(name) = field(node, &["name", "left", "key", "property", "operator"]) {
        return Some(name);
    }
    // In C the name is innermost, below what makes it a pointer or a function.
    successors(node.child_by_field_name("declarator"), |&node| match node.kind() {
        "reference_declarator" | "parenthesized_declarator" => node.named_child(0),
        _ => node.child_by_field_name("declarator"),
    })
    .last()
    .or_else(|| children(node).find(|child| child.kind() == "this"))
    .or_else(|| node.child_by_field_name("type"))
}

/// A call without its closure, such as `it 'adds'`.
pub fn call_name(call: Node, text: &Text) -> Vec<u8> {
    let mut name = callee(call, text).to_vec();
    let label = call.child_by_field_name("arguments").and_then(|list| list.named_child(0));
    if let Some(label) = label.map(|label| source(label, text))
        && matches!(label.first(), Some(b'"' | b'\'' | b'`' | b':'))
    {
        name.push(b' ');
        name.extend(label);
    }
    name
}

/// What is called, or the last link of it if it is a chain of calls.
pub fn callee<'a>(call: Node, text: &'a Text) -> &'a [u8] {
    let Some(callee) = field(call, &["function", "constructor", "method", "name"]) else {
        return b"";
    };
    let is_chain = callee.child_by_field_name("object").is_some_and(|it| it.child_count() > 0);
    source(callee.child_by_field_name("property").filter(|_| is_chain).unwrap_or(callee), text)
}

/// Whether a call's closures are modules: it is a suite of tests, or a function called in place.
pub fn call_groups(call: Node, text: &Text) -> bool {
    let function = call.child_by_field_name("function").map(|it| source(it, text));
    function.is_some_and(|it| it.starts_with(b"(") || it.starts_with(b"function"))
        || matches!(function, Some(b"$" | b"jQuery"))
        || callee(call, text)
            .split(|&b| b == b'.' || b == b'(')
            .take(2)
            .any(|word| GROUPING_CALLS.split(' ').any(|name| name.as_bytes() == word))
}

/// The docstring that a Python body or file starts with.
pub fn docstring(body: Node) -> Option<Lines> {
    let first = children(body).find(|child| !child.is_extra())?;
    let value = if first.kind() == "expression_statement" { first.child(0)? } else { first };
    matches!(value.kind(), "string" | "concatenated_string").then(|| lines(value))
}
