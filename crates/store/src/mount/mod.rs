//! A read-only view of a store, through FUSE.

mod view;

use std::path::{Path, PathBuf};

use base::system::platform;
use base::{At, Error, MaxBytes, Result, Watcher};
use fuser::{MountOption, Session};

use crate::service::Service;
use crate::store::Store;
use view::View;

/// A store and a directory that have been checked, and are ready to be mounted.
pub struct Mount {
    view: View,
    dir: PathBuf,
}

impl Mount {
    pub fn new(
        mut store: Box<dyn Store>,
        dir: &Path,
        limit: MaxBytes,
        watcher: &Watcher,
    ) -> Result<Self> {
        // The store itself must not end up hidden below the view of it.
        if dir.read_dir().at(dir)?.next().is_some() {
            return Err(Error::at(dir, "the directory is not empty"));
        }
        store.check()?;
        Ok(Self { view: View::new(store, limit, watcher.clone()), dir: dir.into() })
    }

    /// The view stays until it is stopped, or the directory is unmounted.
    pub fn start(self) -> Result<Service> {
        let Self { view, dir } = self;
        let real = dir.canonicalize().at(&dir)?;
        let mut config = fuser::Config::default();
        // Without `DefaultPermissions` the kernel ignores the modes, and every file passes `test -x`.
        config.mount_options = vec![
            MountOption::RO,
            MountOption::DefaultPermissions,
            MountOption::FSName("ctx-store".into()),
        ];
        let mut session = Session::new(view, &real, &config).map_err(|error| {
            Error::at(&dir, format_args!("cannot mount: {}", error.to_string().trim()))
                .advise("this needs FUSE: /dev/fuse, and fusermount3 from the package fuse3")
        })?;
        let mut unmounter = session.unmount_callable();
        let (stopped, outcome) = std::sync::mpsc::channel::<Result<()>>();
        let (ended, place) = (stopped.clone(), dir.clone());
        std::thread::Builder::new().spawn(move || ended.send(session.run().at(place))).at(&dir)?;
        // A file that is still open must not keep the view up, or the caller waiting.
        let stop = move || {
            _ = stopped.send(platform::detach_mount(&real).or_else(|_| unmounter.unmount()).at(dir))
        };
        Ok(Service::new(stop, outcome))
    }
}
