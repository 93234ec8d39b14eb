//! What `push`, `pull`, `list` and `gc` carry, and when pins move.

use super::{Team, on_each_remote};
use crate::common::{eventually, noise, prose};

on_each_remote!(
    entries_travel_with_all_that_belongs_to_them,
    pins_move_only_from_where_they_were_seen,
    a_push_with_no_id_sends_only_pins_that_are_there,
    a_pull_keeps_a_change_that_was_not_pushed,
    a_small_edit_sends_little,
    gc_drops_what_nothing_reaches,
);

fn entries_travel_with_all_that_belongs_to_them(team: &Team) {
    let empty = team.add("a", "", "--tag nothing --allow-empty");
    let style = team.add("a", prose(300_000), "--tag one --tag twö --ttl 7d");
    let rules = team.add("a", "Be brief.", &format!("--ref {style} --ref {empty}"));
    team.add("a", prose(300_000), &format!("--ttl 7d --ref {rules}"));
    team.on("a", &format!("pin rules {rules}")).ok();
    let (listed, loose) = (team.on("a", "list --json").ok(), team.add("a", noise(1, 70_000), ""));

    assert_eq!(team.on("a", "push --all $R").ok(), format!("{rules}\n{style}\n{empty}\n"));
    assert_eq!(team.on("b", "list --remote $R --json").ok(), listed);
    assert_eq!(team.on("b", "pull $R").ok(), format!("{rules}\n{style}\n{empty}\n"));
    assert_eq!(team.on("b", "list --json").ok(), listed);
    assert_eq!(team.on("b", "get --expand rules").ok(), team.on("a", "get --expand rules").ok());
    for words in ["--tag one", "rules --expand", &style[..12]] {
        let here = team.on("a", &format!("list {words}")).ok();
        assert_eq!(team.on("c", &format!("list --remote $R {words}")).ok(), here);
    }

    team.on("b", &format!("pull $R {loose}")).fails(1, &[&loose, "not in"]);
    team.on("a", &format!("push $R {loose}")).ok();
    assert_eq!(team.fresh(&loose), noise(1, 70_000));
    // Metadata alone travels too, and a push with no news writes nothing.
    team.add("b", "Be brief.", "--tag later");
    team.on("b", "push $R rules").ok();
    let head = team.read("head");
    team.on("a", "push --all $R").ok();
    assert_eq!(team.read("head"), head);
    team.on("a", "pull $R rules").ok();
    assert!(team.on("a", "list --tag later").line().starts_with(&rules));
    team.on("b", "verify").ok();
}

fn pins_move_only_from_where_they_were_seen(team: &Team) {
    let one = team.pin("a", "rules", "one");
    team.on("a", "push $R rules").ok();
    let stranger = team.pin("b", "rules", "stranger");
    team.pin("b", "other", "other");
    team.on("b", "push --all $R").fails(1, &["ctx:rules", &one, "--force"]);
    team.on("b", "list --remote $R other").fails(1, &["not in"]);
    team.on("b", "pull --force $R")
        .says(0, &[&format!("moved ctx:rules from {stranger} to {one}")]);

    let two = team.pin("b", "rules", "two");
    team.on("b", "push $R/ rules").says(0, &[&format!("from {one} to {two}")]);
    // A pin that only comes along is no reason to refuse, and is not taken back.
    let task = team.add("a", "task", "--ref rules");
    team.on("a", &format!("push --force $R {task}")).says(0, &["ctx:rules is newer"]);
    team.on("a", "push $R rules").fails(1, &[&two]);
    team.pin("a", "rules", "three");
    team.on("a", "list --remote $R").ok();
    team.on("a", "push $R rules").fails(1, &[&two]);
    assert_eq!(team.fresh("rules"), b"two");
    team.sync("a", "push --force $R rules");
    assert_eq!(team.fresh("rules"), b"three");

    team.on("a", "unpin --remote $R rules").ok();
    team.on("a", "unpin --remote $R rules").fails(1, &["not in"]);
    team.on("b", "pull $R").fails(1, &["no pins"]);
    assert_eq!(team.on("a", "get rules").ok(), "three");
}

fn a_push_with_no_id_sends_only_pins_that_are_there(team: &Team) {
    team.pin("a", "rules", "one");
    team.pin("a", "payroll", "another project");
    team.on("a", "push $R").fails(1, &["not pushed", "ctx:payroll", "ctx:rules", "--all"]);
    team.on("a", "push $R rules").ok();
    let two = team.pin("a", "rules", "two");
    team.on("a", "pin alias rules").ok();
    let run = team.on("a", "push $R");
    assert_eq!((run.status, run.text()), (0, format!("{two}\n")));
    assert!(run.stderr.contains("ctx:alias") && run.stderr.contains("ctx:payroll"));
    assert_eq!(team.on("b", "list --remote $R | cut -f 2,5").ok(), "3\t-\n3\trules\n");
    team.on("a", "push --all $R").ok();
    assert_eq!(team.fresh("payroll"), b"another project");
}

