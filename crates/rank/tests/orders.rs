//! The three orders, on small projects in several languages.

use ctxpipe_rank::{MAX_QUERY_BYTES, Query, Ranked, Reason, Scanner, Summary, overview, rank};
use document::{Document, Origin};

type Files<'a> = [(&'a str, &'a str)];

const CACHE: &str = "\
use crate::clock::Clock;

/// Forgets the oldest entry.
pub fn evict_oldest(cache: &mut Cache) {
    cache.entries.pop();
}

#[inline]
pub fn insert(cache: &mut Cache, clock: Clock) {
    panic!(\"no room left: too many entries\");
}
";

const PROJECT: &Files = &[
    ("Cargo.lock", "[[package]]\nname = \"cache\"\n"),
    ("README.md", "# Shop\n\nSells things.\n"),
    ("config/app.toml", "[cache]\nsize = 3\n"),
    ("docs/cache.md", "# The cache\n\nThe cache evicts its oldest entry.\n"),
    ("src/cache.rs", CACHE),
    ("src/clock.rs", "pub struct Clock {\n    // 获取当前时间, точное время\n    now: u64,\n}\n"),
    ("src/server.rs", "use crate::{cache, clock};\n\nfn serve() {\n    cache::insert();\n}\n"),
    (
        "tests/cache.rs",
        "#[test]\nfn cache_evicts_oldest_entry() {\n    evict_oldest(&mut cache);\n}\n",
    ),
    ("vendor/lru/cache.rs", CACHE),
    ("web/app.min.js", "function cache(){}"),
];

fn scan(query: &Query, files: &Files) -> Vec<Summary> {
    let mut scanner = Scanner::new(query);
    let document =
        |(path, text): &(&str, &str)| Document::new(path, text.to_string(), Origin::Stream);
    files.iter().map(|file| scanner.read(&document(file))).collect()
}

fn ask(question: &str, files: &Files) -> Vec<Ranked> {
    let query = Query::new(question).unwrap();
    rank(&query, &scan(&query, files))
}

fn paths<'a>(order: &[Ranked], files: &Files<'a>) -> Vec<&'a str> {
    order.iter().map(|ranked| files[ranked.file].0).collect()
}

fn best_lines(ranked: &Ranked) -> (usize, usize) {
    ranked
        .spans
        .iter()
        .max_by(|a, b| a.score.total_cmp(&b.score))
        .unwrap()
        .lines
        .clone()
        .into_inner()
}

#[test]
fn each_question_finds_its_kind_of_file() {
    for (question, expected) in [
        ("The cache evicts the wrong entry", "src/cache.rs"),
        ("Which tests cover cache eviction?", "tests/cache.rs"),
        ("What do the docs say about the cache?", "docs/cache.md"),
        ("Where is the cache size configured?", "config/app.toml"),
        ("What is wrong in vendor/lru/cache.rs?", "vendor/lru/cache.rs"),
        ("当前时间不对", "src/clock.rs"),
        ("Точное время?", "src/clock.rs"),
    ] {
        assert_eq!(paths(&ask(question, PROJECT), PROJECT)[0], expected, "{question}");
    }
}

#[test]
fn a_word_that_only_describes_asks_for_no_kind_of_file() {
    let files = [
        ("configure.ac", "AC_CHECK_LIB(ssl) # Configures SSL.\n"),
        ("lib/client.py", "class TestClient:\n    def get(self):\n        pass\n"),
        ("lib/connection.c", "void configure_ssl(Connection *c) {\n}\n"),
        ("tests/test_client.py", "def test_client_works():\n    TestClient().get()\n"),
    ];
    for (question, expected) in [
        ("How does the test client work", "lib/client.py"),
        ("how is SSL configured on a connection", "lib/connection.c"),
        ("tests of the client", "tests/test_client.py"),
    ] {
        assert_eq!(paths(&ask(question, &files), &files)[0], expected, "{question}");
    }
}

#[test]
fn a_plain_question_finds_the_file_that_is_named_after_its_subject() {
    let code = "def sign(user):\n    pass\n";
    for (question, other, expected) in [
        ("authentication of a user", "lib/all.py", "lib/auth.py"),
        ("user in Template Haskell", "lib/AB.py", "lib/TH.py"),
    ] {
        let files = [(other, code), (expected, code)];
        assert_eq!(paths(&ask(question, &files), &files)[0], expected, "{question}");
    }
}

#[test]
fn a_symbol_or_a_message_finds_its_function() {
    let order = ask("evict_oldest is slow", PROJECT);
    assert_eq!(best_lines(&order[0]), (3, 7));
    assert!(order[0].reasons.contains(&Reason::Defines(vec!["evict_oldest".into()])));
    let order = ask("It fails\nerror: no room left: too many entries", PROJECT);
    assert_eq!(best_lines(&order[0]), (8, 11));
    assert!(order[0].reasons.contains(&Reason::Quoted));
}

#[test]
fn code_comes_before_its_header_and_its_inline_tests() {
    let files = [
        ("a.h", "/* Shrinks a frame. */\nint shrink(int frame,\n  int by);\n"),
        ("b.c", "int shrink(int frame) {\n}\n"),
    ];
    assert_eq!(paths(&ask("shrinking frames fails", &files), &files), ["b.c", "a.h"]);
    let files = [("a.rs", "fn shrink() {\n}\nmod tests {\n    fn shrinks_frames() {\n    }\n}\n")];
    assert_eq!(best_lines(&ask("shrinking fails", &files)[0]), (1, 2));
    assert_eq!(best_lines(&ask("Which test checks shrinking?", &files)[0]), (4, 6));
}

