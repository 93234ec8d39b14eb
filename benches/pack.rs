//! `ctx-pack`, on the Rust files of the crates that Cargo has unpacked.

use std::fs;
use std::path::PathBuf;

use crate::race::Bench;

/// Files of ordinary size, in a fixed order.
pub fn rust_files() -> Vec<PathBuf> {
    let home = std::env::var_os("CARGO_HOME")
        .map_or_else(|| std::env::home_dir().unwrap().join(".cargo"), PathBuf::from);
    let walk = ignore::WalkBuilder::new(home.join("registry/src"))
        .max_filesize(Some(200_000))
        .sort_by_file_path(Ord::cmp)
        .build();
    walk.flatten()
        .map(ignore::DirEntry::into_path)
        .filter(|path| path.extension().is_some_and(|it| it == "rs"))
        .collect()
}

pub fn pack(bench: &Bench) {
    let (files, mut bytes) = (&rust_files()[..2500], 0);
    for file in files {
        // The crate's folder and below.
        let inside: PathBuf = file.iter().skip_while(|part| *part != "registry").skip(3).collect();
        let copy = bench.path("tree").join(inside);
        fs::create_dir_all(copy.parent().unwrap()).unwrap();
        bytes += fs::copy(file, copy).unwrap();
    }
    let job = |tool: &str| format!("`{tool}`, {} files, {:.0} MB", files.len(), bytes as f64 / 1e6);
    bench.race((&job("ctx-pack"), "ctx-pack tree"), &[("files-to-prompt", "files-to-prompt tree")]);
    bench.race(
        (&job("ctx-pack --stats"), "ctx-pack tree --stats"),
        &[("repomix", "repomix tree -o /dev/null")],
    );
}

/// Has this program make the packs for `library`, so that each count has a process of its own.
const REPEAT: &str = "--packs=";

pub fn library(bench: &Bench) {
    let (files, mut bytes) = (&rust_files()[..100], 0);
    fs::create_dir(bench.path("tree")).unwrap();
    for (index, file) in files.iter().enumerate() {
        bytes += fs::copy(file, bench.path(&format!("tree/{index}.rs"))).unwrap();
    }
    std::os::unix::fs::symlink(std::env::current_exe().unwrap(), bench.path("packs")).unwrap();
    let line = |count: u32| format!("{} {REPEAT}{count}", bench.path("packs").display());
    let job =
        format!("1,000 packs in one process, {} files, {:.1} MB", files.len(), bytes as f64 / 1e6);
    bench.race((&job, &line(1000)), &[("10 packs", &line(10))]);
}

/// Gives whether it was asked.
pub fn repeat_if_asked() -> bool {
    let count = std::env::args().find_map(|it| it.strip_prefix(REPEAT)?.parse::<u32>().ok());
    let builder = ctxpipe::pack::Builder::new().text("task", "Review this.").path("tree");
    for _ in 0..count.unwrap_or(0) {
        std::hint::black_box(builder.build().unwrap());
    }
    count.is_some()
}