fn a_pull_keeps_a_change_that_was_not_pushed(team: &Team) {
    team.pin("a", "rules", "one");
    let task = team.add("a", "task", "--ref rules");
    team.on("a", &format!("push $R {task}")).ok();
    team.on("b", "pull $R").ok();
    let ours = team.pin("b", "rules", "ours");
    team.on("b", &format!("pull $R {task}")).says(0, &["ctx:rules is newer here"]);
    team.on("b", "pull $R").fails(1, &["ctx:rules", &ours, "not pushed", "--force"]);
    team.pin("a", "rules", "theirs");
    team.pin("a", "other", "other");
    team.sync("a", "push --all $R");
    for words in ["pull $R", "pull $R rules other"] {
        team.on("b", words).fails(1, &["ctx:rules", &ours, "nothing was pulled"]);
    }
    team.on("b", "get other").fails(1, &["not in"]);
    assert_eq!(team.on("b", "get rules").ok(), "ours");
    team.sync("b", "pull --force $R");
    // A pin that has only been pulled follows the remote.
    team.pin("a", "rules", "later");
    team.sync("a", "push $R");
    team.sync("b", "pull $R");
    assert_eq!(team.on("b", "get rules").ok(), "later");
}

fn a_small_edit_sends_little(team: &Team) {
    let mut content = noise(2, 10_000_000);
    team.pin("a", "big", &content);
    team.sync("a", "push --all $R");
    let (size, count) = (team.size(), team.objects("").len());
    assert!(size < 10_200_000 && count < 8, "{size} bytes in {count} objects");
    // From a store that has never seen the first version.
    content.splice(5_000_000..5_000_010, *b"a small edit");
    team.pin("b", "big", &content);
    team.sync("b", "push --force --all $R");
    assert!(team.size() - size < 100_000, "{}", team.size() - size);
    assert!(team.fresh("big") == content);
}

fn gc_drops_what_nothing_reaches(team: &Team) {
    let shared = noise(3, 400_000);
    let brief = team.add("a", [&shared[..], &noise(4, 900_000)].concat(), "--ttl 1h");
    let held = team.add("a", "held", "--ttl 1h");
    let loose = team.add("a", "loose", "");
    let kept = team.add("a", &shared, &format!("--ref {held}"));
    team.on("a", &format!("pin kept {kept}")).ok();
    team.on("a", &format!("push $R {brief} {loose} kept")).ok();
    let short = format!(
        "ctx-store --store a.db push $R {loose} $(echo x | ctx-store --store a.db add --ttl 2s)"
    );
    // On a busy machine the entry may expire before it is pushed.
    let mut short_lived = String::new();
    eventually("a push in time", || {
        short_lived = team.sandbox.sh(&short).text().lines().nth(1).unwrap_or("").into();
        !short_lived.is_empty()
    });
    eventually("expiry", || !team.on("a", "list --remote $R").ok().contains(&short_lived));
    team.on("b", &format!("pull $R {short_lived}")).fails(1, &["not in"]);

    let before = team.objects("");
    assert_eq!(team.on("b", "gc --remote $R -n").line(), short_lived);
    assert_eq!(team.objects(""), before);
    assert_eq!(team.on("b", "gc --remote $R").line(), short_lived);
    assert_eq!(team.on("b", "gc --remote $R --unpinned").ok(), format!("{brief}\n{loose}\n"));
    assert!(team.size() < 410_000, "{:?}", team.objects(""));
    assert_eq!(team.on("b", "gc --remote $R --unpinned").ok(), "");
    assert_eq!((team.fresh("kept"), team.fresh(&held)), (shared, b"held".into()));

    // More strays than one page of a listing holds. What is not ours stays.
    let strays = (0..1100).map(|number| format!("packs/{number:032x}"));
    team.plant(strays.chain(["packs/notes.txt".into()]).map(|key| (key, vec![0])));
    team.on("b", "gc --remote $R").ok();
    assert_eq!(team.objects("packs/0000000000").len(), 1100);
    team.on("b", "gc --remote $R --grace 0").ok();
    assert_eq!((team.objects("packs/0000000000").len(), team.objects("packs/notes").len()), (0, 1));
    assert_eq!(team.fresh(&held), b"held");
}

#[test]
fn a_large_entry_goes_in_several_commits() {
    let (team, content) = (Team::with_directory(), noise(5, 75_000_000));
    team.sandbox.write("large", &content);
    let id = team.on("a", "add large").line();
    team.on("a", &format!("push $R {id}")).ok();
    assert_eq!(team.objects("indexes").len(), 2);
    assert!(!String::from_utf8(team.read("head")).unwrap().contains("unfinished"));
    assert!(team.fresh(&id) == content);
}

