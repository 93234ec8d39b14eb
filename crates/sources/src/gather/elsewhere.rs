//! Directories that are not on disk: the members of an archive, and the repository at a git URL.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use base::{At, Error, Result, parallel};
use bstr::ByteSlice;
use document::Origin;

use super::file::found_item;
use super::gatherer::{Gathered, Gatherer, shown};
use super::scratch::Scratch;
use crate::content::{Content, IGNORE_FILES, Label, Member, Reader};
use crate::git::Checkout;
use crate::glob::Rule;
use crate::walk::threads;
use crate::wanted::{split_revision, without_login};

impl<R: Reader> Gatherer<'_, R> {
    pub(super) fn read_members(&mut self, archive: &Label, mut members: Vec<Member>) -> Result<()> {
        let (loader, walker) = (&self.loader, &self.walker);
        // The nearest come first, and among those our own.
        let mut rules: Vec<(PathBuf, usize, Vec<Rule>)> = Vec::new();
        for (path, text) in members.iter().filter(|_| !walker.options.no_ignore) {
            if let Some(rank) = IGNORE_FILES.iter().position(|name| path.ends_with(name))
                && let (Some(dir), Ok(text)) = (path.parent(), text)
            {
                let lines = document::without_bom(text).lines();
                let own = lines.filter_map(|line| Rule::parse(line, rank < 2).ok()?).collect();
                rules.push((dir.into(), rank, own));
            }
        }
        rules.sort_by_key(|(dir, rank, _)| (*rank, std::cmp::Reverse(dir.iter().count())));
        let is_ignored = |part: &Path, is_dir: bool| {
            let mut verdicts = rules.iter().filter_map(|(dir, _, rules)| {
                let below = part.strip_prefix(dir).ok().filter(|_| part != dir)?;
                Rule::verdict(rules, below.as_os_str().as_bytes(), is_dir)
            });
            verdicts.next() == Some(true)
        };
        let root = Path::new(OsStr::from_bytes(&archive.name));
        members.retain(|(path, _)| {
            let is_hidden = path.file_name().is_some_and(|it| it.as_bytes().starts_with(b"."));
            (walker.options.hidden || !is_hidden)
                && !path.ancestors().any(|part| is_ignored(part, part != path))
                && path
                    .ancestors()
                    .take_while(|part| part.file_name().is_some())
                    .all(|part| walker.takes(root, &root.join(part), part != path))
        });
        let items = parallel::map(&members, &mut threads(), |(path, bytes), ()| {
            let path = root.join(path);
            let label = Label::new(shown(&path), Origin::Found(path));
            if let Some(item) = loader.reader.by_name(&label) {
                return Ok(Some(item));
            }
            let content = match bytes {
                Ok(bytes) => loader.of_member(&label, bytes.clone())?,
                Err(reason) => Content::Skipped(reason.clone()),
            };
            Ok(found_item(loader, walker, label, content, Some(root)))
        });
        let items: Vec<Option<R::Item>> = items.into_iter().collect::<Result<_>>()?;
        self.gathered.extend(items.into_iter().flatten().map(Gathered::One));
        Ok(())
    }

    /// `URL` or `URL#REV`. Its files are named below `name`, or else below the repository's name.
    pub(super) fn read_url(&mut self, operand: &OsStr, name: Option<&OsStr>) -> Result<()> {
        let ((url, revision), place) = (split_revision(operand), without_login(operand));
        let own_name =
            url.split(|byte| b"/:".contains(byte)).rfind(|it| !matches!(*it, b"" | b".git"));
        let own_name = own_name.unwrap_or_default();
        let own_name = OsStr::from_bytes(own_name.strip_suffix(b".git").unwrap_or(own_name));

        let scratch = Scratch::new()?;
        let variables = vec![("GIT_LFS_SKIP_SMUDGE", OsString::from("1"))];
        let top = scratch.path().canonicalize().at(scratch.path())?;
        let clone = Checkout { top, variables };
        // A link in a stranger's repository must not lead to the user's files.
        let fetched = clone
            .run("init -q --template=", &[])
            .and_then(|_| {
                clone
                    .run("fetch -q --depth=1 --no-tags --", &[url, revision].map(OsStr::from_bytes))
            })
            .and_then(|_| {
                clone.run(
                    "-c core.symlinks=false -c core.hooksPath=/dev/null checkout -q FETCH_HEAD",
                    &[],
                )
            })
            .map_err(|error| Error::at(place, error.cause()));
        let (inputs, roots) = (std::mem::take(&mut self.inputs), self.roots.clone());
        let read = fetched.and_then(|_| self.read_dir(&clone.top, name.or(Some(own_name)), false));
        (self.inputs, self.roots) = (inputs, roots);
        self.inputs.is_volatile = true;
        // Its files may have to be read again.
        self.clones.extend(self.shelved.is_some().then_some(scratch));
        read
    }
}
