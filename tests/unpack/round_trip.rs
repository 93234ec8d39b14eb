//! Random trees, through a pack and back.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use crate::common::{Sandbox, pick};

const NAMES: &[&[u8]] = &[
    b"a",
    b"b.py",
    b"c.md",
    b"d.diff",
    b" ",
    b"%41",
    b"-->",
    b"\"",
    b"&amp;",
    b"\n",
    b"\t",
    b"\xff",
    b"\\",
    b" SKIPPED: ",
    b"=",
    b"'",
    b"<!",
    b":1-2",
    b"#",
    b"\xc3\xa9",
    b"`",
    b".toon",
];
const PIECES: &[&[u8]] = &[
    b"\n",
    b"\n",
    b"\n",
    b"\r\n",
    b"\r",
    b"text",
    b" ",
    b"\xe9",
    b"\xef\xbb\xbf",
    b"```",
    b"```sh\n",
    b"````\n",
    b"~~~\n",
    b"## b.py\n",
    b"<!-- SECTION: a -->\n",
    b"<!-- /SECTION: a -->\n",
    b"<!-- NO EOL -->\n",
    b"<document path=\"a\">\n",
    b"</document>",
    b"</file>\n",
    b"<![CDATA[",
    b"]]>",
    b"{\"name\":\"a\",\"text\":\"\"}\n",
    b"--- a/x\n",
];
/// These may be in a new file, but must not come into one that is there.
const SIGNS: &[&[u8]] = &[b"[TOON]\n", b"12|", b"[lines 1-2 cut]\n"];

type Files = BTreeMap<PathBuf, Vec<u8>>;

fn text(rng: &mut fastrand::Rng, pieces: &[&[u8]]) -> Vec<u8> {
    (0..rng.usize(..8)).flat_map(|_| pick(rng, pieces)).copied().collect()
}

fn tree(rng: &mut fastrand::Rng, pieces: &[&[u8]]) -> Files {
    let file = |index: usize| {
        let mut path = format!("{}{index}_", pick(rng, &["", "d/", "d/e f/"])).into_bytes();
        path.extend((0..rng.usize(..4)).flat_map(|_| pick(rng, NAMES)));
        (OsStr::from_bytes(&path).into(), text(rng, pieces))
    };
    (0..40).map(file).collect()
}

fn write(sandbox: &Sandbox, dir: &str, files: &Files) {
    files.iter().for_each(|(path, text)| sandbox.write(Path::new(dir).join(path), text));
}

fn read(sandbox: &Sandbox, dir: &str) -> Files {
    let root = sandbox.path(dir);
    let paths = ignore::WalkBuilder::new(&root).standard_filters(false).build();
    let files = paths.map(|it| it.unwrap().into_path()).filter(|path| path.is_file());
    files.map(|path| (path.strip_prefix(&root).unwrap().into(), sandbox.read(&path))).collect()
}

#[test]
fn a_pack_unpacks_to_the_same_bytes() {
    for seed in 0..12 {
        for format in ["sections", "xml", "markdown", "json"] {
            let (sandbox, mut pieces) = (Sandbox::new(), [PIECES, SIGNS].concat());
            // Only JSON can carry bytes that are not UTF-8.
            pieces.retain(|piece| format == "json" || str::from_utf8(piece).is_ok());
            let mut files = tree(&mut fastrand::Rng::with_seed(seed), &pieces);
            // A saved pack in a directory is not packed again.
            files.retain(|_, text| {
                !format::sections(text)
                    .next()
                    .is_some_and(|it| it.is_ok_and(|it| it.flaw.is_none()))
            });
            write(&sandbox, "dir", &files);
            let dedup = if seed % 2 == 0 { "--dedup" } else { "" };
            let pack = format!("ctx-pack -q dir --format {format} {dedup}");
            let run = sandbox.sh(&format!("{pack} | ctx-unpack --into {format}"));
            assert_eq!(run.status, 0, "seed {seed}, {format}: {}", run.stderr);
            let back = read(&sandbox, &format!("{format}/dir"));
            for (path, text) in &files {
                assert_eq!(
                    back.get(path),
                    Some(text),
                    "seed {seed}, {format}, {path:?}: {}",
                    run.stderr
                );
            }
            assert_eq!(back.len(), files.len());
            assert_eq!(sandbox.sh(&format!("{pack} | ctx-unpack --diff")).ok(), "");
        }
    }
}

#[test]
#[ignore = "needs git"]
fn git_makes_of_the_patch_what_into_writes() {
    for seed in 0..8 {
        let (sandbox, rng) = (Sandbox::new(), &mut fastrand::Rng::with_seed(seed));
        let new = tree(rng, &PIECES[..7]);
        let mut old = new.clone();
        old.retain(|_, _| rng.bool());
        old.values_mut().for_each(|old| *old = text(rng, &PIECES[..7]));
        write(&sandbox, "new", &new);
        ["repo/sub", "written"].iter().for_each(|dir| write(&sandbox, dir, &old));
        let script = "set -e; ctx-pack -q new >pack; git init -q repo; unpack='ctx-unpack --force --strip-prefix new'
            $unpack --into written <pack
            $unpack --into repo/sub --diff <pack | git -C repo apply --directory sub";
        let run = sandbox.sh(script);
        assert_eq!(run.status, 0, "seed {seed}: {}", run.stderr);
        let written = read(&sandbox, "written");
        assert!(written == read(&sandbox, "repo/sub"), "seed {seed}");
        // A file that was there keeps its own line ends.
        let bare = |text: &[u8]| Vec::from_iter(text.iter().copied().filter(|&it| it != b'\r'));
        for (path, text) in &new {
            assert_eq!(bare(&written[path]), bare(text), "seed {seed}");
            assert!(old.contains_key(path) || written[path] == *text, "seed {seed}");
        }
    }
}

#[test]
#[ignore = "needs git"]
fn the_patch_applies_in_a_subdirectory_of_a_repository() {
    let reply = "First:\n```diff\ndiff --git a/a.py b/a.py\n--- a/a.py\n+++ b/a.py\n@@ -9 +9 @@\n \
        one\n-two\n+2\n+2.5\n```\nThen:\n```diff\n--- b.py\n+++ b.py\n@@\n-b\n+B\n\
        diff --git a/c b/d\nrename from c\nrename to d\ndiff --git a/e b/e\nnew file mode 100644\n```\n";
    for flags in ["--diff", "--fence diff"] {
        let sandbox = Sandbox::new();
        sandbox.write("reply", reply);
        let script = format!(
            "git init -q; mkdir sub; cd sub; printf 'one\\ntwo\\nthree\\n' >a.py; echo b >b.py
            echo c >c; chmod +x c; ctx-unpack {flags} <../reply | git apply; ls -F; cat *"
        );
        let expected = "a.py\nb.py\nd*\ne\none\n2\n2.5\nthree\nB\nc\n";
        assert_eq!(sandbox.sh(&script).ok(), expected, "{flags}");
    }
}

#[test]
#[ignore = "needs git"]
fn a_diff_for_another_directory_gets_true_counts() {
    let sandbox = Sandbox::new();
    sandbox.write("repo/a", "0\n1\n2\n3\n");
    sandbox.write("reply", "```diff\n--- a/a\n+++ b/a\n@@ -2,1 +2,1 @@\n 1\n-2\n+x\n+y\n 3\n```\n");
    let script = "git init -q repo; ctx-unpack --fence diff reply | git -C repo apply; cat repo/a";
    assert_eq!(sandbox.sh(script).ok(), "0\n1\nx\ny\n3\n");
}
