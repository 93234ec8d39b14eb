//! Sources to sections, sections to one document, and back.

pub mod budget;
pub mod convert;
pub mod decode;
pub mod depfile;
mod diff;
pub mod format;
pub mod gather;
pub mod item;
mod names;
pub mod notice;
pub mod report;
pub mod screen;
mod secrets;
mod text;
pub mod transform;
pub mod unpack;
pub mod walk;

use std::borrow::Cow;
use std::os::unix::ffi::OsStrExt;

use hashbrown::{HashMap, HashSet};

use self::text::Text;

#[derive(Debug)]
pub struct Section {
    pub name: Vec<u8>,
    pub body: Body,
    /// The text as it was read, if it has been rewritten and that is to be reported.
    pub original: Option<Text>,
    pub is_toon: bool,
    /// Of the text that a marker stands for.
    pub absent: Size,
}

/// As far as it is known.
#[derive(Clone, Copy, Debug, Default)]
pub struct Size {
    pub bytes: Option<u64>,
    pub tokens: Option<u64>,
}

#[derive(Debug)]
pub enum Body {
    Text(Text),
    /// Left out, for this reason.
    Skipped(String),
    /// The text of the earlier section of this name.
    SameAs(Vec<u8>),
}

impl Body {
    fn text(bytes: impl Into<Cow<'static, [u8]>>) -> Self {
        Self::Text(Text::new(bytes))
    }
}

impl Section {
    pub fn new(name: impl Into<Vec<u8>>, body: Body) -> Self {
        Self { name: name.into(), body, original: None, is_toon: false, absent: Size::default() }
    }

    pub fn text(&self) -> &[u8] {
        match &self.body {
            Body::Text(text) => text,
            _ => &[],
        }
    }

    /// Its name, for a message.
    pub fn place(&self) -> &std::ffi::OsStr {
        std::ffi::OsStr::from_bytes(&self.name)
    }
}

/// Gives a name that is taken a number, as in `notes.md (2)`, so that each section can be asked for.
pub fn make_names_unique(sections: &mut [Section]) {
    let names: HashSet<&[u8]> = sections.iter().map(|section| &*section.name).collect();
    if names.len() == sections.len() {
        return;
    }
    let mut taken: HashSet<Vec<u8>> = names.into_iter().map(Vec::from).collect();
    let mut last_number: HashMap<Vec<u8>, u64> = HashMap::new();
    for section in sections {
        let (name, number) =
            (section.name.clone(), last_number.entry(section.name.clone()).or_insert(0));
        *number += 1;
        while *number > 1 {
            section.name = [&name, format!(" ({number})").as_bytes()].concat();
            if taken.insert(section.name.clone()) {
                break;
            }
            *number += 1;
        }
    }
}

/// Has each repeated text name the first section with it.
pub fn drop_repeats(sections: &mut [Section]) {
    let mut first_with: HashMap<&[u8], usize> = HashMap::new();
    let repeats: Vec<(usize, usize)> = (sections.iter().enumerate())
        .filter(|(_, section)| !section.text().is_empty())
        .map(|(index, section)| (index, *first_with.entry(section.text()).or_insert(index)))
        .filter(|(index, first)| index != first)
        .collect();
    drop(first_with);
    for (index, first) in repeats {
        sections[index].absent.bytes = Some(sections[index].text().len() as u64);
        sections[index].body = Body::SameAs(sections[first].name.clone());
        sections[index].original = None;
    }
}
