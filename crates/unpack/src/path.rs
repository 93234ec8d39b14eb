//! The names that a reply may write to.

use bstr::ByteSlice;

/// The longest name that file systems take, and the longest path that Linux does.
const NAME_MAX: usize = 255;
const PATH_MAX: usize = 4095;
/// The work for a path grows with the square of this.
const MOST_PARTS: usize = 100;

/// `name` without `.` and doubled slashes, or why it must not be written.
pub fn checked(name: &[u8]) -> Result<Vec<u8>, &'static str> {
    let parts: Vec<&[u8]> = name.split_str("/").filter(|it| !matches!(it, [] | [b'.'])).collect();
    if leads_outside(name) {
        Err("the path leads outside the directory")
    } else if parts.iter().any(|part| is_git(part)) {
        Err("nothing is written into .git")
    } else if parts.is_empty() || name.ends_with(b"/") || name.contains(&0) {
        Err("this is not the name of a file")
    } else if name.len() > PATH_MAX || parts.iter().any(|part| part.len() > NAME_MAX) {
        Err("the name is too long")
    } else if parts.len() > MOST_PARTS {
        Err("the path has over 100 parts")
    } else {
        Ok(parts.join(&b'/'))
    }
}

pub fn leads_outside(name: &[u8]) -> bool {
    name.starts_with(b"/") || name.starts_with(b"~/") || name.split_str("/").any(|it| it == b"..")
}

/// Whether some file system takes `part` for `.git`. These are the spellings that git refuses:
/// any case, what NTFS drops from a name's end, and the characters that HFS+ ignores.
pub fn is_git(part: &[u8]) -> bool {
    let is_ignored = |c: &char| matches!(c, '\u{200c}'..='\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{206a}'..='\u{206f}' | '\u{feff}');
    let seen: String =
        part.chars().take_while(|c| !":\\".contains(*c)).filter(|c| !is_ignored(c)).collect();
    [".git", "git~1"].iter().any(|git| seen.trim_end_matches(['.', ' ']).eq_ignore_ascii_case(git))
}

/// The directories of a checked path, and its last part.
pub fn split(path: &[u8]) -> (&[u8], &[u8]) {
    path.rsplit_once_str("/").unwrap_or((b"", path))
}

/// Each directory on the way to `path`, the outermost first.
pub fn directories(path: &[u8]) -> impl Iterator<Item = &[u8]> {
    path.find_iter("/").map(|slash| &path[..slash])
}
