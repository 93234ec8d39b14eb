//! Documents, databases and compressed files as text, and archives as their members. Each is told
//! by its content, and read by a crate made for it.
//!
//! This crate is internal. Only what the `ctxpipe` crate exports is promised.

mod archive;
mod database;
mod faults;
mod office;
mod pdf;
mod signature;
mod workbook;
pub mod worker;

use std::ffi::OsStr;
use std::io::{BufReader, Cursor, Read};
use std::path::{Path, PathBuf};

pub use archive::{Archive, Member};
use base::{At, Error, Reader, Result};
use faults::Decompressed;
pub use faults::{LARGEST, whole};
pub use signature::{Format, describe, no_text};

/// A format is told by this much of its start.
const START: usize = 8192;

pub enum Opened<'a> {
    /// The source itself, or what was compressed in it. It may still be binary.
    Plain {
        reader: Reader<'a>,
        was_compressed: bool,
        start: Vec<u8>,
    },
    /// Markdown, or the tables of a workbook or a database.
    Converted(String),
    Archive(Archive<'a>),
    /// An archive or a database that was not asked for.
    OnlyNamed(&'static str),
}

/// Reads as much of `reader` as it takes to tell what it is, and converts a document.
///
/// Archives and databases are opened only if `is_named`. With its `path`, a database is read in
/// place, and so may have any size.
pub fn open<'a>(
    mut reader: Reader<'a>,
    mut path: Option<&Path>,
    is_named: bool,
) -> Result<Opened<'a>> {
    let name = reader.name().to_owned();
    // A file can be made that is its own compressed form.
    for depth in 0..4 {
        let (mut start, size) = (Vec::new(), reader.size_hint());
        reader.by_ref().take(START as u64).read_to_end(&mut start).at(&name)?;
        let mut all = Cursor::new(start.clone()).chain(reader);
        let Some(format) = Format::of(&start) else {
            let reader = Reader::new(&name, all, size);
            return Ok(Opened::Plain { reader, was_compressed: depth > 0, start });
        };
        let converted = |bytes: &[u8], path| {
            worker::convert(bytes, path).map(Opened::Converted).map_err(|why| Error::at(&name, why))
        };
        let inside: Box<dyn Read> = match format {
            Format::Gzip => Box::new(flate2::read::MultiGzDecoder::new(all)),
            Format::Zstd => Box::new(zstd::Decoder::new(all).at(&name)?),
            Format::Bzip2 => Box::new(bzip2::read::MultiBzDecoder::new(all)),
            Format::Xz => {
                let kibibytes = (LARGEST >> 10) as u32;
                Box::new(lzma_rust2::XzReader::new_mem_limit(BufReader::new(all), true, kibibytes))
            }
            Format::Zip if is_named || archive::may_be_document(&start) => {
                let bytes = whole(&name, &mut all, LARGEST)?;
                return match archive::is_document(&bytes).map_err(|why| Error::at(&name, why))? {
                    true => converted(&bytes, None),
                    false if is_named => Ok(Opened::Archive(Archive::Zip(name, bytes))),
                    false => Ok(Opened::OnlyNamed(format.noun())),
                };
            }
            Format::Zip | Format::Tar | Format::Sqlite if !is_named => {
                return Ok(Opened::OnlyNamed(format.noun()));
            }
            Format::Tar => return Ok(Opened::Archive(Archive::Tar(Reader::new(&name, all, None)))),
            Format::Sqlite if path.is_some() => return converted(&[], path),
            _ => return converted(&whole(&name, &mut all, LARGEST)?, None),
        };
        (reader, path) = (Reader::new(&name, Decompressed(inside, name.clone()), None), None);
    }
    Err(Error::at(name, "it is compressed more than three times over"))
}

pub struct Text<'a> {
    pub reader: Reader<'a>,
    /// The name by which its language is to be told. A converted text is known by its content.
    pub name: Option<PathBuf>,
}

/// For a tool that takes one text: as [`open`], but an archive or a known binary format is an error.
pub fn text<'a>(reader: Reader<'a>, path: Option<&Path>, name: Option<&Path>) -> Result<Text<'a>> {
    let place = reader.name().to_owned();
    match open(reader, path, true)? {
        Opened::Plain { reader, was_compressed, start } => match describe(&start) {
            Some(kind) => Err(no_text(&place, &kind)),
            None => Ok(Text {
                reader,
                name: name.map(|it| if was_compressed { inner_name(it) } else { it.into() }),
            }),
        },
        Opened::Converted(text) => {
            let name = (!text.starts_with("[sheet 1: ")).then(|| "converted.md".into());
            Ok(Text { reader: Reader::new(&place, Cursor::new(text), None), name })
        }
        _ => Err(Error::at(place, "it is an archive").advise("ctx-pack reads it as a directory")),
    }
}

/// `app.log`, for `app.log.gz`.
pub fn inner_name(name: &Path) -> PathBuf {
    let is_packed = |ending: &OsStr| {
        ["gz", "zst", "xz", "bz2"].iter().any(|it| ending.eq_ignore_ascii_case(it))
    };
    if name.extension().is_some_and(is_packed) { name.with_extension("") } else { name.into() }
}
