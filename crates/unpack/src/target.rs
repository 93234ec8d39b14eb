//! The new bytes of one file, from its edits or from a whole text.

use std::ffi::OsStr;
use std::fs::Metadata;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;
use std::path::PathBuf;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use base::{At, Error, MaxBytes, Reader, Result, Watcher};
use bstr::ByteSlice;
use document::without_bom;

use crate::file::{Action, File, Hunk, Remedy, Whole, language};
use crate::lines::is_blank;
use crate::original::{Original, split_end};
use crate::title::without_range;
use crate::tree::Tree;
use crate::{definitions, loss, signs, splice};

#[derive(Clone, Copy, Debug, Default)]
pub struct Options {
    /// On each file that is there.
    pub limit: MaxBytes,
    /// Take a whole text even if it loses something.
    pub force: bool,
    pub since: Option<Since>,
}

/// The time after which a change to a file is one that the reply cannot know of.
#[derive(Clone, Copy, Debug)]
pub enum Since {
    /// The wait for the reply began.
    Waiting(SystemTime),
    /// The reply was saved.
    Saved(SystemTime),
}

#[derive(Debug)]
pub struct Old {
    pub text: Vec<u8>,
    pub metadata: Metadata,
}

/// One of the reasons why a reply is not taken.
#[derive(Debug)]
pub struct Refusal {
    pub error: Error,
    /// The lines of the file that bear on it, with their numbers and without their secrets.
    pub excerpt: String,
}

impl From<Error> for Refusal {
    fn from(error: Error) -> Self {
        Self { error, excerpt: String::new() }
    }
}

pub struct Refused(pub Vec<Refusal>);

impl From<Error> for Refused {
    fn from(error: Error) -> Self {
        Self(vec![error.into()])
    }
}

impl Old {
    pub fn read(
        tree: &mut Tree,
        path: &[u8],
        place: &OsStr,
        limit: MaxBytes,
    ) -> Result<Option<Self>> {
        let Some(opened) = tree.file(path).at(place)? else { return Ok(None) };
        let metadata = opened.metadata().at(place)?;
        let text = Reader::of_sized(place, opened, metadata.len()).whole(limit)?;
        Ok(Some(Self { text, metadata }))
    }

    /// What a reply that was written before it cannot know.
    fn news(&self, since: Since) -> Option<&'static str> {
        let (seconds, nanoseconds) = (self.metadata.ctime(), self.metadata.ctime_nsec());
        let touched = UNIX_EPOCH + Duration::new(seconds.try_into().ok()?, nanoseconds as u32);
        match since {
            Since::Waiting(start) => (touched > start).then_some("while the reply was awaited"),
            // A copy of the project keeps its files' times of writing, but touches them all.
            Since::Saved(time) => (touched.min(self.metadata.modified().ok()?) > time)
                .then_some("after the reply was saved"),
        }
    }
}

pub fn at(path: &[u8], cause: impl std::fmt::Display) -> Error {
    Error::at(OsStr::from_bytes(path), cause)
}

/// A file that a reply is about.
pub struct Target<'a> {
    /// Below the directory.
    pub path: &'a [u8],
    pub full_path: PathBuf,
    pub old: Option<&'a Old>,
    pub options: Options,
    pub watcher: &'a Watcher,
}

