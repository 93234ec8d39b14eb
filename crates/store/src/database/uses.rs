//! When each entry was last used.
//!
//! This lies beside the database, so that reading takes no write lock and waits for no sync. It
//! only orders what a collection drops to reach a size, so it may be lost, and no failure here is reported.

use std::cell::OnceCell;
use std::fs::File;
use std::os::unix::fs::{FileExt, OpenOptionsExt};
use std::path::PathBuf;
use std::time::{SystemTime, UNIX_EPOCH};

use base::system::platform;

/// Eight bytes for each manifest id: microseconds since 1970, little-endian.
pub struct Uses {
    path: Option<PathBuf>,
    file: OnceCell<Option<File>>,
}

impl Uses {
    pub fn at(path: PathBuf) -> Self {
        Self { path: Some(path), file: OnceCell::new() }
    }

    pub fn in_memory() -> Self {
        Self { path: None, file: OnceCell::new() }
    }

    fn slot(&self, manifest: i64) -> Option<(&File, u64)> {
        let open = || match &self.path {
            Some(path) => File::options()
                .read(true)
                .write(true)
                .create(true)
                .truncate(false)
                .mode(0o600)
                .open(path),
            None => platform::anonymous_file(),
        };
        let file = self.file.get_or_init(|| open().ok()).as_ref()?;
        Some((file, u64::from(u32::try_from(manifest).ok()?) * 8))
    }

    pub fn note(&self, manifest: i64) {
        let now =
            SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_micros() as u64;
        let _ =
            self.slot(manifest).map(|(file, offset)| file.write_all_at(&now.to_le_bytes(), offset));
    }

    /// 0 if no use is known.
    pub fn last(&self, manifest: i64) -> u64 {
        let mut noted = [0; 8];
        let _ = self.slot(manifest).map(|(file, offset)| file.read_exact_at(&mut noted, offset));
        u64::from_le_bytes(noted)
    }
}
