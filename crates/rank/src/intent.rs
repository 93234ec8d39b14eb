//! Tells whether a question asks for docs, tests or configuration rather than source.

use document::Role;
use syntax::words::is_stop_word;

/// How plainly each kind of file is asked for, from 0 to 1.
#[derive(Debug, Default)]
pub(crate) struct Intent {
    asked: Vec<(Role, f32)>,
    /// It is an issue, a log or a diff, rather than a sentence or two.
    pub is_report: bool,
    /// It asks about a subject, rather than telling of a fault or a wish.
    pub is_plain: bool,
}

/// For each role, the words that ask for it, and those that may only be the subject of a bug.
const WORDS: [(Role, &str, &str); 6] = [
    (
        Role::Docs,
        "docs readme changelog tutorial guide faq howto 文档 文檔 ドキュメント 문서 документац",
        "doc documentation documented manual typo explained described notes install",
    ),
    (
        Role::Test,
        "tested 测试 測試 テスト 테스트 тест",
        "flaky test tests spec specs fixture fixtures coverage",
    ),
    (
        Role::Config,
        "ci dockerfile makefile 配置 設定 설정 конфиг",
        "config configuration configured configure settings workflow dependency dependencies manifest linter",
    ),
    (Role::Example, "", "example examples demo benchmark benchmarks"),
    (Role::Data, "licence license licensed", "translation translations"),
    (Role::Lock, "lockfile", "locked pinned"),
];

const QUESTION_WORDS: &str =
    "where which what how who is are show find list add write update fix improve";

const COMPLAINTS: &str = "bug bugs crash crashes error fail fails failed failing failure wrong \
    incorrect incorrectly broken breaks not cannot should raises raised throws regression missing \
    unexpected ignores ignored when add allow remove fix make please";

/// These may follow the name of a kind of file: "test cases", "config file".
const AFTER_KINDS: &str = "file files case cases suite page pages fails failing covers checks says";

fn is_among(list: &str, word: &str) -> bool {
    list.split(' ').any(|it| it == word)
}

impl Intent {
    pub fn of(title: &str, body: &str) -> Self {
        let title = title.to_lowercase();
        // `test_client` and `app.config` are code, so only whole words count.
        let words: Vec<_> = title
            .split_whitespace()
            .map(|word| word.trim_matches(|c: char| !c.is_alphanumeric()))
            .collect();
        let position = |list: &str| {
            let find = |word: &str| match word.is_ascii() {
                true => words.iter().position(|said| *said == word),
                false => title.contains(word).then_some(0),
            };
            list.split_whitespace().filter_map(find).min()
        };
        let is_request = title.trim_end().ends_with('?') || position(QUESTION_WORDS) == Some(0);
        let is_report = body.trim().len() > 120;
        let word = |at: usize| words.get(at).copied().unwrap_or_default();
        let likely_strength = |role: Role, at: usize| {
            let (before, after) = (word(at.wrapping_sub(1)), word(at + 1));
            let is_plural = word(at).ends_with('s');
            // In "the test client" and "dependency injection", the word only describes another.
            let describes = !is_plural
                && !after.is_empty()
                && !is_stop_word(after)
                && !is_among(AFTER_KINDS, after);
            // "How is SSL configured" asks how code works, but "how do the tests start" does not.
            let asks_how =
                word(0) == "how" && !(is_plural && matches!(before, "the" | "our" | "my"));
            match role {
                _ if is_report => 0.3,
                _ if matches!(before, "which" | "what") => 1.0,
                _ if describes || asks_how => 0.3,
                _ if is_request || at == 0 || words.len() <= 2 => 1.0,
                // Much of any program's source is about its configuration.
                Role::Config => 0.5,
                _ if words.len() <= 5 => 1.0,
                _ => 0.6,
            }
        };
        let strength = |role, sure: &str, likely: &str| match position(sure) {
            // A report of a fault in the code may well mention the docs or CI.
            Some(1..) if is_report && !is_request => Some(0.8),
            Some(_) => Some(1.0),
            None => {
                let places = (0..words.len()).filter(|&at| is_among(likely, words[at]));
                places.map(|at| likely_strength(role, at)).reduce(f32::max)
            }
        };
        let mut asked: Vec<_> = WORDS
            .iter()
            .filter_map(|&(role, sure, likely)| Some((role, strength(role, sure, likely)?)))
            .collect();
        if !is_report
            && matches!(
                words[..],
                ["how", "to", ..] | ["how", "do" | "can" | "should", "i" | "we" | "you", ..]
            )
        {
            asked.push((Role::Docs, 0.8));
        }
        let is_complaint = words.iter().any(|it| is_among(COMPLAINTS, it) || it.ends_with("n't"));
        let is_plain = !is_report && (!is_complaint || is_among("how where what which", word(0)));
        Self { asked, is_report, is_plain }
    }

    pub fn asks_for(&self, role: Role) -> f32 {
        let role = if role == Role::Readme { Role::Docs } else { role };
        self.asked.iter().find(|(asked, _)| *asked == role).map_or(0.0, |&(_, strength)| strength)
    }
}
