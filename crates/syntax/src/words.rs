//! The words of a text or a question.

/// The words of a question that say nothing of its subject.
pub const STOP_WORDS: &str = "a an the and or but if of to in on at by for from with as is are was \
    were be been it its this that these those i we you my our me not no do does did doesn don isn \
    t s can could should would will may might have has had there here they them what which who why \
    how where when so than then also just very into about some any such like am doing please tell \
    their your us";

/// Whether a byte belongs to an ASCII identifier.
#[inline]
pub fn is_word(byte: u8) -> bool {
    (byte | 0x20).wrapping_sub(b'a') < 26 || byte.wrapping_sub(b'0') < 10 || byte == b'_'
}

/// Splits off the identifier that `text` starts with, which may be empty.
#[inline]
pub fn leading_word(text: &[u8]) -> (&[u8], &[u8]) {
    text.split_at(text.iter().position(|&b| !is_word(b) && b < 0x80).unwrap_or(text.len()))
}

/// Splits off the identifier that `text` ends with, which may be empty.
#[inline]
pub fn trailing_word(text: &[u8]) -> (&[u8], &[u8]) {
    text.split_at(text.iter().rposition(|&b| !is_word(b) && b < 0x80).map_or(0, |at| at + 1))
}

/// The start and end of each word. Bytes outside ASCII are parts of words.
#[inline]
pub fn words(text: &[u8]) -> impl Iterator<Item = (usize, usize)> {
    let mut start = 0;
    text.split(|&b| !is_word(b) && b < 0x80).filter_map(move |word| {
        let place = (start, start + word.len());
        start = place.1 + 1;
        (!word.is_empty()).then_some(place)
    })
}

/// Whether a `list` with spaces between its words has `word`, in any case.
pub fn is_listed(list: &str, word: &str) -> bool {
    list.split(' ').any(|it| it.eq_ignore_ascii_case(word))
}

pub fn is_stop_word(word: &str) -> bool {
    is_listed(STOP_WORDS, word)
}

/// The words of a question that are worth looking for, in order. One may come several times.
pub fn keywords(question: &str) -> impl Iterator<Item = &str> {
    let words = question.split(|c: char| !c.is_alphanumeric() && c != '_');
    words.filter(|word| word.len() > 1 && !is_stop_word(word))
}
