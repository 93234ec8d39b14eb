//! The output of a shell command, as a source.

use std::ffi::OsStr;
use std::os::fd::OwnedFd;
use std::os::unix::process::ExitStatusExt;
use std::process::{Command, Stdio};

use base::{At, Error, Result, Source};

use super::content::{Content, Loader};

fn shell(command: &OsStr) -> Command {
    let mut shell = Command::new("/bin/sh");
    shell.args(["-c".as_ref(), "--".as_ref(), command]).stdin(Stdio::null());
    shell
}

impl Loader<'_> {
    /// Its stdout. It must succeed.
    pub(super) fn output_of(&self, name: &OsStr, command: &OsStr) -> Result<Content> {
        let (stdout, mut child) = Source::from_command(name, &mut shell(command), self.watcher)?;
        let content = self.content(stdout, None);
        if !matches!(content, Ok(Content::Text(_))) {
            let _ = child.kill(); // its output was not read to the end
            return child.wait().at(name).and(content);
        }
        match child.wait().at(name)? {
            status if status.success() => content,
            status => Err(Error::at(name, format_args!("the command failed ({status})"))),
        }
    }

    /// Its stdout and stderr in the order in which they were written, and a line on how it ended.
    pub(super) fn log_of(&self, name: &OsStr, command: &OsStr) -> Result<Content> {
        let (reader, writer) = std::io::pipe().at(name)?;
        let child = shell(command).stderr(writer.try_clone().at(name)?).stdout(writer).spawn();
        let mut child = child.at(name)?;
        let log = Source::unnamed(name, OwnedFd::from(reader).into())
            .and_then(|log| log.watched(self.watcher).reader().whole(self.options.limit));
        if log.is_err() {
            let _ = child.kill();
        }
        let (status, mut log) = (child.wait().at(name)?, log?);
        if log.last().is_some_and(|&last| last != b'\n') {
            log.push(b'\n');
        }
        let ending = match status.signal() {
            Some(signal) => format!("[killed by signal {signal}]\n"),
            None => format!("[exit status {}]\n", status.code().unwrap_or_default()),
        };
        log.extend(ending.bytes());
        Ok(self.content_of(log.into()))
    }
}
