//! The account for people, which `argfit --explain` prints.

use std::fmt::Write;

use launch::account::Account;
use launch::refusal::Obstacle;

use super::wording;

pub fn explain(account: &Account) -> String {
    let why = match account.obstacle {
        Some(obstacle) => wording::obstacle(obstacle),
        None if account.fits() => "the payload fits".into(),
        None => "the command asks for a path".into(),
    };
    let mut text = format!("{}: {why}\n\n", account.verdict);
    let names = account.largest_variables.iter().map(|it| it.name.chars().count() + 5);
    let width = names.fold(26, usize::max);
    let mut row = |label: &str, bytes: u64, remark: String| {
        let _ = writeln!(text, "{}", format!("{label:<width$}{bytes:>9}  {remark}").trim_end());
    };
    let of = |limit: u64, which: &str| {
        format!("of {limit}{}", if account.binding == which { "  <- this limit binds" } else { "" })
    };
    let at_least = if account.payload_exact { "" } else { "or more; the rest was not read" };
    row("payload", account.payload, at_least.into());
    row("largest that fits", account.max_payload, String::new());
    row("longest argument", account.longest_argument, of(account.string_limit, "string"));
    row("total", account.used.saturating_add(account.margin), of(account.limit, "total"));
    let parts = [
        ("  margin", account.margin),
        ("  program path", account.usage.program),
        ("  #! lines", account.usage.interpreter),
        ("  arguments", account.usage.arguments),
        ("  pointers", account.usage.pointers),
        ("  environment", account.usage.environment),
    ];
    for (label, bytes) in parts {
        row(label, bytes, String::new());
    }
    for variable in &account.largest_variables {
        row(&format!("    {} ", variable.name), variable.bytes as u64, String::new());
    }
    if let Some(obstacle) = account.obstacle {
        let _ = writeln!(text, "\nWay out: start it with ctx-launch. If that knows no route,");
        let _ = writeln!(text, "{}.", wording::way_around(obstacle));
        if matches!(obstacle, Obstacle::Total { .. }) {
            text += "Or make room: unset large variables, or raise ulimit -s.\n";
        }
    }
    text
}
