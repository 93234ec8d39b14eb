//! What one line says of itself: whether it tells of a failure, or goes on from the line before.

use std::sync::LazyLock;

use super::phrases::Phrases;
use super::shape::{self, continues, has_passed, has_time, is_routine, names_a_place};

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Level {
    #[default]
    Plain,
    Warning,
    /// It has words that failures have, and other lines too.
    Trouble,
    /// It is labelled as an error.
    Error,
    /// It tells of a crash.
    Fatal,
}

#[derive(Clone, Copy, Default)]
pub struct Signs {
    pub level: Level,
    /// It says that a command or a whole build failed, so the cause is above it.
    pub is_verdict: bool,
    /// It says that one test failed. Many runners print the reason above that.
    pub fails_test: bool,
    /// The report of one failed test follows.
    pub heads_failure: bool,
    /// It tells of a test that passed, or of a download or the like.
    pub is_routine: bool,
    /// It looks like more of a message, a stack trace or a comparison.
    pub continues: bool,
    /// It is a frame of a stack trace.
    pub is_frame: bool,
    pub is_blank: bool,
    pub has_time: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Role {
    /// An error where it stands as a label, and trouble in a sentence.
    Label,
    Says(Level),
    Verdict,
    /// A verdict if a number other than 0 follows.
    Exit,
    /// An HTTP status may follow.
    Status,
}

/// Phrases are separated by `|`, and found in either case.
const PHRASES: [(Role, &str); 8] = [
    (Role::Label, "error|errors|errored|fail|fails|failed|failing|failure|failures|exception|err!"),
    (
        Role::Says(Level::Fatal),
        "fatal|panic|panicked|segmentation fault|segfault|core dumped|out of memory|sigsegv|\
         sigabrt|sigkill|no space left|deadlock|crashed|addresssanitizer",
    ),
    (
        Role::Says(Level::Error),
        "traceback|undefined reference|not ok|caused by|✗|✘|✖|✕|❌|●|assertion",
    ),
    (
        Role::Says(Level::Trouble),
        "cannot|can't|could not|couldn't|unable to|not found|no such|denied|refused|timed out|\
         expected|invalid|missing|killed|aborted|aborting|undefined|unknown|unresolved|unsupported|\
         not allowed|does not|doesn't|did not|mismatch|conflict|illegal|exceeded|terminated|\
         critical|severe|violation|problem|problems|unexpected|unhandled|uncaught|assert|×",
    ),
    (Role::Says(Level::Warning), "warn|warning|warnings|deprecated"),
    (
        Role::Verdict,
        "build failed|build failure|test result: failed|make: ***|]: *** |as failure|job failed|\
         error: could not compile|short test summary",
    ),
    (Role::Exit, "exited with|exit code|exit status|non-zero code|error code|exited with code"),
    (Role::Status, "\" 4|\" 5|status=|status\":|status:"),
];

static FINDER: LazyLock<Phrases<Role>> = LazyLock::new(|| {
    Phrases::new(PHRASES.iter().flat_map(|(role, list)| list.split('|').map(|it| (it, *role))))
});

impl Signs {
    pub fn of(text: &str, is_red: bool) -> Self {
        let bare = text.trim_ascii();
        if bare.is_empty() {
            return Self { is_blank: true, ..Self::default() };
        }
        let own = shape::untagged(text);
        // After a tag, a dash starts an item of a list, and no line of a comparison.
        let is_item = own.len() < text.len() && own.starts_with("- ");
        let mut signs = Self {
            continues: continues(own) && !is_item,
            has_time: has_time(text),
            ..Self::default()
        };
        signs.read_phrases(bare.as_bytes());
        let bare = own.trim_ascii();
        signs.is_frame =
            signs.continues && ["at ", "from ", "File \""].iter().any(|it| bare.starts_with(it));
        if signs.level == Level::Plain && names_a_place(bare) || is_red {
            signs.level = signs.level.max(Level::Trouble);
        }
        signs.heads_failure = shape::heads_failure(bare);
        // pytest starts the lines of an error so.
        if signs.heads_failure || own.starts_with("E  ") {
            signs.level = signs.level.max(Level::Error);
        }
        // The name of a test that passed may well hold the word "error".
        if signs.level < Level::Error && is_routine(bare) || has_passed(bare) && !is_red {
            (signs.level, signs.is_routine, signs.is_verdict) = (Level::Plain, true, false);
        }
        signs
    }

