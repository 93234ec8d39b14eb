//! The store's pins, as resources.

use std::collections::BTreeMap;
use std::fmt::Write;

use base::sibling::Sibling;
use base::{Error, Kind, Result, Source};
use format::Mark;
use operand::stored::{Fetcher, PROGRAM};
use rmcp::model::{ListResourcesResult, Resource};

use crate::job::{Job, redacted};
use crate::tools::shrunk;

const SCHEME: &str = "ctx://pins/";
/// So many resources are listed at a time.
const PAGE: usize = 50;

/// Each pin, with the size of its content. A store that does not exist has none.
fn all(store: &Fetcher) -> Result<BTreeMap<String, u64>> {
    let (mut request, mut parts): (Vec<&[u8]>, _) = (vec![b"pins", b""], Vec::new());
    request.extend(store.store.as_ref().map(|it| it.as_encoded_bytes()));
    Sibling::start(PROGRAM, "listing pins")?.ask(&request, &mut |part| {
        parts.push(String::from_utf8_lossy(part).into_owned());
        Ok(())
    })?;
    Ok(parts.chunks_exact(2).map(|pin| (pin[0].clone(), pin[1].parse().unwrap_or(0))).collect())
}

fn uri(pin: &str) -> String {
    let mut uri = SCHEME.to_owned();
    for byte in pin.bytes() {
        match byte.is_ascii_alphanumeric() || b"-._~".contains(&byte) {
            true => uri.push(byte.into()),
            false => _ = write!(uri, "%{byte:02X}"),
        }
    }
    uri
}

/// The page of pins that follows the one called `after`.
pub fn list(store: &Fetcher, after: Option<&str>) -> Result<ListResourcesResult> {
    let mut later = all(store)?.into_iter().filter(|(pin, _)| after.is_none_or(|it| **pin > *it));
    let resource = |(pin, size): (String, u64)| {
        Resource::new(uri(&pin), pin).with_mime_type("text/plain").with_size(size)
    };
    let mut page =
        ListResourcesResult::with_all_items(later.by_ref().take(PAGE).map(resource).collect());
    page.next_cursor = later.next().and(page.resources.last()).map(|last| last.name.clone());
    Ok(page)
}

/// Fails with `Kind::No` unless `asked` is a pin's. An entry without a pin is not offered.
pub fn read(job: &mut Job, asked: &str) -> Result<String> {
    let absent = || Error::at(asked, "no such pin").of_kind(Kind::No);
    let store = job.settings.pins.as_ref().ok_or_else(absent)?;
    let pin = asked.strip_prefix(SCHEME).or(asked.strip_prefix("ctx:")).ok_or_else(absent)?;
    let pin = String::from_utf8(format::names::unescape(pin.as_bytes())).map_err(|_| absent())?;
    if !all(store)?.contains_key(&pin) {
        return Err(absent());
    }
    let whole = store.open(format!("ctx:{pin}").as_ref())?.reader().text().whole(store.limit)?;
    let (text, budget) = (redacted(&whole), job.budget()?);
    if !text.contains('\0')
        && budget::count_up_to(text.as_bytes(), budget, &mut job.meter)?.is_some()
    {
        return job.finish(text.as_bytes());
    }
    let options =
        shrink::Options { name: Some(pin.as_ref()), budget: Some(budget), ..Default::default() };
    let shrunk = shrunk(job, &mut Source::from_bytes(&pin, whole), &options)?;
    job.finish(&[Mark::Shrunk.first_line().as_bytes(), &shrunk].concat())
}
