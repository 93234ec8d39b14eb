//! A random edit of a real file, in each form and with models' usual defects, gives the right file or
//! a refusal.

use fastrand::Rng;

use super::edits::{into, search};
use crate::common::{Sandbox, pick, project};

const FILES: [&str; 4] =
    ["packaging/build.py", "tests/common/mod.rs", "Makefile", "docs/unpack.md"];

/// A run of the file's lines with their signs, and the index at which it starts.
type Hunk = (usize, Vec<(char, String)>);

/// Some hunks that lie apart, and the text that they make.
fn edit(rng: &mut Rng, old: &[&str]) -> (Vec<Hunk>, Vec<String>) {
    let (mut hunks, mut new, mut done) = (Vec::new(), Vec::<String>::new(), 0);
    while hunks.len() < 3 {
        let (start, context, removed) =
            (done + rng.usize(..old.len() / 4), rng.usize(1..4), rng.usize(..3));
        let Some(run) = old.get(start..start + 2 * context + removed) else { break };
        let sign = |at| if (context..context + removed).contains(&at) { '-' } else { ' ' };
        let mut lines: Vec<(char, String)> =
            (0..).zip(run).map(|(at, it)| (sign(at), it.to_string())).collect();
        let indentation = &run[0][..run[0].len() - run[0].trim_start().len()];
        for _ in 0..rng.usize(usize::from(removed == 0)..3) {
            lines.insert(
                context + removed,
                ('+', format!("{indentation}fresh_{}($&)", rng.u32(..))),
            );
        }
        new.extend(old[done..start].iter().map(|it| it.to_string()));
        new.extend(lines.iter().filter(|it| it.0 != '-').map(|it| it.1.clone()));
        done = start + run.len();
        hunks.push((start, lines));
    }
    new.extend(old[done..].iter().map(|it| it.to_string()));
    (hunks, new)
}

/// Says whether the defect is one that must be refused.
fn spoil(rng: &mut Rng, (start, lines): &mut Hunk) -> bool {
    let filled = lines.iter_mut().filter(|it| !it.1.is_empty());
    match rng.u8(..12) {
        0 => filled.for_each(|it| it.1.insert(0, ' ')),
        1 => filled.filter(|it| it.0 != '+').for_each(|it| it.1.push(' ')),
        2 => {
            let old = lines.iter_mut().filter(|it| it.0 != '+');
            (*start + 1..)
                .zip(old)
                .for_each(|(number, it)| it.1.insert_str(0, &format!("{number}|")));
        }
        3 => {
            lines.insert(1, (pick(rng, &[' ', '-']), "an invented line".into()));
            return true;
        }
        _ => {}
    }
    false
}

fn written(rng: &mut Rng, name: &str, hunks: &[Hunk]) -> String {
    let signed = |lines: &[(char, String)]| {
        String::from_iter(lines.iter().map(|(sign, it)| format!("{sign}{it}\n")))
    };
    let side = |lines: &[(char, String)], other| {
        String::from_iter(lines.iter().filter(|it| it.0 != other).map(|it| format!("{}\n", it.1)))
    };
    let (form, [a, b]) = (rng.u8(..3), pick(rng, &[["a/", "b/"], ["", ""]]));
    let body = String::from_iter(hunks.iter().map(|(start, lines)| match (form, rng.u8(..3)) {
        (0, _) => search(name, &side(lines, '+'), &side(lines, '-')),
        (1, _) | (_, 0) => format!("@@\n{}", signed(lines)),
        (_, 1) => {
            format!("@@ -{},{} +1,{} @@\n{}", start + 1, rng.u8(1..9), rng.u8(1..9), signed(lines))
        }
        _ => format!("@@ -9999 +9999 @@\n{}", signed(lines).replace("\n \n", "\n\n")),
    }));
    let edit = match form {
        0 => body,
        1 => format!("*** Begin Patch\n*** Update File: {name}\n{body}*** End Patch\n"),
        _ => format!("--- {a}{name}\n+++ {b}{name}\n{body}"),
    };
    match rng.u8(..3) {
        0 => format!("Here it is.\n\n````\n{edit}````\n"),
        1 => format!("<edits>\n{edit}</edits>\n"),
        _ => edit,
    }
}

#[test]
fn the_result_is_the_right_file_or_a_refusal() {
    let (sandbox, mut sound, mut taken) = (Sandbox::new(), 0, 0);
    for seed in 0..200 {
        let rng = &mut Rng::with_seed(seed);
        let name = pick(rng, &FILES);
        let text = std::fs::read_to_string(project().join(name)).unwrap();
        let old: Vec<&str> = text.lines().collect();
        let (mut hunks, new) = edit(rng, &old);
        let is_broken = hunks.iter_mut().map(|hunk| spoil(rng, hunk)).filter(|&it| it).count() > 0;
        rng.shuffle(&mut hunks);
        let (reply, end, mark) =
            (written(rng, name, &hunks), pick(rng, &["\n", "\r\n"]), pick(rng, &["", "\u{feff}"]));
        let (old, new) =
            (format!("{mark}{}{end}", old.join(end)), format!("{mark}{}{end}", new.join(end)));
        sandbox.write(name, &old);
        let (run, after) = (into(&sandbox, &reply), sandbox.read(name));
        let expected = if run.status == 0 && !is_broken { new } else { old };
        assert!(
            matches!(run.status, 0 | 2) && after == expected.as_bytes(),
            "seed {seed}:\n{reply}\n{}",
            run.stderr
        );
        sound += usize::from(!is_broken);
        taken += usize::from(run.status == 0);
    }
    assert!(4 * taken > 3 * sound, "only {taken} of {sound} sound replies were taken");
}
