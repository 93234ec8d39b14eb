//! A directory for a clone. It is gone when it is dropped, or when we are killed.

use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Child, Command, Stdio};

use base::{At, Result};
use tempfile::TempDir;

pub struct Scratch {
    dir: TempDir,
    /// It removes the directory when its stdin closes.
    remover: Child,
}

impl Scratch {
    pub fn new() -> Result<Self> {
        let dir = TempDir::with_prefix("ctxpipe-clone-").at("the temporary directory")?;
        let remover = Command::new("sh")
            .args(["-c", r#"read -r line; rm -rf -- "$0" || { sleep 1; rm -rf -- "$0"; }"#])
            .arg(dir.path())
            .process_group(0)
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()
            .at("sh")?;
        Ok(Self { dir, remover })
    }

    pub fn path(&self) -> &Path {
        self.dir.path()
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        let _ = self.remover.wait();
    }
}
