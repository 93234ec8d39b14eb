//! Listing a remote's entries.

use base::Result;
use hash::Digest;
use hashbrown::HashMap;
use store::request::Entry;
use store::{Moment, Name, Tag};

use crate::remote::Remote;

impl Remote {
    /// As a store's `Request::List`.
    pub fn list(&self, names: &[Name], expand: bool, tag: Option<&Tag>) -> Result<Vec<Entry>> {
        self.persist(|| {
            let head = self.head_or_empty()?;
            let catalog = self.catalog(&head)?;
            let mut hashes = catalog.find(&self.name, &head.pins, names)?;
            if names.is_empty() {
                let live = catalog.live(&head.pins, Some(Moment::now()));
                hashes.extend(catalog.oldest_first().iter().map(|record| record.hash));
                hashes.retain(|hash| live.contains(hash));
            } else if expand {
                hashes = catalog.expand(&hashes);
            }
            let mut pins: HashMap<Digest, Vec<String>> = HashMap::new();
            for (pin, &hash) in &head.pins {
                pins.entry(hash).or_default().push(pin.as_str().into());
            }
            let mut entries = Vec::new();
            for hash in hashes {
                let record = self.target(&catalog, hash)?;
                if tag.is_none_or(|tag| record.tags.contains(tag)) {
                    entries.push(Entry {
                        id: catalog.id(hash),
                        hash,
                        size: record.size,
                        created: record.created,
                        expires: record.expires,
                        tags: record.tags.iter().map(|tag| tag.as_str().into()).collect(),
                        refs: record.refs.iter().map(|&target| catalog.id(target)).collect(),
                        pins: pins.get(&hash).cloned().unwrap_or_default(),
                        deduplicated: None,
                    });
                }
            }
            Ok(entries)
        })
    }
}
