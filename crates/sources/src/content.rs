//! Reading the bytes of one source, or as few as show that it is not wanted.

use std::ffi::{OsStr, OsString};
use std::io::Read;
use std::ops::RangeInclusive;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::process::ExitStatusExt;
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering};

use base::{BLOCK, Error, Event, HUGE_PAGE, MaxBytes, Result, Source, Watcher};
use bstr::ByteSlice;
use bytes::{Buf, Bytes, BytesMut};
use document::{Origin, Role};
use format::Format;

use crate::command::{self, Stderr};
use crate::ignore::{INSTALLED, OWN_FILE, locked};
use crate::notice::Notice;
use crate::walk::WalkOptions;
use crate::wanted::Options;

/// A large binary file is known by this much of its start.
pub const START: usize = 8192;
/// A file up to this size is read even if it cannot fit the budget, so that its marker gives the
/// better reason if it is binary or secret.
const ALWAYS_READ: u64 = 16 << 20;

/// What is known of a source before it is read.
#[derive(Clone)]
pub struct Label {
    pub name: Vec<u8>,
    pub origin: Origin,
    /// The file itself, if the origin is a symbolic link to it.
    pub link_target: Option<PathBuf>,
    /// The only lines that are asked for, counted from 1.
    pub lines: Vec<RangeInclusive<usize>>,
    /// The only definitions that are asked for.
    pub symbols: Vec<String>,
    pub is_changed: bool,
    /// It is all that a command printed, and its last line says how that ended.
    pub is_log: bool,
}

impl Label {
    pub fn new(name: impl Into<Vec<u8>>, origin: Origin) -> Self {
        let (name, lines, symbols) = (name.into(), Vec::new(), Vec::new());
        Self { name, origin, link_target: None, lines, symbols, is_changed: false, is_log: false }
    }

    pub(crate) fn place(&self) -> OsString {
        OsStr::from_bytes(&self.name).into()
    }
}

#[derive(Clone)]
pub enum Content {
    Text(Bytes),
    /// With its size, if that is known.
    Binary(Option<u64>),
    /// Its size alone says that it cannot fit the budget.
    TooLarge(u64),
    /// It could not be read, or is not to be, for this reason.
    Skipped(String),
    /// It is of this kind, which programs write for programs, and has this size.
    OnlyNamed(&'static str, u64),
    /// What [`Reader::unpack`] has made of a document or a compressed file.
    Converted(Bytes),
    /// What it has found in a named archive.
    Members(Vec<Member>),
}

/// A file of an archive, with its bytes or the reason why it has none.
pub type Member = (PathBuf, Result<Bytes, String>);

pub const IGNORE_FILES: [&str; 3] = [OWN_FILE, ".ignore", ".gitignore"];

/// Whether a member is to be unpacked, going by its path alone.
fn is_worth_unpacking(path: &Path, options: &WalkOptions) -> bool {
    let is_out = |part: &OsStr| {
        part == ".git"
            || part == "__MACOSX"
            || !options.hidden && part.as_bytes().starts_with(b".")
            || !options.no_ignore && INSTALLED.split(' ').any(|name| part == name)
    };
    let is_rules = IGNORE_FILES.iter().any(|name| path.ends_with(name));
    !path.parent().filter(|_| is_rules).unwrap_or(path).iter().any(is_out)
}

/// Makes the caller's items, on the thread that read the bytes, while they are in the cache.
pub trait Reader: Sync {
    type Item: Send;

    fn item(&self, label: Label, content: Content) -> Self::Item;

    /// The bytes that `item` still holds.
    fn size(item: &Self::Item) -> usize;

    /// Whether a source that starts so is surely of no use as text.
    fn is_binary(&self, label: &Label, start: &[u8]) -> bool;

    /// Whether a source that starts so is for [`Self::unpack`].
    fn unpacks(&self, label: &Label, start: &[u8]) -> bool;

    /// Reads a document, a compressed file or an archive, of which only the `wanted` members are
    /// held. `path` is where it lies, if it is a file.
    fn unpack(
        &self,
        label: &Label,
        bytes: base::Reader,
        path: Option<&Path>,
        wanted: &mut dyn FnMut(&Path) -> bool,
    ) -> Result<Content>;

    /// The item for a file whose name settles it, so that it need not be read.
    fn by_name(&self, _label: &Label) -> Option<Self::Item> {
        None
    }

    /// Whether a file cannot fit the budget, going by its start and its size.
    fn rules_out(&self, _label: &Label, _start: &[u8], _size: u64) -> bool {
        false
    }

    /// Whether the user asks for this lock file or minified file in some other way than a pattern.
    fn asks_for(&self, _label: &Label) -> bool {
        false
    }
}

/// Reads sources, on any thread, and holds them all to one limit.
pub struct Loader<'a, R> {
    pub options: &'a Options,
    pub reader: &'a R,
    pub watcher: &'a Watcher,
    pub notices: Mutex<Vec<Notice>>,
    /// Each text is dropped before the next is read.
    pub is_passing: bool,
    held: AtomicU64,
    /// Those that no thread is using.
    idle_blocks: Mutex<Vec<Blocks>>,
}

