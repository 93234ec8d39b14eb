//! The verified cache: copies whose paths never change their content.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io::ErrorKind;
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::os::unix::fs::{OpenOptionsExt, symlink};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use base::output::{Created, Draft, created};
use base::system::{dirs, fd};
use base::{At, Error, Held, Result, Source, Watcher};
use nix::libc;

use crate::Digest;
use crate::layout::{self, LAST, SOURCE_DIGITS, VERSION_DIGITS, lock_own};
use crate::line::{Parser, Style};

pub const DEFAULT_ROOT: &str = ".ctx/cache";
const SIDECAR: &str = ".sha256";

/// Where content came from. Versions of one origin are kept, and pruned, together.
#[derive(Debug)]
pub struct Origin {
    key: String,
    name: OsString,
}

impl Origin {
    /// `path` is absolute.
    pub fn file(path: &Path) -> Self {
        // Programs go by a file's extension, so a name too long for a sidecar loses its start.
        let name = path.file_name().unwrap_or_default().as_bytes();
        let earliest = name.len().saturating_sub(255 - SIDECAR.len());
        let start = (earliest..name.len()).find(|&at| at == 0 || name[at] & 0xc0 != 0x80);
        Self {
            key: Digest::of(path.as_os_str().as_bytes()).short(SOURCE_DIGITS),
            name: OsString::from_vec(name[start.unwrap_or(earliest)..].to_vec()),
        }
    }

    /// Anything that has no lasting path.
    pub fn stream() -> Self {
        Self { key: Digest::of(b"").short(SOURCE_DIGITS), name: "context".into() }
    }
}

#[derive(Debug)]
pub struct Cache {
    root: PathBuf,
    watcher: Watcher,
}

/// The files of one version.
struct Version {
    dir: PathBuf,
    copy: PathBuf,
    sidecar: PathBuf,
}

impl Version {
    fn new(dir: PathBuf, origin: &Origin) -> Self {
        let copy = dir.join(&origin.name);
        let mut sidecar = copy.clone();
        sidecar.as_mut_os_string().push(SIDECAR);
        Self { dir, copy, sidecar }
    }

    /// The digest that the sidecar and the copy agree on, if they do.
    fn verify(&self) -> Option<Digest> {
        let mut buffer = vec![0; 32 * 1024];
        let line = open_plain(&self.sidecar)?.take(1024).ok()?;
        let (listed, _) = Parser::default().parse(line.strip_suffix(b"\n")?)?;
        let found = Digest::of_source(&mut open_plain(&self.copy)?, &mut buffer).ok()?;
        let name = self.copy.file_name()?.as_bytes();
        (found == listed && line == Style::default().line(&found, name)).then_some(found)
    }

    fn note_handed_out(&self) -> Result<()> {
        File::open(&self.sidecar)
            .and_then(|file| file.set_modified(SystemTime::now()))
            .at(&self.sidecar)
    }
}

impl Cache {
    pub fn new(root: &Path, watcher: &Watcher) -> Self {
        Self { root: root.to_owned(), watcher: watcher.clone() }
    }

    /// The path that `keep` would give.
    pub fn path_of(&self, origin: &Origin, content: &Held) -> Result<PathBuf> {
        let dir = self.dir_of(origin)?.join(Digest::of_held(content)?.short(VERSION_DIGITS));
        Ok(Version::new(dir, origin).copy)
    }

    /// The absolute path of a verified copy of `content`.
    pub fn keep(&self, origin: &Origin, content: &Held) -> Result<PathBuf> {
        let digest = Digest::of_held(content)?;
        let (dir, label) = (self.dir_of(origin)?, digest.short(VERSION_DIGITS));
        let version = Version::new(dir.join(&label), origin);

        let lock = self.lock(&dir)?;
        if version.verify() == Some(digest) {
            version.note_handed_out()?;
        } else {
            self.ignore_in_git()?;
            install(&version, &digest, content, &self.watcher)?;
        }
        if fs::read_link(dir.join(LAST)).ok().is_none_or(|last| last != Path::new(&label)) {
            Created::unique(&dir, created::PREFIX, |link| symlink(&label, link))
                .and_then(|(link, ())| link.keep_as(&dir.join(LAST)))
                .at(&dir)?;
            layout::prune_source(&dir);
        }
        drop(lock);
        layout::prune_all(&self.root);
        Ok(version.copy)
    }

    /// The copy that was handed out last for `origin`, if it is still valid.
    pub fn last_copy(&self, origin: &Origin) -> Option<PathBuf> {
        let dir = self.dir_of(origin).ok()?;
        let _lock = lock_own(&dir).ok()?;
        let label = fs::read_link(dir.join(LAST)).ok()?;
        let version = Version::new(dir.join(&label), origin);
        version.verify().filter(|digest| label == Path::new(&digest.short(VERSION_DIGITS)))?;
        // Where this cannot be written, nothing can be pruned either.
        let _ = version.note_handed_out();
        Some(version.copy)
    }

    fn dir_of(&self, origin: &Origin) -> Result<PathBuf> {
        Ok(std::path::absolute(&self.root).at(&self.root)?.join(&origin.key))
    }

    fn lock(&self, dir: &Path) -> Result<File> {
        // Another run may prune the directory between our making it and locking it.
        let mut tries = 0;
        loop {
            match lock_own(dir) {
                Err(error) if error.kind() == ErrorKind::NotFound && tries < 5 => {
                    dirs::create_private(dir).at(&self.root)?;
                }
                result => return result.at(&self.root),
            }
            tries += 1;
        }
    }

    /// Unless the user has named a directory with other things in it, which git must go on seeing.
    fn ignore_in_git(&self) -> Result<()> {
        let path = self.root.join(".gitignore");
        if fs::metadata(&path).is_ok_and(|found| found.len() > 0)
            || !layout::is_all_ours(&self.root)
        {
            return Ok(());
        }
        write_private(&path, &b"*\n".to_vec().into(), &self.root)
    }
}

/// A regular file, and not a link or a FIFO that has taken its place.
fn open_plain(path: &Path) -> Option<Source> {
    let flags = libc::O_NOFOLLOW | libc::O_NONBLOCK;
    let file = File::options().read(true).custom_flags(flags).open(path).ok()?;
    Source::from_file(path, file).ok().filter(|source| source.size_hint().is_some())
}

/// The sidecar comes first, so a copy without a good one is damage and not an interrupted run.
fn install(version: &Version, digest: &Digest, content: &Held, watcher: &Watcher) -> Result<()> {
    if fs::symlink_metadata(&version.copy).is_ok() {
        watcher.warn(Error::at(&version.copy, "the copy or its sidecar is damaged; rebuilding it"));
    }
    for path in [&version.copy, &version.sidecar].into_iter().filter(|path| path.is_dir()) {
        fs::remove_dir_all(path).at(path)?;
    }
    dirs::create_private(&version.dir).at(&version.dir)?;
    let line =
        Style::default().line(digest, version.copy.file_name().unwrap_or_default().as_bytes());
    write_private(&version.sidecar, &line.into(), &version.dir)?;
    write_private(&version.copy, content, &version.dir)
}

/// There is no sync: a copy is verified each time that it is handed out.
fn write_private(path: &Path, content: &Held, dir: &Path) -> Result<()> {
    let (draft, file) = Draft::new_in(dir, 0o600).at(dir)?;
    content.for_each_block(|block| fd::write_all(&file, block).at(path))?;
    draft.keep_as(&file, path).at(path)
}
