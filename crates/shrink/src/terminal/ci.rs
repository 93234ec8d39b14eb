//! What CI services add to a log for their own viewers.

use super::Row;

/// Travis CI and GitLab write a marker and then erase it with a carriage return.
pub fn take_erased_marker(row: &mut Row) {
    const MARKERS: [&str; 4] = ["travis_time:", "travis_fold:", "section_start:", "section_end:"];
    if MARKERS.iter().any(|marker| row.text.starts_with(marker)) {
        row.starts_step |=
            ["travis_time:start", "section_start"].iter().any(|it| row.text.starts_with(it));
        row.had_marker = true;
        row.text.clear();
    }
}

/// Removes the time stamps and markers of GitHub Actions and Azure Pipelines. `##[error]` and
/// `##[warning]` stay, as they say something.
#[derive(Default)]
pub struct Actions {
    /// The names of the job and the step, which `gh run view --log` puts before every line.
    step: String,
}

impl Actions {
    pub fn clean(&mut self, row: &mut Row) {
        // Where the row's own text starts, after what stays of the names.
        let mut start = 0;
        if let Some(stamp) = stamp_length(&row.text) {
            row.text.drain(..stamp);
        } else if let Some((names, stamp)) = names_and_stamp(&row.text) {
            if self.step != row.text[..names] {
                row.text[..names].clone_into(&mut self.step);
                start = names;
            }
            row.text.drain(start..names + stamp);
        }
        let text = &row.text[start..];
        if !text.starts_with(['#', ':']) {
            return;
        }
        const MARKERS: [&str; 6] = [
            "##[group]",
            "##[endgroup]",
            "##[section]",
            "##[command]",
            "::group::",
            "::endgroup::",
        ];
        if let Some(marker) = MARKERS.iter().find(|marker| text.starts_with(**marker)) {
            row.starts_step |=
                text.starts_with("##[group]Run ") || text.starts_with("##[section]Starting");
            row.had_marker = true;
            row.text.drain(start..start + marker.len());
        }
    }
}

/// Seven digits of a second tell these from the times that a server's log needs to keep.
fn stamp_length(text: &str) -> Option<usize> {
    const FORM: &[u8] = b"0000-00-00T00:00:00.0000000Z";
    // Each part of a downloaded log starts with a byte order mark.
    let bare = text.strip_prefix('\u{feff}').unwrap_or(text).as_bytes();
    let (stamp, rest) = bare.split_at_checked(FORM.len())?;
    let matches =
        |(byte, form): (&u8, &u8)| if *form == b'0' { byte.is_ascii_digit() } else { byte == form };
    let is_stamp = stamp.iter().zip(FORM).rev().all(matches);
    is_stamp.then(|| text.len() - rest.len() + usize::from(rest.starts_with(b" ")))
}

fn names_and_stamp(text: &str) -> Option<(usize, usize)> {
    let names = memchr::memchr_iter(b'\t', text.as_bytes()).nth(1)? + 1;
    Some((names, stamp_length(&text[names..])?))
}