impl<'a, R: Reader> Loader<'a, R> {
    pub fn new(options: &'a Options, reader: &'a R, watcher: &'a Watcher) -> Self {
        let (notices, held, idle_blocks) = Default::default();
        Self { options, reader, watcher, notices, is_passing: false, held, idle_blocks }
    }

    pub fn tell(&self, notice: Notice) {
        locked(&self.notices).push(notice);
    }

    /// The marker for a source that cannot be read, if the work is to go on.
    pub fn excused(&self, error: Error) -> Result<Content> {
        match self.options.keep_going {
            true => Ok(Content::Skipped(self.watcher.worded(error).cause())),
            false => Err(error),
        }
    }

    pub fn is_output(&self, source: &Source) -> bool {
        source.identity().is_some_and(|identity| self.options.outputs.contains(&identity))
    }

    /// If `is_needed_whole`, its size is no reason to leave it unread.
    pub fn content(
        &self,
        mut source: Source,
        label: &Label,
        is_needed_whole: bool,
    ) -> Result<Content> {
        self.check_held()?;
        let (size, limit) = (source.size_hint(), self.options.limit);
        let (start, is_all) = match size {
            Some(size) if size <= BLOCK as u64 => self.small_file(&mut source, label, size)?,
            _ => (source.take(START)?.into(), false),
        };
        if self.reader.unpacks(label, &start) {
            let (name, path) = (source.name().to_owned(), source.lasting_path());
            let all = base::Reader::new(&name, Read::chain(&start[..], source.reader()), size);
            return self.unpacked(label, all, path.as_deref());
        }
        let large = size.filter(|&size| size > ALWAYS_READ.min(limit.0) && !is_needed_whole);
        Ok(match large {
            _ if is_all => self.held(Content::Text(start)),
            _ if self.reader.is_binary(label, &start) && !has_stray_nuls(label, &start) => {
                Content::Binary(size)
            }
            Some(size) if self.reader.rules_out(label, &start, size) => Content::TooLarge(size),
            _ => self.of_bytes(label, source.reader().whole_after(&start, limit)?.into()),
        })
    }

    pub fn of_member(&self, label: &Label, bytes: Bytes) -> Result<Content> {
        match self.reader.unpacks(label, &bytes) {
            true => self.unpacked(label, base::Reader::of_bytes(&label.place(), &bytes), None),
            false => Ok(self.of_bytes(label, bytes)),
        }
    }

    fn unpacked(&self, label: &Label, bytes: base::Reader, path: Option<&Path>) -> Result<Content> {
        let mut wanted = |member: &Path| is_worth_unpacking(member, &self.options.walk);
        let content = self.reader.unpack(label, bytes, path, &mut wanted)?;
        let Content::Converted(text) = content else { return Ok(content) };
        Ok(match self.of_bytes(label, text) {
            Content::Text(text) => Content::Converted(text),
            binary => binary,
        })
    }

    /// Its start, and whether that is all of it and is text.
    fn small_file(&self, source: &mut Source, label: &Label, size: u64) -> Result<(Bytes, bool)> {
        self.options.limit.check(source.name(), size)?;
        // The heap gives back the memory of the file before, which is still in the cache.
        let mut blocks = match self.is_passing {
            true => Blocks { free: BytesMut::zeroed(size as usize + 1), has_started: true },
            false => locked(&self.idle_blocks).pop().unwrap_or_default(),
        };
        // If one more byte is asked for and not given, that was the end.
        let room = blocks.room(size as usize + 1);
        let count = source.read(room)?;
        let read = match count as u64 == size && !self.reader.is_binary(label, &room[..count]) {
            true => (blocks.free.split_to(count).freeze(), true),
            false => (Bytes::copy_from_slice(&room[..count]), false),
        };
        if !self.is_passing {
            locked(&self.idle_blocks).push(blocks);
        }
        Ok(read)
    }

    pub fn of_bytes(&self, label: &Label, bytes: Bytes) -> Content {
        self.held(match self.reader.is_binary(label, &bytes) {
            false => Content::Text(bytes),
            true if has_stray_nuls(label, &bytes) => self.without_nuls(label, bytes),
            true => Content::Binary(Some(bytes.len() as u64)),
        })
    }

    fn without_nuls(&self, label: &Label, bytes: Bytes) -> Content {
        self.tell(Notice::Nuls(label.place(), bytes.find_iter(b"\0").count()));
        Content::Text(bytes.replace(b"\0", "␀").into())
    }

