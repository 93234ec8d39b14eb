//! One pass over a syntax tree, with a cursor and no recursion. It enters no function's body.

use document::Language;
use tree_sitter::{Node, Tree};

use super::grammar::{Role, Roles};
use super::node;
use crate::outline::{Kept, NoOutline, Text};
use crate::structure::{Definition, Kind, Lines};
use crate::words::trailing_word;

const MAX_DEPTH: usize = 1000;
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

pub struct Walk<'a> {
    language: Language,
    roles: &'a Roles,
    text: &'a Text,
    /// The file has no function, so the keys of its objects are what it declares.
    is_settings: bool,
    pub kept: Kept<'a>,
    pub definitions: Vec<Definition>,
    /// How many bytes lay in errors and were not understood.
    pub unparsed: usize,
    frames: Vec<Frame<'a>>,
    scopes: usize,
    /// The line after the last declaration that the walk has left.
    done: usize,
}

impl<'a> Walk<'a> {
    pub fn run(
        language: Language,
        tree: &'a Tree,
        roles: &'a Roles,
        text: &'a Text,
        is_settings: bool,
    ) -> Result<Self, NoOutline> {
        let (kept, definitions, frames) = (Kept::new(text), Vec::new(), vec![Frame::default()]);
        let (unparsed, scopes, done) = (0, 0, 0);
        let mut walk = Self {
            language,
            roles,
            text,
            is_settings,
            kept,
            definitions,
            unparsed,
            frames,
            scopes,
            done,
        };
        walk.docstring(Some(tree.root_node()));
        walk.visit_all(tree.root_node()).map(|()| walk)
    }

    fn visit_all(&mut self, root: Node<'a>) -> Result<(), NoOutline> {
        let (mut cursor, mut parents) = (root.walk(), vec![root]);
        if !cursor.goto_first_child() {
            return Ok(());
        }
        while let (Some(parent), Some(frame)) = (parents.last(), self.frames.last()) {
            let (node, frame) = (cursor.node(), frame.clone());
            let role = self.roles.of(node);
            if role.is_none() && parent.is_error() || node.is_error() && node.child_count() == 0 {
                self.unparsed += node.byte_range().len();
            }
            self.scopes = frame.scopes;
            let inner = role.and_then(|role| self.visit(node, role, frame));
            if let Some(inner) = inner.filter(|_| cursor.goto_first_child()) {
                if parents.len() > MAX_DEPTH || self.scopes > MAX_SCOPES {
                    return Err(NoOutline::TooDeep);
                }
                parents.push(node);
                self.frames.push(Frame { scopes: self.scopes, ..inner });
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
        Ok(())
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
            Role::Whole if is_statement && shows => match node.child_by_field_name("name") {
                None => _ = self.show(own),
                name => self.define(self.name(name), Kind::Value, own.clone(), own.end),
            },
            Role::FirstLine if is_statement && shows => _ = self.show(start..start + 1),
            Role::Attribute | Role::Whole | Role::FirstLine => {}
            Role::Function => {
                let receiver = self.name(node.child_by_field_name("receiver"));
                let receiver = trailing_word(receiver.split(|b| b")[".contains(b)).next()?).1;
                let dot: &[u8] = if receiver.is_empty() { b"" } else { b"." };
                self.function(node, start, &[receiver, dot, self.name(node::name(node))].concat());
            }
            Role::Closure => return self.closure(node, start, &part),
            Role::Scope => {
                return Some(self.scope(node, start, self.name(node::name(node).or(outer.name))));
            }
            Role::List => return Some(list),
            Role::Wrapper => return Some(part),
            Role::Binding => {
                // A type that is defined in place shows itself, without its methods' bodies.
                let defines_type = node.child_by_field_name("type").is_some_and(|it| {
                    self.roles.of(it) == Some(Role::Scope) && node::header(it).body.is_some()
                });
                let value = node.child_by_field_name("value").map(|it| node::source(it, self.text));
                if shows && !defines_type && !value.is_some_and(|it| it.starts_with(b"require(")) {
                    let name = self.name(node::name(node));
                    self.define(name, Kind::Value, start..node::binding_end(node), own.end);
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
                let in_class = self.language == Language::Ruby && self.scopes > 0;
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
                let statement = self.text.trimmed(start);
                let is_exported = statement.starts_with(b"module.exports =")
                    || statement.starts_with(b"export default ");
                let hides_bindings = self.scopes > 0 || !is_exported && !self.is_settings;
                self.scopes += 1;
                let closing = Some(own.end - 1);
                return Some(Frame { opening: Some(opening), closing, hides_bindings, ..list });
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

    fn name(&self, node: Option<Node>) -> &'a [u8] {
        node.map_or(&[], |node| node::source(node, self.text))
    }

    /// Shows a signature, and notes its definition.
    fn define(&mut self, name: &[u8], kind: Kind, signature: Lines, end: usize) {
        let lines = self.show(signature.clone())..end.max(signature.end);
        let mut new = Definition::new(name, kind, lines, signature);
        // A function or a type takes the place of the variable that it is assigned to.
        let is_assigned = |last: &mut Definition| {
            last.kind == Kind::Value && last.name == new.name && last.lines.start == new.lines.start
        };
        if let Some(variable) = self.definitions.pop_if(is_assigned) {
            new.lines.end = new.lines.end.max(variable.lines.end);
        }
        self.definitions.push(new);
    }

    fn function(&mut self, node: Node, start: usize, name: &[u8]) {
        let (header, end) = (node::header(node), node::lines(node).end);
        self.define(name, Kind::Function, start..header.end, end);
        if let (Some(row), Some(it)) = (self.docstring(header.body), self.definitions.last_mut()) {
            it.body.start = row;
        }
        self.done = end;
    }

    fn closure(&mut self, node: Node, start: usize, outer: &Frame) -> Option<Frame<'a>> {
        let own = node::lines(node);
        let is_near = own.start.saturating_sub(start) <= MAX_LINES_BEFORE_CLOSURE;
        let start = if is_near { start } else { own.start };
        if own.len() == 1 && outer.call.is_some() && outer.name.is_none() {
            return None;
        }
        let name = match (outer.name.or(node.child_by_field_name("name")), outer.call) {
            (None, Some(call)) => node::call_name(call, self.text),
            (name, _) => self.name(name).to_vec(),
        };
        if outer.call.is_some_and(|call| node::call_groups(call, self.text)) {
            // A function that is called in place has no name.
            let is_named = !name.starts_with(b"(") && !name.starts_with(b"function");
            return Some(self.scope(node, start, if is_named { &name } else { b"" }));
        }
        self.function(node, start, &name);
        None
    }

    fn scope(&mut self, node: Node, start: usize, name: &[u8]) -> Frame<'a> {
        let header = node::header(node);
        // `extern "C"` may stand before one function, as part of its signature.
        if header.body.is_some_and(|body| self.roles.of(body) == Some(Role::Function)) {
            return Frame { statement: Some(start), ..Frame::default() };
        }
        // `struct node *next` only uses a type.
        if header.body.is_some() || !matches!(self.language, Language::C | Language::Cpp) {
            self.define(name, Kind::Type, start..header.end, node::lines(node).end);
        }
        self.show(start..header.end);
        self.docstring(header.body);
        self.scopes += 1;
        if let Some(body) = header.body.filter(|&it| node::source(it, self.text).starts_with(b"{"))
        {
            let row = body.start_position().row;
            self.kept.keep(row..row + 1);
        }
        let closing = (self.language != Language::Python).then(|| node::lines(node).end - 1);
        Frame { closing, ..Frame::default() }
    }
}
