//! Tells whether a question asks for docs, tests or configuration rather than source.

use document::Role;

/// How plainly each kind of file is asked for, from 0 to 1.
#[derive(Debug, Default)]
pub(crate) struct Intent {
    asked: Vec<(Role, f32)>,
    /// It is an issue, a log or a diff, rather than a sentence or two.
    pub is_report: bool,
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
        "tested flaky 测试 測試 テスト 테스트 тест",
        "test tests spec specs fixture fixtures coverage",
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
        let strength = |sure: &str, likely: &str| match (position(sure), position(likely)) {
            // A report of a fault in the code may well mention the docs or CI.
            (Some(1..), _) if is_report && !is_request => Some(0.8),
            (Some(_), _) => Some(1.0),
            (None, Some(_)) if is_report => Some(0.3),
            (None, Some(at)) => {
                Some(if is_request || at == 0 || words.len() <= 5 { 1.0 } else { 0.6 })
            }
            (None, None) => None,
        };
        let mut asked: Vec<_> = WORDS
            .iter()
            .filter_map(|&(role, sure, likely)| Some((role, strength(sure, likely)?)))
            .collect();
        if !is_report
            && matches!(
                words[..],
                ["how", "to", ..] | ["how", "do" | "can" | "should", "i" | "we" | "you", ..]
            )
        {
            asked.push((Role::Docs, 0.8));
        }
        Self { asked, is_report }
    }

    pub fn asks_for(&self, role: Role) -> f32 {
        let role = if role == Role::Readme { Role::Docs } else { role };
        self.asked.iter().find(|(asked, _)| *asked == role).map_or(0.0, |&(_, strength)| strength)
    }
}
