//! Picks out the few words of a text that need a closer look. Every byte of every file passes
//! through here. A branch on each byte would be mispredicted twice a word, so a window of bytes
//! becomes bit masks first.

use syntax::masks::{WINDOW, window_of, within};
use syntax::words::is_word;

use crate::prefixes::Prefixes;

/// Bounds the memory that one enormous word takes, at the price of splitting it.
const LONGEST_WORD: usize = u16::MAX as usize;

/// Takes the words, each as its start and end.
pub(crate) trait Sink {
    /// A part of this word starts as one in the question does. `follows` says that the word before
    /// it was a candidate too.
    fn candidate(&mut self, start: usize, end: usize, follows: bool);
    /// This word is called, or has a capital or an underscore, as the name of a definition has.
    fn name(&mut self, start: usize, end: usize);
}

/// Gives `sink` the candidates in `text`, and the names too if `wants_names`.
#[inline(always)]
pub(crate) fn sift(text: &[u8], prefixes: &Prefixes, wants_names: bool, sink: &mut impl Sink) {
    let (mut at, mut is_broken) = (0, false);
    let mut padded = [0; _];
    while at < text.len() {
        let window = window_of(&text[at..], &mut padded);
        let (lower, upper) = (within(window, b'a', b'z'), within(window, b'A', b'Z'));
        let (digits, underscores) = (within(window, b'0', b'9'), within(window, b'_', b'_'));
        // Bytes outside ASCII separate words, unless the question has such letters.
        let (foreign, mut matching) = match prefixes.lead_bytes() {
            Some((low, high)) => (within(window, 0x80, 0xff), within(window, low, high)),
            None => (0, 0),
        };
        let all = lower | upper | digits | underscores | foreign;
        if all == u64::MAX {
            let is_inside = |&&b: &&u8| is_word(b) || b >= 0x80 && prefixes.lead_bytes().is_some();
            let end = at + text[at..].iter().take(LONGEST_WORD).take_while(is_inside).count();
            sink.candidate(at, end, !is_broken);
            if wants_names {
                sink.name(at, end);
            }
            (at, is_broken) = (end, false);
            continue;
        }
        // A word that runs past the window starts the next one.
        let length = WINDOW - all.leading_ones() as usize;
        let words = all & u64::MAX >> (WINDOW - length);

        let mut parts = words
            & (lower & !((lower | upper) << 1)
                | upper & (!(upper << 1) | lower >> 1)
                | digits & !(digits << 1));
        let stops = parts | !(lower | upper | digits);
        // Adding a bit at the start of a word carries it past any underscores there.
        let starts = words & !(words << 1) | foreign << 1;
        let firsts = starts | underscores.wrapping_add(starts & underscores) & !underscores;
        while parts != 0 {
            let start = parts.trailing_zeros() as usize % WINDOW;
            let kept = (stops >> start >> 1 | 8).trailing_zeros() + 1;
            let bytes = window[start..].first_chunk().map_or(0, |&four| u32::from_le_bytes(four));
            matching |= prefixes.has(bytes & u32::MAX >> (32 - 8 * kept), firsts >> start) << start;
            parts &= parts - 1;
        }

        // Adding any bit inside a run of ones carries to the bit after its end.
        let ends_of = |marks: u64| words.wrapping_add(words & marks) & !words;
        let start_of = |end: usize| WINDOW - (!words & !(u64::MAX << end)).leading_zeros() as usize;
        let (ends, mut candidates) = (!words & words << 1, ends_of(matching));
        let gaps = !words;
        let (after_gaps, carry) =
            gaps.overflowing_add(ends & !candidates | gaps & u64::from(is_broken));
        let after_others = after_gaps & words | words & u64::from(is_broken);
        is_broken = carry;
        while candidates != 0 {
            let end = candidates.trailing_zeros() as usize;
            let start = start_of(end);
            sink.candidate(at + start, at + end, after_others >> start & 1 == 0);
            candidates &= candidates - 1;
        }
        if wants_names {
            let mut names = ends_of(upper | underscores) | ends & within(window, b'(', b'(');
            while names != 0 {
                let end = names.trailing_zeros() as usize;
                sink.name(at + start_of(end), at + end);
                names &= names - 1;
            }
        }
        at += length;
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::stems::Stems;
    use crate::stems::mix;
    use syntax::masks::line_ends;
    use syntax::words::words;

    #[derive(Default)]
    struct Lists {
        candidates: Vec<((usize, usize), bool)>,
        names: Vec<(usize, usize)>,
    }

    impl Sink for Lists {
        fn candidate(&mut self, start: usize, end: usize, follows: bool) {
            self.candidates.push(((start, end), follows));
        }

        fn name(&mut self, start: usize, end: usize) {
            self.names.push((start, end));
        }
    }

    fn text(state: &mut u64, pieces: usize, gap: u64) -> Vec<u8> {
        let letters: Vec<_> =
            "map pars URL Field is Map _ _ s ed ing er y 5 64 a A I D CPU é Ж ж 語"
                .split(' ')
                .collect();
        let gaps = [" ", "\n", "(", "@[", "`{/:", &" ".repeat(70)];
        let piece = |_| {
            *state = mix(*state, 7);
            let from = if (*state).is_multiple_of(gap) { &gaps[..] } else { &letters };
            from[(*state >> 32) as usize % from.len()]
        };
        (0..pieces).map(piece).collect::<String>().into()
    }

    fn keys(word: &[u8]) -> Vec<u64> {
        let mut stems = Stems::default();
        stems.read(word);
        stems.parts.iter().copied().chain(stems.whole).collect()
    }

    #[test]
    fn it_misses_no_word_that_a_plain_reading_would_match() {
        let (mut state, mut ruled_out) = (1, 0);
        for round in 0..6000 {
            let (question, mut prefixes) = (text(&mut state, 6, 3), Prefixes::default());
            let asked: Vec<_> =
                words(&question).map(|(start, end)| &question[start..end]).collect();
            asked.iter().for_each(|word| prefixes.add(word));
            let asked: Vec<_> = asked.into_iter().flat_map(keys).collect();

            let (text, mut found) =
                (text(&mut state, round % 200, [2, 4, 40][round % 3]), Lists::default());
            sift(&text, &prefixes, true, &mut found);
            let blank =
                |&b: &u8| if b < 0x80 || prefixes.lead_bytes().is_some() { b } else { b' ' };
            let (mut candidates, mut follows) = (found.candidates.iter().peekable(), true);
            let mut names = Vec::new();
            for (start, end) in words(&text.iter().map(blank).collect::<Vec<_>>()) {
                let word = &text[start..end];
                let taken = candidates.next_if(|(place, _)| *place == (start, end));
                assert!(taken.is_some() || !keys(word).iter().any(|key| asked.contains(key)));
                assert!(taken.is_none_or(|&(_, said)| said == follows));
                follows = taken.is_some();
                ruled_out += usize::from(!follows);
                let is_marked = word.iter().any(|&b| b.is_ascii_uppercase() || b == b'_');
                if is_marked || text.get(end) == Some(&b'(') || word.len() >= WINDOW {
                    names.push((start, end));
                }
            }
            assert_eq!((candidates.next(), found.names), (None, names));
            assert!(line_ends(&text).eq(memchr::memchr_iter(b'\n', &text).map(|at| at + 1)));
        }
        assert!(ruled_out > 5000, "{ruled_out}");
    }
}
