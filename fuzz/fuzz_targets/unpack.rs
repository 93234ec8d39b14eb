//! No reply makes the readers panic, no plan leaves its directory, and any text survives a pack.

#![no_main]

use std::ffi::OsStr;
use std::path::Path;

use base::{MaxBytes, Watcher};

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    any_reply(data);
    as_content(data);
});

fn any_reply(reply: &[u8]) {
    let place = OsStr::new("reply");
    let _ = unpack::blocks(place, reply, "diff");
    let Ok(reply) = unpack::read(place, reply, MaxBytes::default()) else { return };
    unpack::recounted(&reply.files);
    // Planning only reads, and here it finds files to compare with.
    let root = Path::new(concat!(env!("CARGO_MANIFEST_DIR"), "/fuzz_targets"));
    let Ok(plan) = unpack::plan(&reply.files, root, Default::default(), &Watcher::default())
    else {
        return;
    };
    for part in plan.changes.iter().flat_map(|change| change.path.split(|&byte| byte == b'/')) {
        assert!(!matches!(part, b"" | b"." | b"..") && !part.eq_ignore_ascii_case(b".git"));
    }
    assert!(plan.changes.is_empty() <= unpack::patch(&plan).is_empty());
}

fn as_content(text: &[u8]) {
    let longest = text.split(|&byte| byte != b'`').map(<[u8]>::len).max().unwrap_or(0);
    let fence = "`".repeat(longest.max(2) + 1);
    let (before, after) =
        (format!("## a.md\n{fence}md\n"), format!("\n{fence}\n<!-- NO EOL -->\n"));
    let pack = [before.as_bytes(), text, after.as_bytes()].concat();
    let sections = format::read(OsStr::new("pack"), &pack).unwrap();
    assert_eq!(format::extract(&sections, b"a.md").unwrap(), text);
}
