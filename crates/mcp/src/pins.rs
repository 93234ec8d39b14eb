//! The store's pins, as resources. `ctx-store` reads them: closing a file of the store during a walk
//! would drop the locks of a database in this process.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::process::{Command, Stdio};

use base::{At, Error, Kind, Result, text};
use format::Mark;
use operand::stored::{Fetcher, PROGRAM};
use rmcp::model::{ListResourcesResult, Resource};

use crate::job::Job;
use crate::tools::shrink::{Text, shrunk};

const SCHEME: &str = "ctx://pins/";
/// So many resources are listed at a time.
const PAGE: usize = 50;

#[derive(serde::Deserialize)]
struct Entry {
    size: u64,
    pins: Vec<String>,
}

/// Each pin, with the size of its content. A store that does not exist has none.
fn all(store: &Fetcher) -> Result<BTreeMap<String, u64>> {
    let mut command = Command::new(base::sibling::path_of(PROGRAM));
    command.args(["list", "--json"]).envs(store.store.as_ref().map(|it| ("CTX_STORE", it)));
    let output = command.stdin(Stdio::null()).output().at(PROGRAM)?;
    if !output.status.success() {
        return Err(Error::new(text::abridged(output.stderr.trim_ascii(), 400)));
    }
    let entries: Vec<Entry> = serde_json::from_slice(&output.stdout).at(PROGRAM)?;
    let pins = |Entry { size, pins }| pins.into_iter().map(move |pin| (pin, size));
    Ok(entries.into_iter().flat_map(pins).collect())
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
    let store = job.settings.store.as_ref().ok_or_else(absent)?;
    let pin = asked.strip_prefix(SCHEME).or(asked.strip_prefix("ctx:")).ok_or_else(absent)?;
    let pin = String::from_utf8(format::names::unescape(pin.as_bytes())).map_err(|_| absent())?;
    if !all(store)?.contains_key(&pin) {
        return Err(absent());
    }
    let text = Text::read(job, store.open(format!("ctx:{pin}").as_ref())?, None)?;
    job.answer(|job, budget| {
        if text.fits(job, budget)? {
            return Ok(text.bytes.clone());
        }
        let options = shrink::Options {
            name: Some(pin.as_ref()),
            budget: Some(budget),
            ..Default::default()
        };
        Ok([Mark::Shrunk.first_line().as_bytes(), &shrunk(job, &text, &options)?].concat())
    })
}
