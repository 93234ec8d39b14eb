//! One file of a directory or a list: whether it is read, and whether it is only named.

use std::path::Path;

use base::{Result, Source};
use document::Origin;

use crate::content::{self, Content, Label, Loader, Reader};
use crate::notice::Notice;
use crate::walk::{Entry, Walker};

/// Nothing, for an output file or a saved pack.
pub fn read_file<R: Reader>(
    loader: &Loader<R>,
    walker: &Walker,
    mut label: Label,
    entry: Entry,
    root: Option<&Path>,
) -> Result<Option<R::Item>> {
    let Origin::Found(path) = &label.origin else { return Ok(None) };
    match entry {
        Entry::Other(reason) => {
            return Ok(Some(loader.item(label, Content::Skipped(reason.into()))));
        }
        Entry::LinkToFile => label.link_target = path.canonicalize().ok(),
        Entry::File | Entry::Dir => {}
    }
    if let Some(item) = loader.reader.by_name(&label) {
        return Ok(Some(item));
    }
    let source = Source::open(path, loader.watcher)?;
    if loader.is_output(&source) {
        return Ok(None);
    }
    let content = loader.content(source, &label, false)?;
    Ok(found_item(loader, walker, label, content, root))
}

pub fn found_item<R: Reader>(
    loader: &Loader<R>,
    walker: &Walker,
    label: Label,
    mut content: Content,
    root: Option<&Path>,
) -> Option<R::Item> {
    if let (Some(root), Some(path), Content::Text(text)) = (root, label.origin.path(), &content) {
        let is_asked_for = || {
            walker.options.no_ignore
                || walker.include.singles_out(root, path)
                || loader.reader.asks_for(&label)
        };
        if content::is_saved_pack(path, text) && !walker.options.no_ignore {
            loader.release(text.len());
            loader.tell(Notice::SavedPack(label.place()));
            return None;
        } else if let Some(kind) = content::machine_text(path, text).filter(|_| !is_asked_for()) {
            loader.release(text.len());
            content = Content::OnlyNamed(kind, text.len() as u64);
        }
    }
    Some(loader.item(label, content))
}
