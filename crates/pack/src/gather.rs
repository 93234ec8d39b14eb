//! The first stage: an item for each source.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use ::convert::Opened;
use base::{Error, Result, Watcher};
use bstr::ByteSlice;
use format::Mark;
use rank::Query;
use sources::{Content, Globs, Inputs, Label, Visit, Wanted};

use crate::item::{Changed, Gathered, Item, Origin};
use crate::notice::{Event, Notice};
use crate::options::{Options, Screen};
use crate::prepare::Preparer;
use crate::section::{BINARY, Body, OVER_BUDGET};
use crate::sift::{self, Sieve};
use crate::summaries::Top;

/// A larger changed file is only named, unless the budget is huge: a diff takes many times its size.
const LARGEST_CHANGE: u64 = 8 << 20;
/// A compressed file of a directory may expand to this size.
const LARGEST_FOUND: u64 = 32 << 20;

pub struct Found {
    /// In the order in which they were asked for.
    pub gathered: Vec<Gathered>,
    pub inputs: Inputs,
    /// Of the walks, and of the sources that gave no item.
    pub notices: Vec<Notice>,
}

/// With a `query`, a project that is too large to hold is sifted by it.
pub fn gather(
    wanted: &[Wanted],
    options: &Options,
    preparer: &Preparer,
    query: Option<&Query>,
    watcher: &Watcher,
) -> Result<Found> {
    let how = sources::Options {
        fills: options.budget.is_some() || options.ranks(),
        largest_change: options.budget.map(|tokens| LARGEST_CHANGE.max(tokens.saturating_mul(64))),
        most_held: query.and_then(|_| sift::most_held(options)),
        ..options.sources.clone()
    };
    let question = options.query.as_deref().unwrap_or_default();
    let is_alone = matches!(wanted, [Wanted::Operand { .. }]) && !options.sources.keep_going;
    let required = &Globs::new(&options.require)?;
    let reader = Reader { preparer, question, is_alone, required };
    let mut found = sources::gather(wanted, &how, &reader, watcher)?;
    if let [sources::Gathered::One(item)] = &found.gathered[..]
        && is_alone
        && !matches!(item.origin, Origin::Found(_))
        && item.notices.iter().any(|it| matches!(&it.event, Event::Skipped(why) if why == BINARY))
    {
        return Err(Error::at(item.section.place(), "it is binary"));
    }
    let sides = |both: [(Label, Content); 2]| both.map(|(label, content)| item(label, content));
    let gathered = found.gathered.into_iter().map(|one| match one {
        sources::Gathered::One(item) => Gathered::One(item),
        sources::Gathered::Diff { name, sides: both } => {
            Gathered::Diff { name, sides: Box::new(sides(*both)) }
        }
        sources::Gathered::Changes(all) => {
            let changed = |(change, both)| Changed { change, sides: sides(both) };
            Gathered::Changes(all.into_iter().map(changed).collect())
        }
    });
    let mut gathered: Vec<Gathered> = gathered.collect();
    let mut has_other_question = false;
    if let Some((shelf, query)) = found.shelf.as_ref().zip(query) {
        let wider = sift::wider_question(&gathered, options).and_then(|it| Query::new(&it).ok());
        has_other_question = wider.is_some();
        // A sketch shows no text, so only a file that is kept needs redacting.
        let screen = if options.screen == Screen::Redact { Screen::Off } else { options.screen };
        let sketcher = Reader { preparer: &preparer.with_screen(screen), ..reader };
        let visit = |reader, is_passing| Visit { options: &how, reader, watcher, is_passing };
        let sieve = Sieve {
            shelf,
            top: &Top::of(wanted, gathered.iter().filter_map(Gathered::item)),
            query: wider.as_ref().unwrap_or(query),
            first: visit(&sketcher, true),
            second: visit(&reader, false),
            is_required: &|it| required.matches(".".as_ref(), as_path(&it.name), false),
            is_favoured: &|it| found.changed_together.contains_key(&it.path),
        };
        sieve.sift(&mut gathered, &mut found.notices)?;
    }
    for one in &mut gathered {
        let Gathered::One(item) = one else { continue };
        let often = item.origin.path().and_then(|path| found.changed_together.get(path));
        item.changed_together = often.copied().unwrap_or(0.0);
        item.sketch.take_if(|_| has_other_question);
    }
    let notice = |it| Notice { name: Vec::new(), event: Event::Source(it) };
    let notices = found.notices.into_iter().map(notice).collect();
    Ok(Found { gathered, inputs: found.inputs, notices })
}

fn as_path(name: &[u8]) -> &Path {
    OsStr::from_bytes(name).as_ref()
}