#[test]
fn stack_frames_and_diffs_point_at_lines() {
    for frame in [
        "  File \"/opt/app/src/server.rs\", line 4, in serve",
        "panicked at src/server.rs:4:9:",
        "    at shop.Server.serve(server.rs:4)",
        "#0 C:\\app\\src\\server.rs(4): serve()",
        "   at Shop.Serve() in C:\\app\\src\\server.rs:line 4",
        "+++ b/src/server.rs\n@@ -4,1 +4,1 @@",
    ] {
        let order = ask(&format!("It crashes\n{frame}"), PROJECT);
        assert_eq!(paths(&order, PROJECT)[0], "src/server.rs", "{frame}");
        assert!(order[0].reasons.contains(&Reason::Line(4)), "{frame}");
    }
}

#[test]
fn nothing_matches_an_unrelated_or_empty_question() {
    for question in ["zebra", "", "the", "?!"] {
        assert_eq!(ask(question, PROJECT), [], "{question}");
    }
    assert_eq!(ask("cache", &[]), []);
}

#[test]
fn a_question_has_a_limit() {
    let long = "x ".repeat(MAX_QUERY_BYTES / 2 + 1);
    assert_eq!(
        Query::new(&long).unwrap_err().to_string(),
        "the question has 4194306 bytes, and the limit is 4194304"
    );
    let log: String = (0..40_000).map(|n| format!("{n} src/cache.rs:4: id{n}\n")).collect();
    assert_eq!(paths(&ask(&log, PROJECT), PROJECT)[0], "src/cache.rs");
}

#[test]
fn the_order_of_scanning_changes_nothing() {
    let reversed: Vec<_> = PROJECT.iter().rev().copied().collect();
    let mut order = ask("cache entry clock", &reversed);
    order.iter_mut().for_each(|ranked| ranked.file = PROJECT.len() - 1 - ranked.file);
    assert_eq!(order, ask("cache entry clock", PROJECT));
}

#[test]
fn a_bom_and_crlf_change_no_cut() {
    let saved = format!("\u{feff}{}", CACHE.replace('\n', "\r\n"));
    for (question, content) in
        [("evict_oldest\nis slow", CACHE), ("\u{feff}evict_oldest\r\nis slow", &saved)]
    {
        let order = ask(question, &[("cache.rs", content)]);
        let lines: Vec<_> = order[0].spans.iter().map(|span| span.lines.clone()).collect();
        assert_eq!((lines, best_lines(&order[0])), (vec![1..=2, 3..=7, 8..=11], (3, 7)));
    }
}

#[test]
fn spans_cover_any_content_exactly() {
    let pieces: Vec<_> = "\n|\n|\r\n| |    |\t|def |class |func (|impl<|pub(|import |from |use |#|#define |a|B_c|(|)|{|}|=|:|.|/|\
        \"|```|===|é|語|\u{feff}|\0|a.py:1| in |@@ -|;|::"
        .split('|')
        .collect();
    let mut state = 1u64;
    let mut text = |length: usize| -> String {
        let piece = |_| {
            state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
            pieces[(state >> 33) as usize % pieces.len()]
        };
        (0..length).map(piece).collect()
    };
    for round in 0..200 {
        let (content, odd_path) = (text(round * 3), text(round % 6));
        let files =
            ["a.py", "a.c", "a.md", "a.toml", &odd_path].map(|path| (path, content.as_str()));
        let query = Query::new(&text(round)).unwrap();
        let summaries = scan(&query, &files);
        for ranked in [rank(&query, &summaries), overview(&summaries)].concat() {
            let (mut byte, mut line) = (0, 1);
            for span in &ranked.spans {
                assert_eq!((span.bytes.start, *span.lines.start()), (byte, line));
                (byte, line) = (
                    span.bytes.end,
                    line + content[span.bytes.clone()].split_inclusive('\n').count(),
                );
                assert_eq!(span.lines.end() + 1, line);
                assert!(span.score.is_finite() && ranked.score > 0.0);
            }
            assert_eq!(byte, content.len());
        }
    }
}

#[test]
fn with_no_question_the_readme_and_central_source_come_first() {
    let order = paths(&overview(&scan(&Query::default(), PROJECT)), PROJECT);
    assert_eq!((order[0], order[3]), ("README.md", "src/server.rs"));
    assert_eq!(order[7..], ["vendor/lru/cache.rs", "Cargo.lock", "web/app.min.js"]);
}

#[test]
fn uses_are_followed_in_many_languages() {
    for (user, used) in [
        (("app/a.py", "from .util import x\n"), ("app/util.py", "")),
        (("app/a.py", "import app.db\n"), ("app/db/__init__.py", "")),
        (("src/x/a.ts", "import { x } from '../util.js';\n"), ("src/util.ts", "")),
        (("a.js", "const x = require('./lib');\n"), ("lib/index.js", "")),
        (("src/a.c", "#include \"util.h\"\n"), ("include/util.h", "")),
        (("x/A.java", "import org.shop.Cart;\n"), ("src/org/shop/Cart.java", "")),
        (("a.rb", "require 'shop/cart'\n"), ("lib/shop/cart.rb", "")),
        (("a.php", "use App\\Models\\Cart;\n"), ("src/Models/Cart.php", "")),
        (
            ("cmd/a.go", "func main() {\n\tshop.NewCart()\n}\n"),
            ("shop/cart.go", "func NewCart() {\n}\n"),
        ),
    ] {
        let summaries = scan(&Query::default(), &[user, used, ("other/json.py", "import json\n")]);
        let order = overview(&summaries);
        let is_used = |it: &&Ranked| it.reasons.contains(&Reason::Central(1));
        let found: Vec<_> = order.iter().filter(is_used).map(|it| it.file).collect();
        assert_eq!(found, [1], "{user:?}");
    }
}