impl Target<'_> {
    /// The file's bytes after `edits`.
    pub fn edit(&self, action: &Action, edits: &[&File]) -> Result<Vec<u8>, Refused> {
        let Self { path, old, .. } = *self;
        let hunks = || edits.iter().filter_map(|it| it.edit()).flat_map(|edit| &edit.hunks);
        let only_adds =
            hunks().all(|it| it.signed(b'-').next().is_none() && it.old().all(is_blank));
        let creates = *action == Action::Create || *action == Action::Change && old.is_none();
        let old = match old {
            Some(old) if !creates => old,
            _ if creates
                && only_adds
                && (*action == Action::Create || hunks().next().is_some()) =>
            {
                let mut texts = hunks().map(|hunk| {
                    let mut text = bstr::concat(hunk.new_side().flat_map(|line| [line, b"\n"]));
                    text.pop_if(|_| hunk.final_newline == Some(false));
                    text
                });
                let text = texts.next().unwrap_or_default();
                if texts.any(|other| other != text) {
                    return Err(at(path, "the reply creates it twice, with two texts").into());
                } else if old.is_some_and(|old| !is_blank(&old.text) && old.text != text) {
                    return Err(at(path, "the reply creates it, but it exists").into());
                }
                let mut marks = text.lines().filter_map(signs::in_line);
                return match marks.next().filter(|_| !self.options.force) {
                    Some(mark) => {
                        let cause = format!("it would get \"{}\"", base::text::excerpt(mark));
                        Err(at(path, cause).suggest(Remedy::Force).into())
                    }
                    None => Ok(text),
                };
            }
            Some(_) => return Err(at(path, "the reply creates it, but it exists").into()),
            None => return Err(at(path, "the reply changes it, but there is no such file").into()),
        };
        if hunks().next().is_none() {
            if *action == Action::Delete {
                self.check_loss_unseen(old, "deleted")?;
            }
            return Ok(old.text.clone());
        }
        let original = Original::new(&old.text).map_err(|cause| at(path, cause))?;
        let text = splice::edited(&original, &self.full_path, edits).map_err(|misfits| {
            // A refusal goes back to the model, which may never have been meant to see this file.
            let is_private = sources::is_private(&self.full_path);
            let refusal = |it: splice::Misfit| Refusal {
                error: at(path, it.cause),
                excerpt: match is_private && !it.excerpt.is_empty() {
                    true => "[not shown, as the file is hidden or ignored]\n".into(),
                    false => it.excerpt,
                },
            };
            Refused(misfits.into_iter().map(refusal).collect())
        })?;
        if *action == Action::Delete {
            if !is_blank(&text) {
                return Err(at(path, "the diff that deletes it lacks some of its lines").into());
            }
            self.check_loss_unseen(old, "deleted")?;
        }
        Ok(original.encode(text).map_err(|cause| at(path, cause))?)
    }

    /// Fails if `old` holds what the model cannot have seen.
    fn check_loss_unseen(&self, old: &Old, verb: &str) -> Result<()> {
        let kind = secrets::by_name(&self.full_path);
        let news = self.options.since.and_then(|since| old.news(since));
        let cause = kind
            .map(|kind| format!("it is {kind}"))
            .or(sources::is_in_ctxignore(&self.full_path).then(|| ".ctxignore matches it".into()))
            .or(news.map(|when| format!("it was changed {when}")));
        match cause.filter(|_| !self.options.force) {
            Some(cause) => {
                Err(at(self.path, format_args!("{cause}, so it is not {verb}"))
                    .suggest(Remedy::Force))
            }
            None => Ok(()),
        }
    }

    /// The file's bytes after a text that is given under its name.
    pub fn replace(&self, whole: &Whole, may_be_part: bool) -> Result<Vec<u8>> {
        let Self { path, old, .. } = *self;
        let cannot = |reason: &str| at(path, format_args!("{reason}, and cannot replace the file"));
        let force = self.options.force;
        let Some(old) = old else { return self.create(whole) };
        if old.text == *whole.text {
            return Ok(old.text.clone());
        }
        let original = Original::new(&old.text).map_err(|cause| at(path, cause))?;
        let language = language(path, &original.text);
        let sign = signs::reason(whole, Some(&original.text), language);
        if let Some(sign) = signs::intrusion(&whole.text, &original.text, language).or(sign) {
            return Err(cannot(&format!("it is {sign}")));
        }

        let lines = |text| <[u8]>::lines_with_terminator(text).map(|it| split_end(it).0);
        let (old_lines, text): (Vec<&[u8]>, _) =
            (lines(&original.text).collect(), without_bom(&whole.text));
        let own_comment = whole.comment.as_deref().filter(|it| old_lines.first() == Some(it));
        let merged =
            definitions::merged(language, &original.text, text).filter(|_| may_be_part && !force);
        let (new_lines, final_newline): (Vec<&[u8]>, _) = match &merged {
            Some((merged, _)) => (merged.iter().map(|it| &**it).collect(), None),
            None => {
                (own_comment.into_iter().chain(lines(text)).collect(), Some(text.ends_with(b"\n")))
            }
        };
        let change =
            Hunk { lines: Hunk::between(&old_lines, &new_lines), final_newline, ..Hunk::default() };
        let new = splice::replaced(&original, &change).map_err(|cause| at(path, cause))?;
        let new = original.encode(new).map_err(|cause| at(path, cause))?;
        if new != old.text {
            self.check_loss_unseen(old, "replaced")?;
            if let Some(reason) =
                loss::reason(path, whole, &change, language).filter(|_| !force && merged.is_none())
            {
                return Err(cannot(&reason).suggest(Remedy::Force));
            }
        }
        if let Some((_, names)) = merged.filter(|_| new != old.text) {
            let names = base::text::abridged(names.join(", ").as_bytes(), 200);
            self.watcher.tell(base::Event::Note(
                at(path, format_args!("only {names} is replaced")).to_string(),
            ));
        }
        Ok(if old.text.is_empty() { whole.text.to_vec() } else { new })
    }

    fn create(&self, whole: &Whole) -> Result<Vec<u8>> {
        let path = self.path;
        let language = language(path, &whole.text);
        let sign = signs::intrusion(&whole.text, b"", language).map(|sign| format!("it is {sign}"));
        let is_command = || {
            loss::runs_the_file(path, whole.text.lines()).then(|| "it is a shell command".into())
        };
        if let Some(reason) = sign.or_else(is_command).filter(|_| !self.options.force) {
            return Err(at(path, reason).suggest(Remedy::Force));
        }
        if let Some(reason) = without_range(path)
            .map(|_| "a range of lines".into())
            .or_else(|| signs::reason(whole, None, language))
        {
            self.watcher.warn(at(
                path,
                format_args!("it seems to be {reason}; it is new, so it is taken as it stands"),
            ));
        }
        Ok(whole.text.to_vec())
    }
}
