//! Answers as lines of text.

use store::request::{Entry, Moved, Stats};

pub fn json(answer: &impl serde::Serialize) -> String {
    serde_json::to_string(answer).expect("every key is a string")
}

pub fn entry(entry: &Entry) -> String {
    let or_dash = |text: String| if text.is_empty() { "-".into() } else { text };
    let Entry { id, size, created, expires, pins, tags, .. } = entry;
    let expires = or_dash(expires.map(|it| it.to_string()).unwrap_or_default());
    let (pins, tags) = (or_dash(pins.join(",")), or_dash(tags.join(",")));
    format!("{id}\t{size}\t{created}\t{expires}\t{pins}\t{tags}")
}

pub fn moved(Moved { name, from, to }: &Moved) -> String {
    format!("moved ctx:{name} from {} to {}", from.id(), to.id())
}

pub fn stats(stats: &Stats) -> Vec<String> {
    let share =
        |bytes: u64| format!(" ({:.1}%)", 100.0 * bytes as f64 / stats.logical_bytes.max(1) as f64);
    let rows = [
        ("entries", stats.entries, String::new()),
        ("expired", stats.expired, String::new()),
        ("pins", stats.pins, String::new()),
        ("chunks", stats.chunks, String::new()),
        ("logical bytes", stats.logical_bytes, String::new()),
        ("saved by dedup", stats.saved_by_dedup, share(stats.saved_by_dedup)),
        ("saved by compression", stats.saved_by_compression, share(stats.saved_by_compression)),
        ("stored bytes", stats.stored_bytes, String::new()),
    ];
    let width = stats.logical_bytes.max(stats.stored_bytes).to_string().len();
    rows.iter().map(|(label, count, share)| format!("{label:20}  {count:width$}{share}")).collect()
}