/// As it was read.
fn item(label: Label, content: Content) -> Item {
    let Label { name, origin, link_target, lines, symbols, is_changed, is_log } = label;
    let mut item =
        Item { link_target, lines, symbols, is_changed, is_log, ..Item::new(name, origin) };
    match content {
        Content::Text(text) => item.section.body = Body::text(text),
        Content::Converted(text) => {
            // `.env.gz` holds what `.env` does.
            let path = item.link_target.as_deref().or(item.origin.path());
            item.link_target = path.map(::convert::inner_name);
            (item.section.body, item.differs) = (Body::text(text), Some(Mark::Converted));
        }
        Content::Members(_) => item.skip(BINARY),
        Content::Skipped(reason) => item.skip(&reason),
        Content::Binary(size) => {
            item.section.absent.bytes = size;
            item.skip(BINARY);
        }
        Content::TooLarge(size) => {
            item.section.absent.bytes = Some(size);
            item.leave_out(OVER_BUDGET);
        }
        Content::OnlyNamed(kind, size) => {
            item.section.absent.bytes = Some(size);
            item.leave_out(kind);
        }
    }
    item
}

fn unread(label: &Label) -> Item {
    item(label.clone(), Content::Text(Default::default()))
}

struct Reader<'a> {
    preparer: &'a Preparer<'a>,
    question: &'a str,
    required: &'a Globs,
    /// One source is all that is asked for, so there is no pack if that gives no text.
    is_alone: bool,
}

impl sources::Reader for Reader<'_> {
    type Item = Item;

    fn item(&self, label: Label, content: Content) -> Item {
        let mut item = item(label, content);
        self.preparer.prepare(&mut item);
        item
    }

    fn size(item: &Item) -> usize {
        item.text().map_or(0, <[u8]>::len)
    }

    fn is_binary(&self, _: &Label, start: &[u8]) -> bool {
        self.preparer.decoder.is_binary(start)
    }

    fn unpacks(&self, label: &Label, start: &[u8]) -> bool {
        let is_refused = self.is_alone && !matches!(label.origin, Origin::Found(_));
        !label.is_changed
            && (::convert::Format::of(start).is_some()
                || is_refused && ::convert::describe(start).is_some())
    }

    fn unpack(
        &self,
        label: &Label,
        bytes: base::Reader,
        path: Option<&Path>,
        wanted: &mut dyn FnMut(&Path) -> bool,
    ) -> Result<Content> {
        let (is_named, size) = (!matches!(label.origin, Origin::Found(_)), bytes.size_hint());
        let content = ::convert::open(bytes, path, is_named).and_then(|opened| match opened {
            Opened::Plain { mut reader, start, .. } => {
                let name = reader.name().to_owned();
                match ::convert::describe(&start) {
                    Some(kind) if is_named && self.is_alone => {
                        Err(::convert::no_text(&name, &kind))
                    }
                    Some(_) => Ok(Content::Binary(size)),
                    None => {
                        let most = if is_named { ::convert::LARGEST } else { LARGEST_FOUND };
                        Ok(Content::Converted(::convert::whole(&name, &mut reader, most)?.into()))
                    }
                }
            }
            Opened::Converted(text) => Ok(Content::Converted(text.into())),
            Opened::OnlyNamed(kind) => Ok(Content::OnlyNamed(kind, size.unwrap_or(0))),
            Opened::Archive(archive) => {
                let members = archive.members(wanted)?.into_iter();
                Ok(Content::Members(
                    members.map(|it| (it.path, it.content.map(Into::into))).collect(),
                ))
            }
        });
        // A file that cannot be converted costs only itself.
        content.or_else(|error| {
            match is_named && self.is_alone || error.kind() == base::Kind::System {
                true => Err(error),
                false => Ok(Content::Skipped(error.cause())),
            }
        })
    }

    fn by_name(&self, label: &Label) -> Option<Item> {
        let mut item = unread(label);
        self.preparer.screen.by_name(&mut item);
        item.text().is_none().then(|| {
            let file = item.origin.path().and_then(|path| path.metadata().ok());
            item.section.absent.bytes = file.map(|file| file.len());
            item
        })
    }

    fn rules_out(&self, label: &Label, start: &[u8], size: u64) -> bool {
        self.preparer.rules_out(&unread(label), start, size)
    }

    fn asks_for(&self, label: &Label) -> bool {
        let name = as_path(&label.name);
        self.required.singles_out(".".as_ref(), name)
            || name
                .file_name()
                .is_some_and(|it| self.question.as_bytes().contains_str(it.as_bytes()))
    }
}
