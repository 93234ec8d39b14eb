//! The members of a zip or a tar, in memory. Nothing is written to disk.

use std::ffi::{OsStr, OsString};
use std::io::{self, Cursor, Read};
use std::os::unix::ffi::OsStrExt;
use std::path::{Component, Path, PathBuf};

use base::{Error, Reader, Result};
use zip::ZipArchive;

use crate::faults::{Decompressed, ENCRYPTED, LARGEST, damaged, too_large, whole};

const MOST_MEMBERS: usize = 200_000;

pub enum Archive<'a> {
    Zip(OsString, Vec<u8>),
    Tar(Reader<'a>),
}

pub struct Member {
    /// Relative, and without `..`.
    pub path: PathBuf,
    /// Its bytes, or why it has none.
    pub content: Result<Vec<u8>, String>,
}

impl Archive<'_> {
    /// The files whose paths are `wanted`, in the order of those. Of two with one path, the later
    /// counts, as when they are unpacked.
    pub fn members(self, wanted: &mut dyn FnMut(&Path) -> bool) -> Result<Vec<Member>> {
        let name = match &self {
            Self::Zip(name, _) => name.clone(),
            Self::Tar(reader) => reader.name().to_owned(),
        };
        let (mut members, mut room) = (Vec::new(), LARGEST);
        let mut add = |path: &[u8], size: u64, content: Result<&mut dyn Read, String>| {
            let parts = Path::new(OsStr::from_bytes(path)).components();
            let path: PathBuf = parts.filter(|it| matches!(it, Component::Normal(_))).collect();
            if members.len() == MOST_MEMBERS {
                return Err(Error::at(&name, format_args!("it has over {MOST_MEMBERS} files")));
            } else if path.file_name().is_some() && wanted(&path) {
                let content = content.and_then(|reader| {
                    // The size that a zip states may be false.
                    room = room.checked_sub(size).ok_or_else(|| too_large(LARGEST))?;
                    let mut reader = Decompressed(Box::new(reader.take(size + 1)), name.clone());
                    let bytes =
                        whole(&name, &mut reader, LARGEST).map_err(|error| error.cause())?;
                    if bytes.len() as u64 == size {
                        Ok(bytes)
                    } else {
                        Err(damaged("its size is wrong"))
                    }
                });
                members.push(Member { path, content });
            }
            Ok(())
        };
        let fault = |error: io::Error| match error.downcast::<Error>() {
            Ok(ours) => ours,
            Err(error) => Error::at(&name, damaged(error)),
        };
        match self {
            Self::Zip(_, bytes) => {
                let mut zip = ZipArchive::new(Cursor::new(bytes)).map_err(|it| fault(it.into()))?;
                for index in 0..zip.len() {
                    let file = zip.by_index_raw(index).map_err(|it| fault(it.into()))?;
                    let (path, size) = (file.name().replace('\\', "/"), file.size());
                    let refusal = match () {
                        _ if file.is_dir() => continue,
                        _ if file.is_symlink() => Some("a symbolic link"),
                        _ => file.encrypted().then_some(ENCRYPTED),
                    };
                    drop(file);
                    match (refusal, zip.by_index(index)) {
                        (Some(reason), _) => add(path.as_bytes(), 0, Err(reason.into()))?,
                        (None, Ok(mut file)) => add(path.as_bytes(), size, Ok(&mut file))?,
                        (None, Err(error)) => add(path.as_bytes(), 0, Err(error.to_string()))?,
                    }
                }
            }
            Self::Tar(reader) => {
                // A long name is read whole, and a member that is passed over is still unpacked.
                let mut tar = tar::Archive::new(reader.take(4 * LARGEST));
                let mut read = || {
                    for entry in tar.entries().map_err(fault)? {
                        let mut entry = entry.map_err(fault)?;
                        let (path, kind) =
                            (entry.path_bytes().to_vec(), entry.header().entry_type());
                        if kind.is_file() || kind.is_gnu_sparse() {
                            add(&path, entry.size(), Ok(&mut entry))?;
                        } else if kind.is_symlink() || kind.is_hard_link() {
                            add(&path, 0, Err("a link".into()))?;
                        }
                    }
                    Ok::<_, Error>(())
                };
                let (result, mut rest) = (read(), tar.into_inner());
                // The checksum of a compressed tar is at its very end.
                let result =
                    result.and_then(|()| io::copy(&mut rest, &mut io::sink()).map_err(fault));
                if rest.limit() == 0 {
                    return Err(Error::at(&name, "it expands past the limit of 1 GiB"));
                }
                result?;
            }
        }
        members.reverse();
        members.sort_by(|a, b| a.path.cmp(&b.path));
        members.dedup_by(|a, b| a.path == b.path);
        Ok(members)
    }
}

/// By the name of its first member, so that a large archive need not be read to be passed over.
pub fn may_be_document(start: &[u8]) -> bool {
    const FIRST: &str =
        "[Content_Types] _rels/ docProps/ customXml/ word/ xl/ ppt/ mimetype META-INF/container";
    FIRST.split(' ').any(|name| start.get(30..).is_some_and(|it| it.starts_with(name.as_bytes())))
}

pub fn is_document(bytes: &[u8]) -> Result<bool, String> {
    let zip = ZipArchive::new(Cursor::new(bytes)).map_err(damaged)?;
    let has = |start: &str| zip.file_names().any(|name| name.starts_with(start));
    Ok(has("[Content_Types].xml") && ["word/", "xl/", "ppt/"].into_iter().any(has)
        || has("mimetype") && ["content.xml", "META-INF/container.xml"].into_iter().any(has))
}
