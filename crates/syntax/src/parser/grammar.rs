//! Each language's parser, and what its kinds of node mean for an outline.

use std::sync::OnceLock;

use document::Language;
use tree_sitter::Node;

use Role::*;

/// How the walk treats a node. It does not look into a node that has no role.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Comment,
    /// A decorator or attribute that stands before its declaration, not within it.
    Attribute,
    /// Shown up to its body.
    Function,
    /// A function that is a value, named by what it is given to.
    Closure,
    /// A type or module: its header, its members and its closing line are shown.
    Scope,
    /// A constant, field or prototype: shown up to its `=`, or whole if it has none.
    Binding,
    /// A statement that is shown whole.
    Whole,
    /// A statement whose first line is shown.
    FirstLine,
    /// Holds statements or members.
    List,
    /// A list in parentheses after a keyword, which is shown.
    Group,
    /// A part of a statement that may hold a declaration.
    Wrapper,
    /// A JavaScript `export`.
    Export,
    /// May be given a closure.
    Call,
    /// An object literal: shown only for the functions in it.
    Object,
    /// An `if` or `try`: shown only for the functions and types in it.
    Branch,
    /// An `#if`: shown for anything in it.
    Conditional,
}

/// Roles, each with the kinds of node that have it.
type Table = &'static [(Role, &'static str)];

pub struct Grammar {
    pub parser: tree_sitter::Language,
    table: Table,
    language: Language,
}

pub fn of(language: Language) -> Option<Grammar> {
    let (parser, table) = match language {
        Language::Python => (tree_sitter_python::LANGUAGE, PYTHON),
        Language::JavaScript => (tree_sitter_javascript::LANGUAGE, JAVASCRIPT),
        Language::TypeScript => (tree_sitter_typescript::LANGUAGE_TYPESCRIPT, JAVASCRIPT),
        Language::Tsx => (tree_sitter_typescript::LANGUAGE_TSX, JAVASCRIPT),
        Language::Rust => (tree_sitter_rust::LANGUAGE, RUST),
        Language::Go => (tree_sitter_go::LANGUAGE, GO),
        Language::Java => (tree_sitter_java::LANGUAGE, JAVA),
        Language::C => (tree_sitter_c::LANGUAGE, C),
        Language::Cpp => (tree_sitter_cpp::LANGUAGE, C),
        Language::CSharp => (tree_sitter_c_sharp::LANGUAGE, C_SHARP),
        Language::Ruby => (tree_sitter_ruby::LANGUAGE, RUBY),
        Language::Php => (tree_sitter_php::LANGUAGE_PHP, PHP),
        Language::Shell => (tree_sitter_bash::LANGUAGE, SHELL),
        _ => return None,
    };
    Some(Grammar { parser: parser.into(), table, language })
}

/// A table indexed by the number of a node's kind.
pub struct Roles(Vec<Option<Role>>);

impl Roles {
    fn new(grammar: &Grammar) -> Self {
        let mut roles = vec![None; grammar.parser.node_kind_count()];
        for &(role, kinds) in grammar.table {
            for kind in kinds.split_whitespace() {
                // 0 is for a kind that this grammar lacks, as C lacks those of C++.
                match grammar.parser.id_for_node_kind(kind, true) {
                    0 => {}
                    id => roles[usize::from(id)] = Some(role),
                }
            }
        }
        Self(roles)
    }

    pub fn of(&self, node: Node) -> Option<Role> {
        // What did not parse often holds whole declarations.
        if node.is_error() { Some(List) } else { *self.0.get(usize::from(node.kind_id()))? }
    }
}

impl Grammar {
    pub fn roles(&self) -> &'static Roles {
        static ALL: [OnceLock<Roles>; Language::Unknown as usize] = [const { OnceLock::new() }; _];
        ALL[self.language as usize].get_or_init(|| Roles::new(self))
    }
}

const PYTHON: Table = &[
    (Comment, "comment"),
    (Attribute, "decorator"),
    (Function, "function_definition"),
    (Scope, "class_definition"),
    (Binding, "assignment"),
    (Whole, "type_alias_statement"),
    (List, "block decorated_definition"),
    (Wrapper, "expression_statement"),
    (Branch, "if_statement elif_clause else_clause try_statement except_clause with_statement"),
];

/// TypeScript too.
const JAVASCRIPT: Table = &[
    (Comment, "comment"),
    (Attribute, "decorator"),
    (Function, "function_declaration generator_function_declaration method_definition"),
    (Function, "function_signature method_signature abstract_method_signature"),
    (Closure, "arrow_function function_expression generator_function"),
    (Scope, "class class_declaration abstract_class_declaration interface_declaration"),
    (Scope, "enum_declaration internal_module module object_type type_alias_declaration"),
    (Binding, "variable_declarator assignment_expression pair field_definition"),
    (Binding, "public_field_definition property_signature enum_assignment"),
    (Whole, "call_signature construct_signature index_signature property_identifier"),
    (List, "statement_block class_body interface_body enum_body"),
    (Wrapper, "expression_statement lexical_declaration variable_declaration arguments"),
    (Wrapper, "parenthesized_expression unary_expression member_expression await_expression"),
    (Wrapper, "as_expression satisfies_expression ambient_declaration return_statement"),
    (Wrapper, "binary_expression sequence_expression"),
    (Export, "export_statement"),
    (Call, "call_expression new_expression"),
    (Object, "object"),
    (Branch, "if_statement else_clause try_statement"),
];

