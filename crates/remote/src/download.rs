//! Fetching chunks from their packs, in few requests, and checking each against its hash.

use base::Error;
use bytes::Bytes;
use hash::Digest;

use crate::layout::LARGEST_OBJECT;
use crate::layout::head::Head;
use crate::layout::index::{Opener, Place};
use crate::layout::key::{Folder, Key};
use crate::objects::{Fault, Outcome};
use crate::overlap;
use crate::remote::Remote;

/// Fewer unwanted bytes than this between two chunks cost less than another request.
const SMALLEST_GAP: u64 = 32 << 10;
const MOST_REQUESTS_TO_A_PACK: usize = 8;

pub type Wanted = (Place, Digest);

/// Divides the chunks of one pack, which are in order, at their widest gaps.
fn spans(chunks: &[Wanted]) -> Vec<&[Wanted]> {
    let gap = |at: usize| chunks[at].0.offset.saturating_sub(chunks[at - 1].0.end());
    let mut cuts: Vec<usize> = (1..chunks.len()).filter(|&at| gap(at) >= SMALLEST_GAP).collect();
    cuts.sort_by_key(|&at| std::cmp::Reverse(gap(at)));
    cuts.truncate(MOST_REQUESTS_TO_A_PACK - 1);
    cuts.extend([0, chunks.len()]);
    cuts.sort_unstable();
    cuts.windows(2).map(|cut| &chunks[cut[0]..cut[1]]).collect()
}

impl Remote {
    /// Gives `each` the frames of `wanted`, which were found under `head`, in the packs' order.
    pub(crate) fn download(
        &self,
        head: &Head,
        mut wanted: Vec<Wanted>,
        mut each: impl FnMut(Digest, &[u8]) -> Outcome<()>,
    ) -> Outcome<()> {
        wanted.sort_unstable_by_key(|&(place, _)| place);
        let spans = wanted.chunk_by(|one, other| one.0.pack == other.0.pack).flat_map(spans);
        overlap::in_order(
            overlap::LARGE,
            spans.map(Ok),
            |span| self.get_span(head, span),
            |frames| frames.into_iter().try_for_each(|(hash, frame)| each(hash, &frame)),
        )
    }

    /// One request, for chunks of one pack that are in order.
    pub(crate) fn get_span(&self, head: &Head, span: &[Wanted]) -> Outcome<Vec<(Digest, Bytes)>> {
        let (Some((first, _)), Some((last, _))) = (span.first(), span.last()) else {
            return Ok(Vec::new());
        };
        let key = Key(Folder::Packs, first.pack);
        let range = first.offset..last.end().min(first.offset + LARGEST_OBJECT as u64);
        let Some(bytes) = self.objects.get_range(&key.to_string(), range)? else {
            return Err(match self.head()?.is_some_and(|now| now.keeps_content_of(head)) {
                true => Fault::Damage(self.damage(key, "the object is missing or cut short")),
                false => Fault::Overtaken,
            });
        };
        let mut opener = Opener::default();
        let check = |&(place, hash): &Wanted| {
            let frame = bytes.get((place.offset - first.offset) as usize..)?;
            let frame = frame.get(..place.length as usize)?;
            opener.is_sound(hash, frame).then(|| (hash, bytes.slice_ref(frame)))
        };
        let frames: Option<_> = span.iter().map(check).collect();
        frames.ok_or_else(|| Fault::Damage(self.damage(key, "the object is damaged")))
    }

    pub(crate) fn lost_chunks(&self) -> Fault {
        Fault::Damage(Error::at(&self.name, "a part of the content is in no index"))
    }
}
