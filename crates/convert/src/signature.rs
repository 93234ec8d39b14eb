//! What a file is, by its first bytes.

use std::ffi::OsStr;

use base::Error;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Gzip,
    Zstd,
    Xz,
    Bzip2,
    Pdf,
    Rtf,
    /// The container of Office files before 2007, and of encrypted ones since.
    Ole,
    /// An archive, or a newer Office file, an OpenDocument or an EPUB.
    Zip,
    Tar,
    Sqlite,
}

impl Format {
    pub fn of(start: &[u8]) -> Option<Self> {
        Some(match start {
            [0x1f, 0x8b, 8, ..] => Self::Gzip,
            [0x28, 0xb5, 0x2f, 0xfd, ..] | [0x50..=0x5f, 0x2a, 0x4d, 0x18, ..] => Self::Zstd,
            [0xfd, b'7', b'z', b'X', b'Z', 0, ..] => Self::Xz,
            [b'B', b'Z', b'h', _, rest @ ..]
                if rest.starts_with(b"1AY&SY") || rest.starts_with(b"\x17rE8P") =>
            {
                Self::Bzip2
            }
            [b'%', b'P', b'D', b'F', b'-', b'1' | b'2', b'.', ..] => Self::Pdf,
            [b'{', b'\\', b'r', b't', b'f', b'1', ..] => Self::Rtf,
            [0xd0, 0xcf, 0x11, 0xe0, 0xa1, 0xb1, 0x1a, 0xe1, ..] => Self::Ole,
            [b'P', b'K', 3, 4, ..] | [b'P', b'K', 5, 6, ..] => Self::Zip,
            [b'S', ..] if start.starts_with(b"SQLite format 3\0") => Self::Sqlite,
            _ if matches!(start.get(257..265), Some(b"ustar\x0000" | b"ustar  \0")) => Self::Tar,
            _ => return None,
        })
    }

    pub(crate) fn noun(self) -> &'static str {
        match self {
            Self::Gzip | Self::Zstd | Self::Xz | Self::Bzip2 => "a compressed file",
            Self::Pdf | Self::Rtf | Self::Ole => "a document",
            Self::Zip => "a zip archive",
            Self::Tar => "a tar archive",
            Self::Sqlite => "an SQLite database",
        }
    }
}

/// What a binary file is, such as "an image (png)", if that is known.
pub fn describe(start: &[u8]) -> Option<String> {
    use infer::MatcherType::{App, Audio, Font, Image, Text, Video};
    let (noun, ending) = match infer::get(start) {
        // Some signatures are so short that a text may start with one.
        _ if !start.contains(&0) && !start.starts_with(b"\xff\xd8\xff") => return None,
        _ if start.starts_with(b"PAR1") => ("a table", "Parquet"),
        _ if start.starts_with(b"ARROW1") => ("a table", "Arrow"),
        None => return None,
        Some(kind) => match kind.matcher_type() {
            Image => ("an image", kind.extension()),
            Audio => ("a sound", kind.extension()),
            Video => ("a video", kind.extension()),
            Font => ("a font", kind.extension()),
            App => ("a program", kind.extension()),
            Text => return None,
            _ => ("a binary file", kind.extension()),
        },
    };
    Some(format!("{noun} ({ending})"))
}

/// For a file of a `kind` that [`describe`] gave.
pub fn no_text(place: &OsStr, kind: &str) -> Error {
    Error::at(place, format_args!("it is binary: {kind}"))
}
