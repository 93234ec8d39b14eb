//! On a real disk that is full, or nearly.

use super::transfer::stream;
use super::{id_of, sha256};
use crate::common::{Sandbox, noise};

/// Runs `script` with the store on a disk of `size`, and gives all that it prints.
fn on_disk(sandbox: &Sandbox, size: &str, script: &str) -> String {
    let script = format!(
        r#"set -e; mkdir d; mount -t tmpfs -o size={size} none d; export CTX_STORE=d/db; exec 2>&1
        fill() {{ cat /dev/zero >>d/fill 2>&- || :; }}
        free() {{ echo $(( $(stat -f -c '%a * %S' d) >> 20 )); }}
        serve() {{
            mkfifo ready; ctx-store serve --socket s >ready & trap "kill $!; wait" EXIT
            read -r CTX_STORE <ready
        }}
        {script}"#
    );
    let run = sandbox.run(&["unshare", "-rm", "sh", "-c", &script]);
    println!("{}", String::from_utf8_lossy(&run.stdout));
    run.ok()
}

/// A sandbox with the files `f0`, `f1` and so on, and their ids.
fn with_files(sizes: &[usize]) -> (Sandbox, Vec<String>) {
    let sandbox = Sandbox::new();
    let write = |(number, &size): (usize, &usize)| {
        let content = noise(number as u64, size);
        sandbox.write(format!("f{number}"), &content);
        id_of(content)
    };
    let ids = sizes.iter().enumerate().map(write).collect();
    (sandbox, ids)
}

#[test]
#[ignore = "needs unshare, and the right to make namespaces"]
fn gc_frees_more_than_the_disk_has_left() {
    for before in [":", "fill", "serve; ctx-store list >/dev/null; fill"] {
        let (sandbox, ids) = with_files(&[1_300_000; 10]);
        let script = format!(
            "ctx-store add f? >/dev/null; {before}
            ctx-store gc -n --max-size 8M; ctx-store gc --max-size 8M; ctx-store verify
            test $(stat -c %s d/db) -le 8388608; test $(free) -ge 4; ctx-store list | wc -l"
        );
        let dropped = ids[..5].join("\n");
        assert_eq!(on_disk(&sandbox, "16m", &script), format!("{dropped}\n{dropped}\n5\n"));
    }
}

#[test]
#[ignore = "needs unshare, and the right to make namespaces"]
fn a_store_shrinks_again_and_again_on_a_disk_with_no_byte_left() {
    let (sandbox, ids) = with_files(&[3_000_000, 10, 2_000_000, 1_000_000]);
    let [large, tiny, pinned, kept] = &ids[..] else { unreachable!() };
    let script = format!(
        "ctx-store add f0 f1 f2 >/dev/null; ctx-store add --ref {large} f3 >/dev/null
        ctx-store pin p {pinned}; ctx-store pin k {kept}
        fill; ctx-store rm {tiny}; fill; ctx-store unpin p; fill; ctx-store rm -f {large}; free
        fill; ctx-store gc --unpinned; ctx-store verify; ctx-store get --expand k | cmp - f3"
    );
    assert_eq!(on_disk(&sandbox, "12m", &script), format!("3\n{pinned}\n"));
}

#[test]
#[ignore = "needs unshare, and the right to make namespaces"]
fn many_small_entries_go_from_a_full_disk() {
    let names: Vec<String> = (0..5000).map(|number| number.to_string()).collect();
    let entry = |at: usize| (&*names[at], names.get(at + 1).map(sha256).into_iter().collect());
    let sandbox = Sandbox::new();
    sandbox.write("stream", stream((0..names.len()).map(entry)));
    for (round, command) in ["gc --unpinned >/dev/null", "rm $(cat ids)"].iter().enumerate() {
        let script = format!(
            "ctx-store import stream >ids; fill; ctx-store {command}; ctx-store verify
            ctx-store list; test $(stat -c %s d/db) -lt 100000; echo {round}; umount d; rmdir d"
        );
        assert_eq!(on_disk(&sandbox, "8m", &script), format!("{round}\n"));
    }
}

#[test]
#[ignore = "needs unshare, and the right to make namespaces"]
fn an_add_that_fits_once_but_not_twice_leaves_the_disk_as_it_was() {
    for before in [":", "serve"] {
        let (sandbox, ids) = with_files(&[10, 7_000_000, 20_000_000, 4_000_000]);
        let script = format!(
            "{before}; ctx-store add f0; ctx-store add f1 2>err || free; grep -c 'No space.*twice' err
            ctx-store add f2 2>&- || free; ctx-store add f3; free; ctx-store verify"
        );
        let expected = format!("{}\n11\n1\n11\n{}\n7\n", ids[0], ids[3]);
        assert_eq!(on_disk(&sandbox, "12m", &script), expected);
    }
}

#[test]
#[ignore = "needs unshare, and the right to make namespaces"]
fn input_from_a_pipe_needs_no_room_for_a_third_copy() {
    for before in [":", "serve"] {
        let (sandbox, ids) = with_files(&[9_000_000]);
        let script = format!("{before}; cat f0 | ctx-store add; test $(free) -ge 12");
        assert_eq!(on_disk(&sandbox, "24m", &script), format!("{}\n", ids[0]));
    }
}