#[test]
fn many_pushes_leave_few_objects_to_read() {
    let team = Team::with_directory();
    let script = "S='ctx-store --store a.db'; i=0; while [ $i -lt 24 ]; do i=$((i + 1))
        $S pin pin$i $(echo $i | $S add) && $S push $R pin$i >/dev/null || exit; done";
    team.sandbox.sh(script).ok();
    assert!(team.objects("catalogs").len() < 16);
    team.on("a", "gc --remote $R").ok();
    assert!(team.objects("").len() < 10, "{:?}", team.objects(""));
    assert_eq!(team.on("b", "pull $R").ok().lines().count(), 24);
}

#[test]
fn a_store_behind_a_server_pushes_and_pulls() {
    let team = Team::with_directory();
    team.pin("a", "theirs", noise(6, 300_000));
    team.on("a", "push --all $R").ok();
    let script =
        "mkfifo ready; ctx-store serve --memory --socket s >ready & read -r CTX_STORE <ready
        export CTX_STORE; ctx-store pull $R >/dev/null &&
        ctx-store pin ours $( (ctx-store get theirs; echo more) | ctx-store add) &&
        ctx-store push --all $R -o ids; status=$?; kill $!; wait; exit $status";
    team.sandbox.sh(script).ok();
    assert_eq!(team.fresh("ours"), [&noise(6, 300_000)[..], b"more\n"].concat());
}

#[test]
fn a_wrong_address_is_refused_and_makes_nothing() {
    let team = Team::with_directory();
    team.on("a", "push --all $R").fails(1, &["no pins"]);
    team.pin("a", "rules", "one");
    let before = team.sandbox.listing();
    team.on("a", "push rules").fails(2, &["the remote comes first", "./rules"]);
    team.on("a", "push $R nothing").fails(1, &["ctx:nothing"]);
    team.on("a", "push ''").fails(2, &["empty"]);
    for address in ["gs://team/ctx", "s3:/team", "s3://", "s3://a:b@team/x", "s3://team/a/../b"] {
        let run = team.on("a", &format!("push {address}"));
        assert!(run.status == 2 && !run.stderr.contains("keys"), "{address}: {}", run.stderr);
    }
    for words in ["pull $R", "list --remote $R", "gc --remote $R"] {
        team.on("a", words).fails(2, &["remote", "No such file"]);
    }
    team.on("a", "gc --remote $R --max-size 1M").fails(2, &["cannot be used"]);
    assert_eq!(team.sandbox.listing(), before);
}

#[test]
fn no_secret_reaches_a_remote_unasked() {
    let (team, mut rng) = (Team::with_directory(), fastrand::Rng::with_seed(1));
    let mut random = |count: usize| (0..count).map(|_| rng.alphanumeric()).collect::<String>();
    let token = format!("{}_{}", "ghp", random(36));
    let [begin, end] = ["BEGIN", "END"].map(|it| format!("-----{it} RSA PRIVATE {}-----", "KEY"));
    let key = format!("{begin}\n{}\n{}\n{end}\n", random(64), random(64));
    // The store hands content over in blocks of about 512 KiB.
    let large = [&prose(600_000)[..], b"\n", token.as_bytes(), b"\n", &noise(1, 600_000)].concat();
    let (with_key, clean) = (team.add("a", &key, ""), team.pin("a", "clean", "clean"));
    team.pin("a", "log", large);
    let referrer = team.add("a", "see the key", &format!("--ref {with_key}"));
    let tagged = team.add("a", "tagged", &format!("--tag {token}"));
    let refuses = |words: &str, place: &str| {
        let run = team.on("a", &format!("push $R {words}"));
        assert!(!run.stderr.contains(&token));
        run.fails(1, &[place, "nothing was sent", "--no-secret-check"]);
    };
    refuses("--all", "ctx:log");
    refuses("--force --repair clean log", "ctx:log");
    refuses(&referrer, &with_key);
    refuses(&tagged, "tags");
    team.on("a", &format!("pin {token} {clean}")).ok();
    refuses("clean", "pins");
    // Neither a new answer nor one that was kept here before.
    team.sandbox.write("answer", &token);
    for _ in 0..2 {
        assert_eq!(team.on("a", "run --remote $R cat answer").says(0, &["not shared"]), token);
    }
    assert_eq!(team.objects("").into_iter().map(|it| it.1).collect::<Vec<_>>(), ["lock", "head"]);

    team.on("a", &format!("push --no-secret-check $R {referrer}")).ok();
    assert_eq!(team.fresh(&with_key), key.as_bytes());
    team.on("a", "run --remote $R --no-secret-check cat answer").ok();
    assert_eq!(team.objects("results").len(), 1);
}

#[test]
fn an_import_moves_pins_if_asked() {
    let team = Team::with_directory();
    let (new, old) = (team.pin("a", "rules", "new"), team.pin("b", "rules", "old"));
    team.on("a", "export -o stream").ok();
    team.on("b", "import stream").says(0, &["is not moved", "--move-pins"]);
    assert_eq!(team.on("b", "get rules").ok(), "old");
    team.on("b", "import --move-pins stream").says(0, &[&format!("ctx:rules from {old} to {new}")]);
    assert_eq!(team.on("b", "get rules").ok(), "new");
    team.on("b", "import --move-pins stream").ok();
}
