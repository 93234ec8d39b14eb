//! One pass over a syntax tree, with a cursor and no recursion. It enters no function's body.

use tree_sitter::{Node, Tree};

use crate::found::{Definition, Lines, Outline};
use crate::grammar::{Role, Roles};
use crate::kept::Kept;
use crate::language::Language;
use crate::node;
use crate::refusal::NoOutline;
use crate::text::{self, Text};

const MAX_DEPTH: usize = 1000;
/// Each definition lists the scopes around it, so these have a lower limit.
const MAX_SCOPES: usize = 32;
/// A closure further than this into its statement follows data, not its own signature.
const MAX_LINES_BEFORE_CLOSURE: usize = 8;

/// What a node that the walk has entered tells its children.
#[derive(Clone, Default)]
struct Frame<'t> {
    /// The first line of the statement that they are part of. None if each is a statement itself.
    statement: Option<usize>,
    /// The name that they are bound to, and the call that they are given to.
    name: Option<Node<'t>>,
    call: Option<Node<'t>>,
    /// Bindings here are a script's steps or an object's data, and are not shown.
    hides_bindings: bool,
    /// Lines to show once anything within is shown.
    opening: Option<Lines>,
    closing: Option<usize>,
    /// How many scopes are around them.
    scopes: usize,
}

struct Walk<'a> {
    language: Language,
    roles: &'a Roles,
    text: &'a Text,
    kept: Kept<'a>,
    definitions: Vec<Definition>,
    frames: Vec<Frame<'a>>,
    scopes: Vec<Lines>,
    /// The line after the last declaration that the walk has left.
    done: usize,
}

pub fn outline(
    language: Language,
    tree: &Tree,
    roles: &Roles,
    text: &Text,
) -> Result<Outline, NoOutline> {
    let root = tree.root_node();
    let (kept, frames) = (Kept::new(text), vec![Frame::default()]);
    let mut walk =
        Walk { language, roles, text, kept, definitions: vec![], frames, scopes: vec![], done: 0 };
    walk.docstring(Some(root));
    let unparsed = walk.run(root)?;
    let outline = walk.kept.finish(language, walk.definitions);
    if unparsed > text.bytes.len() / 2 || root.has_error() && outline.lines.is_empty() {
        return Err(NoOutline::Syntax);
    }
    Ok(Outline { has_errors: root.has_error(), ..outline })
}

impl<'a> Walk<'a> {
    /// Returns how many bytes lay in errors and were not understood.
    fn run(&mut self, root: Node<'a>) -> Result<usize, NoOutline> {
        let (mut cursor, mut parents, mut unparsed) = (root.walk(), vec![root], 0);
        if !cursor.goto_first_child() {
            return Ok(0);
        }
        while let (Some(parent), Some(frame)) = (parents.last(), self.frames.last()) {
            let (node, frame) = (cursor.node(), frame.clone());
            let role = self.roles.of(node);
            if role.is_none() && parent.is_error() || node.is_error() && node.child_count() == 0 {
                unparsed += node.byte_range().len();
            }
            self.scopes.truncate(frame.scopes);
            let inner = role.and_then(|role| self.visit(node, role, frame));
            if let Some(inner) = inner.filter(|_| cursor.goto_first_child()) {
                if parents.len() > MAX_DEPTH || self.scopes.len() > MAX_SCOPES {
                    return Err(NoOutline::TooDeep);
                }
                parents.push(node);
                self.frames.push(Frame { scopes: self.scopes.len(), ..inner });
                continue;
            }
            while !cursor.goto_next_sibling() {
                let (Some(left), Some(frame)) = (parents.pop(), self.frames.pop()) else { break };
                if let (None, Some(row)) = (frame.opening, frame.closing) {
                    self.kept.keep(row..row + 1);
                }
                if matches!(self.roles.of(left), Some(Role::Binding | Role::Scope | Role::Closure))
                {
                    self.done = node::lines(left).end;
                }
                cursor.goto_parent();
            }
        }
        Ok(unparsed)
    }

