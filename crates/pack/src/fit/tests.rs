use base::{Count, Kind, Result};

use crate::fit::{Fitted, fit};
use crate::format::Format;
use crate::item::{Item, Origin, Rendition};
use crate::notice::Event;
use crate::section::Level::{self, Excerpt, Name, Outline, Whole};
use crate::section::{Body, OVER_BUDGET, Section};
use crate::text::Text;

/// A token for each byte, and `per_join` more wherever one section follows another.
struct ByByte {
    per_join: u64,
}

impl Count for ByByte {
    fn count(&mut self, text: &[u8]) -> Result<u64> {
        let joins = memchr::memmem::find_iter(text, "\n===").count() as u64;
        Ok(text.len() as u64 + joins * self.per_join)
    }

    fn adds_up(&self) -> bool {
        self.per_join == 0
    }

    fn fewest_in(&self, size: u64) -> u64 {
        size / 2
    }
}

/// `=== a ===`, and `=== a SKIPPED: over budget ===`.
const HEADING: u64 = 10;
const MARKER: u64 = 31;

/// The sizes are of the whole, the excerpt and the outline.
fn item(name: &str, priority: usize, sizes: &[usize]) -> Item {
    let text = |size: usize| Text::new("x".repeat(size - 1) + "\n");
    let section = Section::new(name, Body::Text(text(sizes[0])));
    let shorter = [Excerpt, Outline].into_iter().zip(&sizes[1..]);
    let shorter = shorter.map(|(level, &size)| Rendition { level, text: text(size) }).collect();
    Item { priority, shorter, ..Item::of(section, Origin::Found(name.into())) }
}

fn fitted(items: Vec<Item>, budget: u64) -> Fitted {
    fit(items, budget, Format::Plain, false, &mut ByByte { per_join: 0 }).unwrap()
}

fn levels(fitted: &Fitted) -> Vec<Level> {
    fitted.items.iter().map(|item| item.section.level).collect()
}

#[test]
fn takes_what_fits_to_the_last_token() {
    let items = || vec![item("a", 0, &[100]), item("b", 1, &[500]), item("c", 2, &[100])];
    assert_eq!(levels(&fitted(items(), 700 + 3 * HEADING)), [Whole, Whole, Whole]);
    assert_eq!(levels(&fitted(items(), 200 + 2 * HEADING + MARKER)), [Whole, Name, Whole]);
    assert_eq!(levels(&fitted(items(), 199 + 2 * HEADING + MARKER)), [Whole, Name, Name]);
}

#[test]
fn priority_decides_and_order_and_paths_stay() {
    let fitted = fitted(vec![item("a", 1, &[100]), item("b", 0, &[100])], 150);
    assert_eq!(levels(&fitted), [Name, Whole]);
    assert_eq!(fitted.items[0].origin.path(), Some("a".as_ref()));
    assert!(matches!(fitted.notices[0].event, Event::OverBudget { tokens: Some(110), .. }));
}

#[test]
fn each_item_gets_its_best_rendition_that_still_fits() {
    let items = || vec![item("a", 1, &[900, 300, 50]), item("b", 0, &[900, 300, 50])];
    for (budget, expected) in [
        (1820, [Whole, Whole]),
        (1819, [Excerpt, Whole]),
        (1219, [Outline, Whole]),
        (969, [Name, Whole]),
        (940, [Excerpt, Excerpt]),
        (120, [Outline, Outline]),
        (90, [Name, Name]),
    ] {
        assert_eq!(levels(&fitted(items(), budget)), expected, "{budget}");
    }
    let shortened = fitted(items(), 1819);
    assert_eq!(shortened.items[0].section.text().len(), 300);
    assert!(matches!(shortened.notices[0].event, Event::Shortened { level: Excerpt, .. }));
}

#[test]
fn a_text_that_was_too_large_to_keep_can_have_a_shorter_rendition() {
    let section = Section::new("a", Body::Skipped(OVER_BUDGET.into()));
    assert_eq!(levels(&fitted(vec![Item { section, ..item("a", 0, &[1, 50]) }], 100)), [Excerpt]);
}

#[test]
fn a_repeat_needs_the_whole_of_the_first_and_lends_it_its_priority() {
    let repeat = || Item::of(Section::new("c", Body::SameAs("a".into())), Origin::Stream);
    let items = || vec![item("a", 2, &[500, 50]), item("b", 1, &[500]), repeat()];
    assert_eq!(levels(&fitted(items(), 600)), [Whole, Name, Whole]);
    assert_eq!(levels(&fitted(items(), 200)), [Excerpt, Name, Name]);
}

fn many() -> Vec<Item> {
    (0..40)
        .map(|at| item(&format!("f{at}"), at * 7 % 40, &[60 + at * 3, 30, 5][..1 + at % 3]))
        .collect()
}

#[test]
fn one_line_counts_many_that_are_left_out() {
    let fitted = fitted(many(), 300);
    let last = &fitted.items.last().unwrap().section;
    assert_eq!(last.name, format!("{} more", fitted.unnamed.len()).as_bytes());
    assert_eq!(fitted.items.len() - 1 + fitted.unnamed.len(), 40);
}

#[test]
fn the_budget_holds_whether_or_not_the_parts_add_up() {
    for per_join in [0, 1, 40, 5000] {
        let counter = &mut ByByte { per_join };
        for budget in (37..7000).step_by(53) {
            let fitted = fit(many(), budget, Format::Plain, false, counter).unwrap();
            let text = Format::Plain.join(fitted.items.iter().map(|item| &item.section));
            let tokens = counter.count(&text).unwrap();
            assert!(tokens <= budget, "{tokens} in {budget}, with {per_join} a join");
            // Tightening must not give most of the budget away.
            if per_join <= 40 && (1000..5000).contains(&budget) {
                assert!(tokens > budget / 2, "{tokens} in {budget}, with {per_join} a join");
            }
        }
    }
}

#[test]
fn a_budget_with_no_room_for_the_count_is_refused() {
    for per_join in [0, 40] {
        let refusal =
            fit(many(), 36, Format::Plain, false, &mut ByByte { per_join }).err().unwrap();
        assert_eq!(refusal.kind(), Kind::No);
    }
}

#[test]
fn counting_only_what_may_fit_gives_the_same_pack() {
    for budget in (37..7000).step_by(53) {
        let [lazy, eager] = [false, true].map(|counts_all| {
            let counter = &mut ByByte { per_join: 0 };
            let fitted = fit(many(), budget, Format::Plain, counts_all, counter).unwrap();
            Format::Plain.join(fitted.items.iter().map(|item| &item.section))
        });
        assert_eq!(lazy, eager, "{budget}");
    }
}