    fn read_phrases(&mut self, line: &[u8]) {
        let mut is_warning = false;
        FINDER.each(line, |found, role| {
            let (before, after) = (&line[..found.start], &line[found.end..]);
            let word = &line[found];
            let level = match role {
                Role::Status => status_level(word, after),
                Role::Exit if !starts_with_failure_code(after) => Level::Plain,
                Role::Exit | Role::Verdict => {
                    self.is_verdict = true;
                    Level::Trouble
                }
                _ if is_in_a_name(before, word, after) => Level::Plain,
                Role::Label if counts_none(before, after) => Level::Plain,
                Role::Label if is_label(before, word, after) => {
                    self.fails_test |= word == b"FAIL" || word == b"FAILED";
                    Level::Error
                }
                Role::Label => Level::Trouble,
                Role::Says(level) => level,
            };
            is_warning |= level == Level::Warning && self.level == Level::Plain;
            self.level = self.level.max(level);
        });
        // A warning that speaks of an error is still a warning.
        self.level = match self.level {
            Level::Trouble if is_warning => Level::Warning,
            Level::Error if is_warning => Level::Trouble,
            level => level,
        };
    }
}

/// As in `error_handler.c` or `http-errors`, but not in `TypeError`.
fn is_in_a_name(before: &[u8], word: &[u8], after: &[u8]) -> bool {
    if !word[0].is_ascii() {
        return false;
    }
    let starts_within = match before {
        [.., b'/' | b'_' | b'\\' | b'$'] => true,
        [.., letter, b'-' | b'.'] => letter.is_ascii_alphanumeric() || *letter == b'-',
        [.., letter] => letter.is_ascii_alphabetic() && !word.starts_with(b"E"),
        [] => false,
    };
    let ends_within = match after {
        [b'/' | b'_' | b'(' | b'@', ..] => true,
        [b'-' | b'.', letter, ..] | [letter, ..] if letter.is_ascii_alphabetic() => true,
        _ => false,
    };
    starts_within || ends_within
}

/// As in `0 failed`, `no errors` and `Failures: 0`.
fn counts_none(before: &[u8], after: &[u8]) -> bool {
    let last =
        before.trim_ascii_end().rsplit(|it| !it.is_ascii_alphanumeric()).next().unwrap_or(b"");
    let value =
        after.iter().position(|it| !b":= \"".contains(it)).map_or(&b""[..], |at| &after[at..]);
    let is_zero = value.starts_with(b"0")
        && !value.get(1).is_some_and(|it| it.is_ascii_alphanumeric() || *it == b'.');
    let follows_none = last == b"0" || last.eq_ignore_ascii_case(b"no") || last == b"without";
    follows_none && before.ends_with(b" ")
        || is_zero
        || [b"null", b"fals"].iter().any(|it| value.starts_with(*it))
}

fn is_label(before: &[u8], word: &[u8], after: &[u8]) -> bool {
    !word.iter().any(u8::is_ascii_lowercase)
        || matches!(after, [b':' | b'[' | b']' | b'!', ..] | [b' ', b' ', ..])
        || matches!(
            before,
            [] | [.., b':', b' '] | [.., b'='] | [.., b':', b'"'] | [.., b'0'..=b'9', b' ']
        )
        || before.last().is_some_and(u8::is_ascii_alphabetic) && after.is_empty()
}

fn starts_with_failure_code(after: &[u8]) -> bool {
    matches!(after.iter().find(|it| !b" :=(-".contains(it)), Some(b'1'..=b'9'))
}

fn status_level(phrase: &[u8], after: &[u8]) -> Level {
    let (class, rest) = match (phrase, after.trim_ascii_start()) {
        ([b'"', b' ', class], _) => (*class, after),
        (_, [class, rest @ ..]) => (*class, rest),
        _ => return Level::Plain,
    };
    match (class, rest.iter().take_while(|it| it.is_ascii_digit()).count()) {
        (b'5', 2) => Level::Error,
        (b'4', 2) => Level::Warning,
        _ => Level::Plain,
    }
}
