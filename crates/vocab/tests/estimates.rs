use ctxpipe_vocab::{Counter, Encoding};

/// Texts that the fit never saw, with ctok 1.3's counts for 4.8 and 3.0, less the message's frame.
#[rustfmt::skip]
const SAMPLES: &[(&str, u64, u64)] = &[
    ("The ferry left the harbour an hour late, because the fog had not lifted. Most passengers stayed below, reading or sleeping, while the crew checked the ropes again. By noon the coast was out of sight, and the captain announced that lunch would be served.", 80, 53),
    ("def load_orders(path: str) -> list[Order]:\n    with open(path) as handle:\n        rows = csv.DictReader(handle)\n        return [Order(row[\"id\"], int(row[\"quantity\"])) for row in rows if row[\"status\"] != \"cancelled\"]", 86, 66),
    ("{\"id\":48213,\"name\":\"garden hose\",\"tags\":[\"outdoor\",\"water\"],\"price\":19.95,\"stock\":{\"north\":120,\"south\":0},\"updatedAt\":\"2024-03-09T14:22:05Z\",\"discontinued\":false,\"supplier\":null}", 87, 64),
    ("2024-03-09 14:22:05 INFO  server listening on port 8080\n2024-03-09 14:22:17 WARN  slow query took 1532 ms\n2024-03-09 14:23:40 ERROR connection refused: retrying in 5 seconds (attempt 2 of 10)", 97, 82),
    ("Паром вышел из гавани на час позже, потому что туман ещё не рассеялся. Большинство пассажиров осталось внизу, а команда снова проверяла канаты. К полудню берег скрылся из виду.", 73, 73),
    ("因为大雾还没有散去，渡轮晚了一个小时才离开港口。大多数乘客留在船舱里看书或者睡觉，船员们又检查了一遍缆绳。到了中午，已经看不见海岸了。", 79, 80),
    ("霧が晴れなかったため、フェリーは一時間遅れて港を出ました。ほとんどの乗客は船室で本を読んだり眠ったりしていました。昼になると、海岸はもう見えなくなりました。", 76, 77),
];

/// The bound is loose since the texts are short. It catches weights that no longer fit the features.
#[test]
fn estimates_are_near_ctoks_counts() {
    for &(text, claude, claude_3) in SAMPLES {
        for (encoding, expected) in [(Encoding::Claude, claude), (Encoding::Claude3, claude_3)] {
            let count = Counter::new(encoding).count(text.as_bytes());
            assert!(count.abs_diff(expected) * 10 <= expected, "{encoding:?} {count} {text}");
        }
    }
}

#[test]
fn empty_text_has_no_tokens() {
    assert_eq!(Counter::new(Encoding::Claude).count(b""), 0);
    assert_eq!(Counter::new(Encoding::Claude).tokens(b""), []);
}

#[test]
fn only_estimates_keep_a_margin() {
    assert_eq!(Encoding::O200k.allowance(100_000), 100_000);
    assert_eq!(Encoding::Cl100k.allowance(100_000), 100_000);
    for encoding in [Encoding::Claude, Encoding::Claude3] {
        assert_eq!([0, 1, 100_000].map(|budget| encoding.allowance(budget)), [0, 1, 93_000]);
        assert!(encoding.allowance(u64::MAX) > u64::MAX / 10 * 9);
    }
}