    /// Takes what a node gives to the outline. Returns a frame if its children are to be visited.
    fn visit(&mut self, node: Node<'a>, role: Role, outer: Frame<'a>) -> Option<Frame<'a>> {
        let own = node::lines(node);
        let is_statement = outer.statement.is_none();
        let start = outer.statement.filter(|&row| row >= self.done).unwrap_or(own.start);
        let list = Frame { hides_bindings: outer.hides_bindings, ..Frame::default() };
        let part = Frame { statement: Some(start), opening: None, closing: None, ..outer };
        let shows = !outer.hides_bindings;
        match role {
            Role::Comment => self.comment(node),
            Role::Attribute if is_statement => self.kept.attribute(own),
            Role::Whole if is_statement && shows => _ = self.show(own),
            Role::FirstLine if is_statement && shows => _ = self.show(start..start + 1),
            Role::Attribute | Role::Whole | Role::FirstLine => {}
            Role::Function => self.function(node, start, self.name(node::name(node))),
            Role::Closure => return self.closure(node, start, &part),
            Role::Scope => return Some(self.scope(node, start)),
            Role::List => return Some(list),
            Role::Wrapper => return Some(part),
            Role::Binding => {
                // A type that is defined in place shows itself, without its methods' bodies.
                let defines_type = node.child_by_field_name("type").is_some_and(|it| {
                    self.roles.of(it) == Some(Role::Scope) && node::header(it).body.is_some()
                });
                let value = node.child_by_field_name("value").map(|it| node::source(it, self.text));
                if shows && !defines_type && !value.is_some_and(|it| it.starts_with(b"require(")) {
                    self.show(start..node::binding_end(node));
                }
                return Some(Frame { name: node::name(node), call: None, ..part });
            }
            Role::Group => {
                self.show(own.start..own.start + 1);
                let closing = Some(own.end - 1).filter(|&row| self.text.trimmed(row) == b")");
                return Some(Frame { closing, ..list });
            }
            Role::Export if node.child_by_field_name("declaration").is_some() => return Some(part),
            Role::Export => {
                // Rust's `use` is an export only after `pub`.
                if !node::source(node, self.text).starts_with(b"use") {
                    let value = node.child_by_field_name("value");
                    self.show(start..value.map_or(own.end, |it| it.start_position().row + 1));
                }
                return Some(part);
            }
            Role::Call => {
                // In a Ruby class, calls declare fields and relations: `attr_reader`, `has_many`.
                let in_class = self.language == Language::Ruby && !self.scopes.is_empty();
                if node::callee(node, self.text) == b"sig" && in_class {
                    self.kept.attribute(own);
                    return None;
                }
                if in_class && is_statement && shows {
                    self.show(start..start + 1);
                }
                return Some(Frame { call: Some(node), ..part });
            }
            Role::Object => {
                let opening = own.start..own.start + 1;
                self.scopes.push(opening.clone());
                let closing = Some(own.end - 1);
                return Some(Frame {
                    opening: Some(opening),
                    closing,
                    hides_bindings: true,
                    ..list
                });
            }
            Role::Branch | Role::Conditional => {
                let last = own.end - 1;
                let directive = self.text.trimmed(last).strip_prefix(b"#").unwrap_or_default();
                let closing = directive.trim_ascii().starts_with(b"endif").then_some(last);
                let hides_bindings = !shows || role == Role::Branch;
                let opening = Some(own.start..own.start + 1);
                return Some(Frame { opening, closing, hides_bindings, ..list });
            }
        }
        None
    }

    /// Keeps a declaration and the lines that open what it is in. Returns where its comment starts.
    fn show(&mut self, lines: Lines) -> usize {
        for opening in self.frames.iter_mut().filter_map(|frame| frame.opening.take()) {
            self.kept.keep(opening);
        }
        self.kept.declaration(lines)
    }

    fn comment(&mut self, node: Node) {
        let lines = node::lines(node);
        let source = node::source(node, self.text);
        let indent = &self.text.bytes[self.text.start(lines.start)..node.start_byte()];
        if !indent.iter().rev().all(u8::is_ascii_whitespace) || source.starts_with(b"#!") {
            return;
        }
        let is_inner_doc = |line: &[u8]| line.starts_with(b"//!") || line.starts_with(b"/*!");
        if self.language != Language::Rust || !is_inner_doc(source) {
            self.kept.comment(lines);
        } else if lines.start == 0 || !is_inner_doc(self.text.trimmed(lines.start - 1)) {
            self.kept.summary(lines);
        }
    }

    /// Keeps the first line of a docstring, and returns the line after it.
    fn docstring(&mut self, body: Option<Node>) -> Option<usize> {
        let lines = node::docstring(body.filter(|_| self.language == Language::Python)?)?;
        let end = self.kept.summary(lines.clone())?;
        self.kept.keep(lines.start..end);
        Some(end)
    }

    fn name(&self, node: Option<Node>) -> String {
        node.map_or_else(String::new, |node| text::name(node::source(node, self.text)))
    }

    fn function(&mut self, node: Node, start: usize, name: String) {
        let (header, end) = (node::header(node), node::lines(node).end);
        let first = self.show(start..header.end);
        let body = self.docstring(header.body).unwrap_or(header.end)..end;
        let inside = self.scopes.clone();
        self.definitions.push(Definition { name, lines: first..end, body, inside });
        self.done = end;
    }

    fn closure(&mut self, node: Node, start: usize, outer: &Frame) -> Option<Frame<'a>> {
        let own = node::lines(node);
        let is_near = own.start.saturating_sub(start) <= MAX_LINES_BEFORE_CLOSURE;
        let start = if is_near { start } else { own.start };
        if own.len() == 1 && outer.call.is_some() && outer.name.is_none() {
            return None;
        }
        if outer.call.is_some_and(|call| node::call_groups(call, self.text)) {
            return Some(self.scope(node, start));
        }
        let name = match (outer.name.or(node.child_by_field_name("name")), outer.call) {
            (None, Some(call)) => node::call_name(call, self.text),
            (name, _) => self.name(name),
        };
        self.function(node, start, name);
        None
    }

    fn scope(&mut self, node: Node, start: usize) -> Frame<'a> {
        let header = node::header(node);
        // `extern "C"` may stand before one function, as part of its signature.
        if header.body.is_some_and(|body| self.roles.of(body) == Some(Role::Function)) {
            return Frame { statement: Some(start), ..Frame::default() };
        }
        self.show(start..header.end);
        self.docstring(header.body);
        self.scopes.push(start..header.end);
        if let Some(body) = header.body.filter(|&it| node::source(it, self.text).starts_with(b"{"))
        {
            let row = body.start_position().row;
            self.kept.keep(row..row + 1);
        }
        let closing = (self.language != Language::Python).then(|| node::lines(node).end - 1);
        Frame { closing, ..Frame::default() }
    }
}