    /// The stdout of a command that must succeed or, for a log, all that it prints and how it ends.
    pub fn output_of(&self, script: &OsStr, label: &Label) -> Result<Content> {
        let (name, mut output) = (label.place(), Vec::new());
        let stderr = if label.is_log { Stderr::Joined } else { Stderr::Ours };
        let mut keep = |block: &[u8]| {
            self.watcher.tell(Event::Progress(block.len()));
            output.extend_from_slice(block);
            self.options.limit.check(&name, output.len() as u64)
        };
        let status = command::run(&name, command::shell(script), stderr, &mut keep)?.status;
        if label.is_log {
            output.extend(output.last().filter(|&&last| last != b'\n').map(|_| b'\n'));
            output.extend(match status.signal() {
                Some(signal) => format!("[killed by signal {signal}]\n").into_bytes(),
                None => format!("[exit status {}]\n", status.code().unwrap_or(0)).into_bytes(),
            });
        } else if !status.success() {
            return Err(Error::at(name, format_args!("the command failed ({status})")));
        }
        // What a command prints is text if it can be, however many NULs it has.
        let is_text = label.is_log || output.is_utf8() && !output.contains_str(b"\0\0");
        Ok(match is_text && output.contains(&0) && self.reader.is_binary(label, &output) {
            true => self.held(self.without_nuls(label, output.into())),
            false => self.of_bytes(label, output.into()),
        })
    }

    fn held(&self, content: Content) -> Content {
        if let (Content::Text(text), false) = (&content, self.is_passing) {
            self.held.fetch_add(text.len() as u64, Ordering::Relaxed);
        }
        content
    }

    /// Its block keeps a small file all the same.
    pub fn release(&self, size: usize) {
        if size > BLOCK && !self.is_passing {
            self.held.fetch_sub(size as u64, Ordering::Relaxed);
        }
    }

    pub fn item(&self, label: Label, content: Content) -> R::Item {
        let size = if let Content::Text(text) | Content::Converted(text) = &content {
            text.len()
        } else {
            0
        };
        let item = self.reader.item(label, content);
        if R::size(&item) == 0 {
            self.release(size);
        }
        item
    }

    pub fn check_held(&self) -> Result<()> {
        self.options.limit.check("the pack", self.held.load(Ordering::Relaxed))
    }
}

/// Whether a named source is lines of text but for a few NULs, as a log may be.
fn has_stray_nuls(label: &Label, bytes: &[u8]) -> bool {
    let faults = || bytes.utf8_chunks().filter(|chunk| !chunk.invalid().is_empty()).count();
    let nuls = || bytes.find_iter(b"\0").count();
    !matches!(label.origin, Origin::Found(_))
        && !bytes.starts_with(b"%PDF")
        && bytes.contains(&0)
        && bytes.contains(&b'\n')
        && (nuls() + faults()) * 100 <= bytes.len()
}

/// The kind of file that is only named, unless it is asked for.
pub fn machine_text(path: &Path, text: &[u8]) -> Option<&'static str> {
    let name = path.file_name()?.to_str()?;
    match Role::of_machine_text(name, text)? {
        // One short line is no list of packages, and is hardly longer than a marker.
        Role::Lock if text.len() < 200 && text.lines().count() < 2 && !text.starts_with(b"{") => {
            None
        }
        Role::Lock => Some("a lock file"),
        Role::Minified if name.ends_with(".map") => Some("a source map"),
        Role::Minified => Some("minified"),
        _ => None,
    }
}

/// Whether the file at `path` is a pack. A user's own text may look like one in the simpler formats,
/// so there a section must have the name of a file.
pub fn is_saved_pack(path: &Path, text: &[u8]) -> bool {
    let is_sure = |section: &format::Section| {
        let name = Path::new(OsStr::from_bytes(&section.name));
        matches!(section.format, Format::Sections | Format::Xml)
            || path.ancestors().skip(1).chain([Path::new(".")]).any(|it| it.join(name).is_file())
    };
    let is_whole = |section: &format::Section| section.flaw != Some(format::Flaw::CutOff);
    format::may_start_pack(text)
        && (format::sections(text).collect::<Result<Vec<_>, _>>())
            .is_ok_and(|all| all.iter().all(is_whole) && all.iter().take(20).any(is_sure))
}

/// Whether writing over this file would lose what `ctx-pack` has not written itself.
pub fn is_worth_keeping(source: &mut Source, limit: MaxBytes) -> Result<bool> {
    let text = source.reader().whole(limit)?;
    let is_ours = text.starts_with(crate::depfile::PRELUDE.as_bytes())
        || is_saved_pack(source.name().as_ref(), &text);
    Ok(!text.is_empty() && !is_ours)
}

/// Memory for many small files: slices of large blocks, each freed with its last slice.
///
/// From the heap, each 4 KiB of them would cost a page fault, which takes longer than reading them.
#[derive(Default)]
struct Blocks {
    free: BytesMut,
    /// A little is kept without huge pages.
    has_started: bool,
}

impl Blocks {
    /// Above the size from which malloc always maps fresh pages. Untouched ones cost nothing.
    const LARGE: usize = 34 << 20;

    /// The next `size` bytes. They stay free unless they are split off.
    fn room(&mut self, size: usize) -> &mut [u8] {
        if self.free.len() < size && !std::mem::replace(&mut self.has_started, true) {
            self.free = BytesMut::zeroed(size.max(BLOCK));
        } else if self.free.len() < size {
            self.free = BytesMut::zeroed(size + Self::LARGE);
            let start = self.free.as_ptr().addr();
            self.free.advance(start.next_multiple_of(HUGE_PAGE as usize) - start);
        }
        &mut self.free[..size]
    }
}
