use base::{Count, Kind, Result};
use format::Format;

use super::{Criteria, choose};
use crate::item::{Item, Origin};
use crate::options::{Options, Order, Wanted};
use crate::section::{Body, Section};

/// A token for four bytes, and `per_join` more wherever one section follows another.
struct ByByte {
    per_join: u64,
}

impl Count for ByByte {
    fn count(&mut self, text: &[u8]) -> Result<u64> {
        let joins = memchr::memmem::find_iter(text, "\n=== ").count() as u64;
        Ok(text.len().div_ceil(4) as u64 + joins * self.per_join)
    }

    fn adds_up(&self) -> bool {
        self.per_join == 0
    }
}

fn file(name: &str, start: &str, functions: usize) -> Item {
    let function =
        |n| format!("def step_{n}(order):\n    total = order.total\n    return total\n\n");
    let text = start.to_owned() + &(0..functions).map(function).collect::<String>();
    Item::of(Section::new(name, Body::text(text)), Origin::Found(name.into()))
}

fn items() -> Vec<Item> {
    let mut items: Vec<Item> = (0..12).map(|n| file(&format!("m{n}.py"), "", 1 + 3 * n)).collect();
    items.push(file("user.py", "from taxes import add_tax\n\nadd_tax(1)\n", 0));
    items.push(file("taxes.py", "def add_tax(amount):\n    return amount\n", 0));
    items.push(Item { origin: Origin::Stream, ..file("task", "", 9) });
    items
}

fn written(items: Vec<Item>, options: &Options, per_join: u64) -> Result<String> {
    let wanted = items.iter().any(|it| it.is_changed).then(|| Wanted::Changes("HEAD".into()));
    let fitted = choose(
        items,
        &[],
        wanted.as_slice(),
        options,
        Criteria::new(options)?,
        &mut ByByte { per_join },
    )?;
    let text = crate::section::join(Format::Plain, fitted.items.iter().map(|item| &item.section));
    Ok(String::from_utf8_lossy(&text).into())
}

fn within(budget: u64) -> Options {
    Options { budget: Some(budget), format: Format::Plain, ..Options::default() }
}

#[test]
fn the_budget_holds_whether_or_not_the_parts_add_up() {
    for (per_join, budget) in [0, 7, 300].into_iter().cycle().zip((12..3000).step_by(97)) {
        for options in [
            Options { query: Some("total of step_7".into()), ..within(budget) },
            Options { rank: true, line_numbers: true, ..within(budget) },
            Options { shrink: true, ..within(budget) },
            Options { order: Order::Given, ..within(budget) },
        ] {
            let text = written(items(), &options, per_join).unwrap();
            let tokens = ByByte { per_join }.count(text.as_bytes()).unwrap();
            assert!(tokens <= budget, "{tokens} with {per_join} a join: {options:?}");
            if options.ranks() && options.query.is_none() && per_join < 300 && budget > 1000 {
                assert!(tokens > budget / 10 * 9, "{tokens} with {per_join} a join: {options:?}");
            }
        }
    }
}

#[test]
fn what_is_required_goes_in_whole_or_there_is_no_pack() {
    let items = || {
        let mut items = items();
        items[11].is_required = true;
        items
    };
    let whole = String::from_utf8_lossy(items()[11].section.text()).into_owned();
    for rank in [false, true] {
        let options = |budget| Options { rank, max_file_tokens: Some(50), ..within(budget) };
        assert!(written(items(), &options(560), 0).unwrap().contains(&whole));
        assert_eq!(written(items(), &options(400), 0).unwrap_err().kind(), Kind::No);
    }
}

#[test]
fn a_change_draws_in_what_uses_it() {
    let mut items = items();
    (items[13].is_changed, items[13].lines) = (true, vec![2..=2]);
    let diff = "+++ b/taxes.py\n@@ -2 +2 @@\n-    return 0\n+    return amount\n";
    items.push(Item::of(Section::new(format::names::DIFF, Body::text(diff)), Origin::Stream));
    let text = written(items, &Options { line_numbers: true, ..within(5000) }, 0).unwrap();
    let names = text.lines().filter_map(|line| line.strip_prefix("=== ")?.strip_suffix(" ==="));
    assert_eq!(Vec::from_iter(names), ["task", "(diff)", "taxes.py", "user.py", "(tree)"]);
    assert!(text.contains("\n3|add_tax(1)\n") && text.contains("\ndef step_0"));
}
