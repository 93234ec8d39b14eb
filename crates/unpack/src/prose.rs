//! What the words around a reply's blocks say of them: the file that an edit is for, that it takes an
//! earlier one back, or that a block with no name was meant to go in.

use std::collections::{HashMap, HashSet};
use std::sync::LazyLock;

use bstr::ByteSlice;
use regex::bytes::Regex;

use crate::file::{Content, File, Label};
use crate::lines::{Line, regex};
use crate::title::{Title, is_of_known_kind, looks_like_path, without_range};

/// More names than this in the prose above an edit are forgotten, the earliest first.
const MOST_MENTIONS: usize = 8;

/// What has been said since the last edit.
#[derive(Default)]
pub struct Prose {
    /// The name on the line just above.
    pub title: Option<Vec<u8>>,
    mentions: Vec<Vec<u8>>,
    last_line: Vec<u8>,
    revises: bool,
    /// The names of the last edit. A model gives them once for several blocks.
    previous: Vec<Vec<u8>>,
}

impl Prose {
    pub fn hear(&mut self, line: Line) {
        static REVISION: LazyLock<Regex> = LazyLock::new(|| {
            regex(
                r"(?xi) (?:^|[.!]\x20) \W* (?: wait | actually | alternatively | hmm+ | oops | sorry
                  | on\x20second\x20thoughts? | scratch\x20that | correction | or,?\x20(?:better|if|instead) ) \b
                | \b(?: ignore | disregard | instead\x20of | in\x20place\x20of )\x20(?:the|my|that)\x20
                  (?: above | (?:previous|earlier|first|last)\x20(?:edit|diff|patch|block|change|fix) )
                | \b(?: revised | simpler | cleaner | better | alternative )\x20
                  (?: edit | diff | patch | block | fix | version | approach | solution ) \b",
            )
        });
        self.revises |= REVISION.is_match(line.text);
        self.title = Title::of_line(line).or_else(|| Title::of_comment(line)).map(|it| it.name);
        self.last_line = line.text.to_vec();
        let words = line.text.split(|byte| b" \t`*\"'(),:;[]".contains(byte));
        for word in words.map(|word| word.strip_suffix(b".").unwrap_or(word)) {
            if word.to_str().is_ok_and(looks_like_path) && is_of_known_kind(word) {
                self.mentions.retain(|it| it != word);
                self.mentions.truncate(MOST_MENTIONS - 1);
                self.mentions.insert(0, word.to_vec());
            }
        }
    }

    /// The files that an edit with no header may be for, the likeliest first. One that `creates` a
    /// file has no content to check a name against, so only a title will do.
    pub fn names(&self, creates: bool) -> Vec<Vec<u8>> {
        let is_word =
            |it: &[u8]| it.iter().all(|it| it.is_ascii_alphanumeric() || b"_-".contains(it));
        match &self.title {
            Some(title) => vec![title.clone()],
            None if self.previous.is_empty()
                && !self.last_line.is_empty()
                && is_word(&self.last_line) =>
            {
                vec![self.last_line.clone()]
            }
            None if creates => Vec::new(),
            None if self.last_line.replace(" ", "_").to_str().is_ok_and(looks_like_path) => {
                [&self.last_line].into_iter().chain(&self.mentions).cloned().collect()
            }
            None => {
                let others = self.mentions.iter().filter(|it| !self.previous.contains(it));
                self.previous.iter().chain(others).take(2 * MOST_MENTIONS).cloned().collect()
            }
        }
    }

    /// Notes what has been said of `file`, and starts afresh.
    pub fn settle(&mut self, file: &mut File) {
        let mut previous = Vec::new();
        if let Content::Edit(edit) = &mut file.content {
            edit.revises = self.revises;
            previous.extend([&file.name].into_iter().chain(&file.other_names).cloned());
        }
        *self = Self { previous, ..Self::default() };
    }

    /// Whether the line just above tells the reader to put what follows somewhere.
    pub fn gives_an_order(&self) -> bool {
        static ORDER: LazyLock<Regex> = LazyLock::new(|| {
            regex(
                r"(?xi) (?:^|[.,]\x20) [\W\d]*
                (?: (?:and|then|also|now|next|finally|please|you(?:'ll|\x20will)?|need\x20to|should|must) ,?\x20 )*
                (?: add | append | change | create | insert | modify | paste | put | replace | rewrite | update )\x20
                | ^\W* (?:(?:and|then|also),?\x20)+ (?:in|this|the)\x20 .* :$",
            )
        });
        ORDER.is_match(&self.last_line)
    }

    /// Whether the line just above names a file, or says what something has to be.
    pub fn hints_at_a_change(&self) -> bool {
        let words = [" should ", " needs ", " must ", " becomes"];
        words.iter().any(|it| self.last_line.contains_str(it))
            || self.mentions.first().is_some_and(|name| self.last_line.contains_str(name))
    }

    /// What stood above a block says nothing of the next.
    pub fn pass_block(&mut self) {
        self.title = None;
        self.last_line.clear();
    }
}

/// A block with no name that seems meant to go into some file.
pub struct Stray {
    pub line: usize,
    pub text: Vec<u8>,
    /// Among edits, such a block is more often a quotation.
    pub is_doubtful: bool,
}

/// The line of the first of `strays` that does more than show what `files` hold anyway.
pub fn first_lost(strays: &[Stray], files: &[File]) -> Option<usize> {
    let mut known: HashSet<&[u8]> = HashSet::new();
    for file in files.iter().filter(|_| !strays.is_empty()) {
        known.extend(
            file.whole().into_iter().flat_map(|it| it.text.lines()).map(<[u8]>::trim_ascii),
        );
        let hunks = file.edit().into_iter().flat_map(|edit| &edit.hunks);
        known.extend(hunks.flat_map(|hunk| &hunk.lines).map(|(_, line)| line.trim_ascii()));
    }
    let is_lost = |stray: &&Stray| {
        let lines = stray.text.lines().map(<[u8]>::trim_ascii);
        let lines: Vec<&[u8]> =
            lines.filter(|it| it.iter().any(u8::is_ascii_alphanumeric)).collect();
        2 * lines.iter().filter(|line| known.contains(*line)).count() < lines.len()
    };
    let has_edits = files.iter().any(File::is_edit);
    strays.iter().filter(|it| !(it.is_doubtful && has_edits)).find(is_lost).map(|stray| stray.line)
}

/// The line of the last edit that revises what came before, if an earlier edit's file is not edited
/// again. Within one file, it is the places of the edits that tell.
pub fn taken_back(files: &[File]) -> Option<usize> {
    let (earlier, later) =
        files.split_at(files.iter().rposition(|it| it.edit().is_some_and(|it| it.revises))?);
    let again: HashSet<&[u8]> = later.iter().map(|file| &*file.name).collect();
    earlier.iter().any(|it| it.is_edit() && !again.contains(&*it.name)).then(|| later[0].line)
}

/// Takes out the named blocks that only explain an edit: beside one to `src/a.py`, a block that is
/// titled `a.py` and quotes it. Gives their lines.
pub fn take_quotations(files: &mut Vec<File>) -> Vec<usize> {
    let mut by_ending: HashMap<&[u8], HashSet<&[u8]>> = HashMap::new();
    for (name, edit) in files.iter().filter_map(|it| Some((&it.name, it.edit()?))) {
        for slash in name.rfind_iter("/").take(4) {
            let lines =
                edit.hunks.iter().flat_map(|it| &it.lines).map(|(_, line)| line.trim_ascii());
            by_ending
                .entry(&name[slash + 1..])
                .or_default()
                .extend(lines.filter(|it| it.len() > 8));
        }
    }
    let quotes = |file: &&File| {
        let edited = by_ending.get(without_range(&file.name).unwrap_or(&file.name));
        file.whole().zip(edited).is_some_and(|(whole, edited)| {
            whole.label == Some(Label::Part)
                || whole.comment.is_some()
                || whole.text.lines().any(|line| edited.contains(line.trim_ascii()))
        })
    };
    let lines: Vec<usize> = files.iter().filter(quotes).map(|file| file.line).collect();
    files.retain(|file| file.is_edit() || lines.binary_search(&file.line).is_err());
    lines
}
