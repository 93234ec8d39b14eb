//! The line scanner.

use ctxpipe_syntax::Structure;
use document::Language::{self, Cpp, Go, JavaScript, Python};

fn name(line: &str, language: Language) -> Option<String> {
    Structure::scan(language, line.as_bytes()).definitions.first().map(|it| it.name.clone())
}

fn places(language: Language, text: &str) -> Vec<String> {
    let found = Structure::scan(language, text.as_bytes());
    found.definitions.iter().map(|it| format!("{} {:?}", found.qualified(it), it.lines)).collect()
}

#[test]
fn a_definition_ends_at_its_last_line() {
    let code = "class A:\n  @b(\n    1,\n  )\n  def c():\n    '''\ndef d():\n'''\n\ntry:\n  e()\n";
    assert_eq!(places(Python, code), ["A 0..8", "A.c 1..8"]);
    let code = "describe('a', () => {\n  it('b', () => {\n    c();\n  });\n});\n(d)(\n  e);\n";
    assert_eq!(places(JavaScript, code), ["describe 'a' 0..5", "describe 'a'.it 'b' 1..4"]);
    let code =
        "class A {\n  b(\n    c,\n  ): D {\n    e(\n      c,\n    ).f(() => {\n    });\n  }\n}\n";
    assert_eq!(places(JavaScript, code), ["A 0..10", "A.b 1..9"]);
    let code = "static __size(1) void *a(int b)\n{\n}\nvoid __c(int d) __must(e)\n{\n}\n";
    assert_eq!(places(Language::C, code), ["a 0..3", "__c 3..6"]);
    let code = "// B.\nvoid A::b()\n{\nout:\n#if C\n  d();\n#endif\n}\n\n// E.\n";
    assert_eq!(places(Cpp, code), ["A.b 0..8"]);
    assert_eq!(places(Go, "func a() {\n\tb(`\nfunc c() {\n`)\n}\n"), ["a 0..5"]);
    assert_eq!(places(Language::Ruby, "def a?\nend\ndef [](b)\nend\n"), ["a? 0..2", "[] 2..4"]);
    assert_eq!(places(Language::CSharp, "public int A\n{\n  get;\n}\n"), ["A 0..4"]);
}

#[test]
fn the_licence_and_the_imports_are_known() {
    let code = "/*\nCopyright A\n\n*/\n// Package b.\npackage b\nimport (\n\t\"c/d\"\n)\n";
    let found = Structure::scan(Go, code.as_bytes());
    assert_eq!((found.licence, found.import_lines.first()), (Some(0..4), Some(&(6..9))));
    assert_eq!(found.imports.last().unwrap().module, "c/d");
    assert_eq!(Structure::scan(Python, b"# Checks the user's license.\n").licence, None);
}

#[test]
fn definitions_in_many_languages() {
    for line in [
        "    async def it(self):",
        "class it(Base):",
        "it = 3",
        "  def self.it",
        "pub(crate) const fn it<T>(x: T) {",
        "impl<T: Clone> fmt::Display for it<T> {",
        "macro_rules! it {",
        "pub static it: u8 = 3;",
        "func (s *Server) it(w io.Writer) error {",
        "type it struct {",
        "    public static function it(array $a): void",
    ] {
        assert_eq!(
            name(line, if line.starts_with("func") { Go } else { Python }),
            Some("it".into()),
            "{line}"
        );
    }
    for line in [
        "static const char *it(int a,\n    int b) {",
        "struct node *it(void)\n{",
        "it(int a)\n{",
        "T it(int a) {  // A comment.",
        "void Outer::it() const {",
        "#define it(x) (x)",
        "  public <T> Map<K, T> it(T a) throws IOException {",
        "  async it(a, b) {",
        "export const it = async (a) => {",
        "Thing.prototype.it = function (a) {",
        "  it: function () {",
        "export default class it extends Base {",
    ] {
        assert_eq!(name(line, Cpp), Some("it".into()), "{line}");
    }
}

#[test]
fn statements_and_sentences_define_nothing() {
    for line in [
        "  if (a) {",
        "  } else if (a) {",
        "  call(a, b);",
        "  items.forEach(function (a) {",
        "  const a = call(b,",
        "  struct node *next;",
        "int declared(int a,\n    int b);",
        "  function that returns a value",
        "  class of the thing",
    ] {
        assert_eq!(name(line, Cpp), None, "{line}");
    }
}

#[test]
fn any_text_gives_lines_within_it() {
    let pieces: Vec<_> = "\n|\n|\n|\r\n| |  |\t|def |class |func |fun |fn |impl|pub|import |@|#define |\
        /*|*/|{-|--[[|\"\"\"|'''|`|\\|a|B|(|)|{|}|[|]|<|>|=|=>|:|::|.|;|\"|it |end|operator|TEST|é|\u{feff}| get "
        .split('|')
        .collect();
    let mut random = fastrand::Rng::with_seed(3);
    for round in 0..6000 {
        let text: String = (0..round % 60).map(|_| pieces[random.usize(..pieces.len())]).collect();
        let ending = random.choice(
            "py go cpp cs js rb kt swift scala lua ex hs zig dart md toml"
                .split(' ')
                .collect::<Vec<_>>(),
        );
        let language = Language::named(ending.unwrap()).unwrap();
        let count = text.split_inclusive('\n').count();
        for found in [Structure::scan, Structure::of].map(|read| read(language, text.as_bytes())) {
            assert!(
                found.definitions.is_sorted_by_key(|it| it.lines.start),
                "{language:?} {text:?}"
            );
            let runs = found.definitions.iter().flat_map(|it| [&it.lines, &it.signature, &it.body]);
            for run in runs.chain(&found.import_lines).chain(&found.outline) {
                assert!(
                    run.start <= run.end && run.end <= count,
                    "{language:?} {text:?} {found:?}"
                );
            }
        }
    }
}
