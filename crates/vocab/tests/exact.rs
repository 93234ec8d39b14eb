use ctxpipe_vocab::{Counter, Encoding, UNIT, words};
use fastrand::Rng;
use tiktoken_rs::{CoreBPE, cl100k_base_singleton, o200k_base_singleton};

use crate::plain::{CL100K_PATTERN, O200K_PATTERN, Plain};
use crate::texts;

fn counters() -> [(Counter, &'static CoreBPE); 2] {
    [
        (Counter::new(Encoding::O200k), o200k_base_singleton()),
        (Counter::new(Encoding::Cl100k), cl100k_base_singleton()),
    ]
}

fn lengths(counter: &mut Counter, text: &[u8]) -> Vec<usize> {
    counter.tokens(text).iter().map(|token| token.length).collect()
}

#[track_caller]
fn check(counter: &mut Counter, tiktoken: &CoreBPE, text: &str) {
    let length = |&rank: &u32| tiktoken.decode_bytes(&[rank]).unwrap().len();
    let expected: Vec<usize> = tiktoken.encode_ordinary(text).iter().map(length).collect();
    let encoding = counter.encoding();
    assert_eq!(lengths(counter, text.as_bytes()), expected, "{encoding:?} {text:?}");
    assert_eq!(counter.count(text.as_bytes()), expected.len() as u64, "{encoding:?} {text:?}");
}

fn check_random_texts(seed: u64, cases: usize) {
    for (mut counter, tiktoken) in counters() {
        let mut rng = Rng::with_seed(seed);
        for case in 0..cases {
            check(&mut counter, tiktoken, &texts::text(&mut rng, [8, 300][case % 2]));
        }
    }
}

#[test]
fn random_text_has_tiktokens_tokens() {
    check_random_texts(1, 2_000);
}

#[test]
#[ignore = "needs a minute in a release build"]
fn much_random_text_has_tiktokens_tokens() {
    check_random_texts(2, 100_000);
}

#[test]
#[ignore = "needs a minute in a release build"]
fn every_character_has_tiktokens_class() {
    let all: Vec<char> = ('\0'..=char::MAX).collect();
    for (mut counter, tiktoken) in counters() {
        for some in all.chunks(64) {
            let text: String = some.iter().map(|c| format!("a{c}Bc {c}!1{c}23 x'{c}\n")).collect();
            check(&mut counter, tiktoken, &text);
        }
    }
}

/// The search for spans looks at four bytes. Each order of five kinds of byte meets it here.
#[test]
fn every_short_order_of_ascii_has_tiktokens_tokens() {
    const KINDS: &[u8] = b"lL1 \t\n'/.";
    for (mut counter, tiktoken) in counters() {
        let orders: Vec<char> = (0..KINDS.len().pow(5))
            .flat_map(|n| (0..5).map(move |at| KINDS[n / KINDS.len().pow(at) % KINDS.len()].into()))
            .collect();
        for some in orders.chunks(1000) {
            check(&mut counter, tiktoken, &String::from_iter(some));
        }
    }
}

#[test]
fn the_plain_version_agrees_and_every_token_is_found() {
    for ((mut counter, tiktoken), pattern) in
        counters().into_iter().zip([O200K_PATTERN, CL100K_PATTERN])
    {
        let (plain, mut rng) = (Plain::new(pattern, tiktoken), Rng::with_seed(3));
        for _ in 0..200 {
            let text = texts::text(&mut rng, 40);
            assert_eq!(lengths(&mut counter, text.as_bytes()), plain.lengths(&text), "{text:?}");
        }
        assert!(plain.ranks.len() > 100_000);
        for token in plain.ranks.keys().filter_map(|token| str::from_utf8(token).ok()) {
            let expected = tiktoken.count_ordinary(token) as u64;
            assert_eq!(counter.count(token.as_bytes()), expected, "{token:?}");
        }
    }
}

#[test]
fn long_pieces_have_tiktokens_tokens() {
    let alphabets =
        ["a", " ", "\n", "-", "ab", "acgt", "etaoinshr", " \t", "=-*#", "的一是不了人", "😀"];
    for (mut counter, tiktoken) in counters() {
        let mut rng = Rng::with_seed(4);
        for alphabet in alphabets.map(|alphabet| alphabet.chars().collect::<Vec<_>>()) {
            for longest_run in [1, 1, 3, 20, 200] {
                let (mut text, size) = (String::new(), rng.usize(60..3_000));
                while text.len() < size {
                    let c = alphabet[rng.usize(..alphabet.len())];
                    text.extend(std::iter::repeat_n(c, rng.usize(1..=longest_run)));
                }
                check(&mut counter, tiktoken, &text);
            }
        }
    }
}

/// Quadratic work would take hours at this size.
#[test]
fn a_run_of_megabytes_is_counted() {
    for (mut counter, tiktoken) in counters() {
        for run in ["a", "A", " ", "\n", "=", "中", "\u{301}"] {
            let expected = tiktoken.count_ordinary(&run.repeat(1 << 10)) as u64;
            assert_eq!(counter.count(run.repeat(1 << 21).as_bytes()), expected << 11, "{run:?}");
        }
    }
}

#[test]
fn invalid_bytes_count_as_replacement_characters() {
    for (mut counter, tiktoken) in counters() {
        let mut rng = Rng::with_seed(5);
        for _ in 0..500 {
            let bytes = texts::bytes(&mut rng, 200);
            let expected = tiktoken.count_ordinary(&String::from_utf8_lossy(&bytes));
            assert_eq!(counter.count(&bytes), expected as u64, "{bytes:?}");
            assert_eq!(counter.tokens(&bytes).len(), expected, "{bytes:?}");
        }
        assert_eq!(lengths(&mut counter, b"one\xe4\xb8 two\xff"), [3, 2, 4, 1]);
    }
}

#[test]
fn weights_add_up_across_words_and_tokens() {
    for encoding in [Encoding::O200k, Encoding::Cl100k, Encoding::Claude, Encoding::Claude3] {
        let (mut counter, mut rng) = (Counter::new(encoding), Rng::with_seed(6));
        for case in 0..1_000 {
            let text = match case % 2 {
                0 => texts::bytes(&mut rng, 200),
                _ => texts::text(&mut rng, 200).into_bytes(),
            };
            let whole = counter.weigh(&text);
            assert_eq!(Counter::new(encoding).count(&text), whole.div_ceil(UNIT));
            for size in [1, 150] {
                let sum: u64 = words::parts(&text, size).map(|part| counter.weigh(part)).sum();
                assert_eq!(sum, whole, "{encoding:?} {text:?}");
            }
            let tokens = counter.tokens(&text);
            assert!(tokens.iter().all(|token| token.weight > 0));
            assert_eq!(tokens.iter().map(|token| token.weight).sum::<u64>(), whole);
            assert_eq!(tokens.iter().map(|token| token.length).sum::<usize>(), text.len());
        }
    }
}
