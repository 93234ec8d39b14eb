//! Expiry, references and `gc`.

use std::time::Duration;

use super::transfer::stream;
use super::{id_of, on_each_store, sha256, with_file};
use crate::common::noise;

fn lines(ids: &[&String]) -> String {
    ids.iter().map(|id| format!("{id}\n")).collect()
}

#[test]
fn what_has_expired_is_not_served_unless_something_keeps_it() {
    on_each_store(|sandbox| {
        let [lost, pinned, deep, longer, for_ever] =
            ["lost", "pinned", "deep", "longer", "for ever"]
                .map(|it| sandbox.add(it, "--ttl 3s --tag old"));
        sandbox.store(&format!("pin keep {pinned}")).ok();
        let middle = sandbox.add("middle", &format!("--ttl 3s --ref {deep}"));
        let top = sandbox.add("top", &format!("--ref {middle}"));
        for (content, flags) in [("longer", "--ttl 1h"), ("for ever", "")] {
            sandbox.add(content, flags);
            sandbox.add(content, "--ttl 1ms");
        }
        sandbox.add("again", "--ttl 1ms --tag old");
        std::thread::sleep(Duration::from_secs(3));

        for command in ["get", "list", "pin name", "export", "rm"] {
            sandbox.store(&format!("{command} {lost}")).fails(1, &["not in"]);
        }
        let again = sandbox.add("again", "--tag new");
        assert!(sandbox.store(&format!("list {again}")).ok().ends_with("\t-\tnew\n"));
        let served = [&pinned, &deep, &longer, &for_ever, &middle, &top, &again];
        assert_eq!(sandbox.ids(), served.map(String::clone));
        assert_eq!((sandbox.stat("entries"), sandbox.stat("expired")), (7, 1));
        assert_eq!(sandbox.store("gc").ok(), lines(&[&lost]));
        assert_eq!(sandbox.store(&format!("get {deep} {pinned}")).ok(), "deep\n\n---\n\npinned");

        sandbox.sh(&format!("ctx-store unpin keep && ctx-store rm {top}")).ok();
        assert_eq!(sandbox.ids(), [longer, for_ever, again]);
        assert_eq!(sandbox.store("gc").ok().lines().count(), 3);
    });
}

#[test]
fn references_expand_depth_first_and_once_each() {
    on_each_store(|sandbox| {
        let d = sandbox.add("d", "");
        let [b, c] = ["b", "c"].map(|it| sandbox.add(it, &format!("--ref {d}")));
        let a = sandbox.add("a", &format!("--ref {b} --ref {c}"));
        sandbox.add("d", &format!("--ref {a} --ref {d}"));
        let get =
            |ids: &str| sandbox.store(&format!("get --expand {ids}")).ok().replace("\n\n", " ");
        assert_eq!(get(&a), "a b d c");
        assert_eq!(get(&c), "c d a b");
        assert_eq!(get(&format!("{b} {c}")), "b d a --- c");
        assert_eq!(sandbox.store("gc --unpinned").ok().lines().count(), 4);
    });
}

#[test]
fn a_chain_of_ten_thousand_expands_and_is_kept_by_its_head() {
    let links: Vec<String> = (0..10_000).map(|link| link.to_string()).collect();
    let next = |link: usize| links.get(link + 1).map(sha256).into_iter().collect();
    let chain = stream((0..links.len()).map(|link| (&*links[link], next(link))));
    on_each_store(|sandbox| {
        sandbox.pipe(&chain, &["ctx-store", "import"]).ok();
        sandbox.store(&format!("pin head {}", id_of("0"))).ok();
        assert_eq!(sandbox.store("gc --unpinned").ok(), "");
        assert!(sandbox.store("get --expand head").ok() == links.join("\n\n"));
        let sections = sandbox.sh("ctx-pack --expand ctx:head | ctx-pack --list").ok();
        assert_eq!(
            (sections.lines().count(), sections.lines().last()),
            (10_000, Some(&*id_of("9999")))
        );
    });
}

#[test]
fn gc_drops_the_least_recently_used_and_only_as_many_as_it_must() {
    const SIZE: usize = 400_000;
    on_each_store(|sandbox| {
        let add = |seed: u64, flags: &str| sandbox.add(noise(seed, SIZE), flags);
        let [pinned, target, read, cycle, unused, added_again] =
            [0, 1, 2, 3, 4, 5].map(|seed| add(seed, ""));
        sandbox.store(&format!("pin keep {pinned}")).ok();
        let other_half = add(6, &format!("--ref {cycle}"));
        add(3, &format!("--ref {other_half}"));
        sandbox.store(&format!("get {read}")).bytes();
        add(5, "");
        let referrer = add(7, &format!("--ref {target}"));

        for expected in [
            vec![&unused],
            vec![&other_half, &cycle],
            vec![&read],
            vec![&added_again],
            vec![&referrer],
            vec![&target],
        ] {
            let before = sandbox.stat("stored_bytes");
            let gc = format!("gc --max-size {}", before - SIZE as u64 / 2);
            assert_eq!(sandbox.store(&format!("{gc} --dry-run")).ok(), lines(&expected));
            assert_eq!(sandbox.stat("stored_bytes"), before);
            assert_eq!(sandbox.store(&gc).ok(), lines(&expected));
        }
        sandbox.store("gc --max-size 100k").fails(1, &["--max-size is 102400", "pinned"]);
        assert!(sandbox.store("get keep").bytes() == noise(0, SIZE));
        sandbox.store("verify").ok();
    });
}

#[test]
fn space_goes_back_to_the_disk_and_shared_chunks_stay() {
    let sandbox = with_file();
    let (shared, size) =
        (noise(1, 300_000), || sandbox.sh("cat db* | wc -c").line().parse::<u64>().unwrap());
    let kept = sandbox.add(&shared, "");
    let small = size();
    let large = sandbox.add([shared.clone(), noise(2, 5_000_000)].concat(), "");
    assert!(size() > 5_000_000);
    sandbox.store(&format!("pin keep {kept}")).ok();
    assert_eq!(sandbox.store("gc --unpinned").line(), large);
    assert!(size() < small + 50_000, "{} after {small}", size());
    assert!(sandbox.store("get keep").bytes() == shared);
}
