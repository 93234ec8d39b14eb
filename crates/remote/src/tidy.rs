//! Joining small catalogs and indexes, so that many pushes do not make a reader fetch many objects.

use crate::layout::head::{Head, Part};
use crate::layout::key::{Folder, Key};
use crate::objects::{Fault, Outcome};
use crate::overlap;
use crate::remote::Remote;

const SMALL: u64 = 32 << 10;
/// How many are joined at once.
const RUN: usize = 8;

fn parts_in(head: &mut Head, folder: Folder) -> &mut Vec<Part> {
    if folder == Folder::Catalogs { &mut head.catalogs } else { &mut head.indexes }
}

impl Remote {
    /// This only saves time later, so after a failure the next push tries again.
    pub(crate) fn tidy(&self, head: &Head) {
        let _ = self.try_tidy(head.clone());
    }

    fn try_tidy(&self, mut base: Head) -> Outcome<()> {
        let mut joins: Vec<(Folder, Vec<Part>, Part)> = Vec::new();
        for folder in [Folder::Catalogs, Folder::Indexes] {
            // Only neighbours, since the order says which of two copies is the newer.
            let is_small = |part: &Part| part.size < SMALL && part.unfinished.is_none();
            let mut runs = parts_in(&mut base, folder).windows(RUN);
            let Some(run) = runs.find(|run| run.iter().all(is_small)) else { continue };
            let mut joined = Vec::new();
            let get = |part| self.get_part(folder, part);
            overlap::in_order(overlap::SMALL, run.iter().map(Ok), get, |bytes| {
                joined.extend(bytes);
                Ok(())
            })?;
            joins.push((folder, run.to_vec(), self.put_part(folder, joined)?));
        }
        if joins.is_empty() {
            return Ok(());
        }
        // What the last tidying left is deleted only now, so that readers seldom have to start anew.
        let is_emptied = self.delete(&base.trash).is_ok();
        let emptied: hashbrown::HashSet<&Key> = base.trash.iter().filter(|_| is_emptied).collect();
        self.commit(|head| {
            if !head.keeps_uploads_since(&base) {
                return Err(Fault::Overtaken);
            }
            head.trash.retain(|key| !emptied.contains(key));
            for (folder, run, joined) in &joins {
                let parts = parts_in(head, *folder);
                let retired: Vec<Part> = match parts.windows(RUN).position(|it| it == run) {
                    Some(at) => parts.splice(at..at + RUN, [joined.clone()]).collect(),
                    None => vec![joined.clone()],
                };
                head.trash.extend(retired.iter().map(|part| Key(*folder, part.name)));
            }
            Ok(())
        })
        .map(drop)
    }
}