#[test]
#[ignore = "needs unshare, and the right to make namespaces"]
fn what_is_added_between_the_steps_of_a_removal_is_whole() {
    let (sandbox, ids) = with_files(&[4_000_000, 3_000_000]);
    // Each part shares its chunks with the entry that is on its way out. The parts may take the room
    // that the removal's next step needs, which it then says.
    let script = format!(
        "ctx-store add f0 f1 >/dev/null; split -b 200000 f0 part; fill
        ctx-store rm {} 2>said & rm=$!
        for part in $(ls -r part*); do ctx-store add $part 2>&- || :; done >added
        wait $rm || grep -q 'No space' said; test -s added; ctx-store verify; ctx-store get $(cat added) >/dev/null",
        ids[0]
    );
    assert_eq!(on_disk(&sandbox, "12m", &script), "");
}

#[test]
#[ignore = "needs unshare, and the right to make namespaces"]
fn a_large_store_is_ready_for_another_program_to_fill_a_roomy_disk() {
    let (sandbox, ids) = with_files(&[9_000_000]);
    let script = "ctx-store add f0 >/dev/null; mount -o remount,size=10m d; fill
        ctx-store gc --unpinned; free";
    assert_eq!(on_disk(&sandbox, "1g", script), format!("{}\n9\n", ids[0]));
}

#[test]
#[ignore = "needs unshare, and the right to make namespaces"]
fn a_store_with_no_reserve_says_how_little_room_it_needs_and_that_is_enough() {
    for command in ["rm $id", "gc --unpinned >/dev/null"] {
        let (sandbox, _) = with_files(&[4_000_000, 3_000_000]);
        let script = format!(
            "id=$(ctx-store add f0); ctx-store pin kept $(ctx-store add f1); rm d/db-reserve; fill
            cp d/db before; ctx-store {command} 2>err || grep -c 'No space.*512 KiB' err
            cmp d/db before; truncate -s -512K d/fill; ctx-store {command}
            ctx-store verify; ctx-store get kept | cmp - f1; ctx-store list | wc -l"
        );
        assert_eq!(on_disk(&sandbox, "16m", &script), "1\n1\n");
    }
}

#[test]
#[ignore = "needs unshare, and the right to make namespaces"]
fn a_write_that_does_not_fit_in_a_new_store_leaves_the_disk_free() {
    // The larger one waits on the store's disk, and the smaller one in memory.
    for (size, disk) in [(7_000_000, 4), (10_000_000, 12)] {
        for (before, words) in [(":", "pull team"), ("serve", "pull team"), (":", "add f0")] {
            let (sandbox, _) = with_files(&[size]);
            let script = format!(
                "S='ctx-store --store far'; $S pin p $($S add f0); $S push team p >/dev/null; {before}
                ctx-store {words} 2>err || grep -c 'No space' err; ctx-store list
                test $(free) -ge $(({disk} - 1))"
            );
            assert_eq!(on_disk(&sandbox, &format!("{disk}m"), &script), "1\n", "{before}; {words}");
        }
    }
}

#[test]
#[ignore = "needs unshare, and the right to make namespaces"]
fn a_remote_shrinks_on_a_disk_with_no_byte_left() {
    let (sandbox, ids) = with_files(&[3_000_000, 2_000_000, 4_000_000, 20_000_000]);
    // The second pack has both garbage and content that stays. It can be copied once the first has gone.
    let script =
        "export CTX_STORE=far; for n in 0 1 2 3; do ctx-store pin p$n $(ctx-store add f$n); done
        ctx-store push d/r p0 >/dev/null; ctx-store push d/r p1 p2 >/dev/null; before=$(free)
        ctx-store push d/r p3 2>err || grep -c 'No space' err; test $(free) = $before
        for pin in p0 p2; do fill; ctx-store unpin --remote d/r $pin; done
        fill; ctx-store gc --remote d/r --unpinned; free
        CTX_STORE=new; ctx-store pull d/r; ctx-store get p1 | cmp - f1";
    let expected = format!("1\n{}\n{}\n6\n{}\n", ids[0], ids[2], ids[1]);
    assert_eq!(on_disk(&sandbox, "18m", script), expected);
}

#[test]
#[ignore = "needs unshare, and the right to make namespaces"]
fn a_remote_that_cannot_shrink_says_how_much_room_it_needs_and_that_is_enough() {
    let (sandbox, ids) = with_files(&[3_000_000, 2_000_000]);
    let script = format!(
        "export CTX_STORE=far; ctx-store add f0 >/dev/null; ctx-store pin kept $(ctx-store add f1)
        ctx-store push d/r {} kept >/dev/null; rm d/r/reserve; fill
        gc() {{ ctx-store gc --remote d/r --unpinned 2>err; }}
        gc || truncate -s -$(sed -n 's/.*No space.*free \\([0-9]*\\) KiB.*/\\1/p' err)K d/fill
        gc || grep -c 'No space.*free 10 MiB' err; truncate -s -10M d/fill; gc; free
        CTX_STORE=new; ctx-store pull d/r >/dev/null; ctx-store get kept | cmp - f1",
        ids[0]
    );
    assert_eq!(on_disk(&sandbox, "20m", &script), format!("{}\n1\n12\n", ids[0]));
}
