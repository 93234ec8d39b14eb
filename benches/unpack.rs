//! `ctx-unpack`.

use crate::race::Bench;

/// The time must go with the size of the file, not with its size times the number of edits.
pub fn edits(bench: &Bench) {
    let line =
        |number: usize| format!("    total_{number} = add(total_{}, {number})\n", number / 2);
    let block = |number: usize| {
        let old = line(number - 1) + &line(number);
        format!("a.py\n<<<<<<< SEARCH\n{old}=======\n{old}    check({number})\n>>>>>>> REPLACE\n")
    };
    let text: String = (0..230_000).map(line).collect();
    bench.write("one", block(1));
    bench.write("many", (0..1000).map(|number| block(1 + 229 * number)).collect::<String>());
    bench.write("a.py", &text);
    bench.run("ctx-unpack many --diff -o patch");
    for dir in ["1", "2", "3"] {
        std::fs::create_dir(bench.path(dir)).unwrap();
    }
    let ten = " a.py".repeat(10);
    bench.race(
        ("`ctx-unpack --into`, 1,000 edits of a 10 MB file", "cp a.py 1; ctx-unpack many --into 1"),
        &[
            ("the same with one edit", "cp a.py 2; ctx-unpack one --into 2"),
            ("`git apply`, given exact hunks", "cp a.py 3; git -C 3 apply ../patch"),
            ("`awk`, reading its lines ten times", &format!("awk END{{}}{ten}")),
        ],
    );
}