const RUST: Table = &[
    (Comment, "line_comment block_comment"),
    (Attribute, "attribute_item"),
    (Function, "function_item function_signature_item macro_definition"),
    (Scope, "struct_item union_item enum_item enum_variant trait_item impl_item mod_item"),
    (Scope, "foreign_mod_item"),
    (Binding, "const_item static_item field_declaration"),
    (Whole, "type_item associated_type ordered_field_declaration_list"),
    (FirstLine, "macro_invocation"),
    (List, "declaration_list field_declaration_list enum_variant_list expression_statement"),
    (Export, "use_declaration"),
];

const GO: Table = &[
    (Comment, "comment"),
    (Function, "function_declaration method_declaration"),
    (Closure, "func_literal"),
    (Scope, "struct_type interface_type"),
    (Binding, "const_spec var_spec type_spec field_declaration"),
    (Whole, "package_clause type_alias method_elem type_elem"),
    (List, "field_declaration_list var_spec_list"),
    (Wrapper, "expression_list"),
    (Group, "const_declaration var_declaration type_declaration"),
];

const JAVA: Table = &[
    (Comment, "line_comment block_comment"),
    (Function, "method_declaration constructor_declaration compact_constructor_declaration"),
    (Scope, "class_declaration interface_declaration enum_declaration record_declaration"),
    (Scope, "annotation_type_declaration enum_constant"),
    (Binding, "field_declaration constant_declaration"),
    (Whole, "package_declaration module_declaration annotation_type_element_declaration"),
    (List, "class_body interface_body enum_body enum_body_declarations annotation_type_body"),
];

/// C++ too.
const C: Table = &[
    (Comment, "comment"),
    (Function, "function_definition preproc_function_def"),
    (Scope, "struct_specifier union_specifier enum_specifier class_specifier"),
    (Scope, "namespace_definition linkage_specification"),
    (Binding, "declaration field_declaration type_definition enumerator concept_definition"),
    (Whole, "alias_declaration access_specifier"),
    (FirstLine, "preproc_def"),
    (List, "declaration_list field_declaration_list enumerator_list"),
    (Wrapper, "template_declaration friend_declaration"),
    (Conditional, "preproc_if preproc_ifdef preproc_else preproc_elif preproc_elifdef"),
];

const C_SHARP: Table = &[
    (Comment, "comment documentation_comment"),
    (Function, "method_declaration constructor_declaration destructor_declaration"),
    (Function, "operator_declaration conversion_operator_declaration local_function_statement"),
    (Function, "property_declaration indexer_declaration event_declaration"),
    (Scope, "class_declaration struct_declaration interface_declaration record_declaration"),
    (Scope, "enum_declaration namespace_declaration union_declaration extension_declaration"),
    (Scope, "file_scoped_namespace_declaration"),
    (Binding, "field_declaration event_field_declaration enum_member_declaration"),
    (Whole, "delegate_declaration"),
    (List, "declaration_list enum_member_declaration_list extension_body global_statement"),
    (Conditional, "preproc_if preproc_else"),
];

const RUBY: Table = &[
    (Comment, "comment"),
    (Function, "method singleton_method"),
    (Closure, "do_block block"),
    (Scope, "class module singleton_class"),
    (Binding, "assignment"),
    // A name by itself is such as `private`.
    (FirstLine, "identifier alias"),
    (List, "body_statement block_body then"),
    (Wrapper, "argument_list lambda if_modifier unless_modifier"),
    (Call, "call"),
    (Branch, "if unless elsif else begin rescue"),
];

const PHP: Table = &[
    (Comment, "comment"),
    (Function, "function_definition method_declaration"),
    (Closure, "anonymous_function"),
    (Scope, "class_declaration interface_declaration trait_declaration enum_declaration"),
    (Scope, "namespace_definition anonymous_class"),
    (Binding, "const_declaration property_declaration enum_case"),
    (Whole, "use_declaration"),
    (List, "declaration_list enum_declaration_list compound_statement"),
    (Wrapper, "expression_statement return_statement object_creation_expression"),
    (Wrapper, "assignment_expression arguments argument"),
    (Call, "function_call_expression member_call_expression scoped_call_expression"),
    (Branch, "if_statement else_clause else_if_clause"),
];

const SHELL: Table = &[
    (Comment, "comment"),
    (Function, "function_definition"),
    (Binding, "variable_assignment"),
    (List, "list redirected_statement"),
    (Wrapper, "declaration_command"),
    (Branch, "if_statement elif_clause else_clause compound_statement subshell"),
];

#[cfg(test)]
mod tests {
    use super::*;
    use Language as L;

    /// A new version of a grammar may rename a kind, which would drop out of outlines unnoticed.
    #[test]
    fn every_kind_is_in_its_grammar() {
        let languages = [L::Python, L::Rust, L::Go, L::Java, L::Cpp, L::CSharp, L::Ruby, L::Php];
        for language in languages.into_iter().chain([L::Shell, L::TypeScript]) {
            let Grammar { parser, table, .. } = of(language).unwrap();
            for kind in table.iter().flat_map(|(_, kinds)| kinds.split_whitespace()) {
                let javascript_only = kind == "field_definition";
                assert!(parser.id_for_node_kind(kind, true) != 0 || javascript_only, "{kind}");
            }
        }
    }
}
