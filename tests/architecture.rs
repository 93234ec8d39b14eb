//! The shape of the code: the map in the manual is true, and no files import each other.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use regex::Regex;

use crate::common::project;

fn crates() -> Vec<PathBuf> {
    fs::read_dir(project().join("crates"))
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .filter(|path| path.is_dir())
        .collect()
}

fn name_of(dir: &Path) -> String {
    dir.file_name().unwrap().to_str().unwrap().into()
}

#[test]
fn the_map_lists_every_crate_and_what_it_uses() {
    let page = fs::read_to_string(project().join("docs/architecture.md")).unwrap();
    let row = Regex::new(r"(?m)^\| `crates/([a-z]+)/` \|.*\|(.*)\|$").unwrap();
    let listed: BTreeMap<String, BTreeSet<String>> = (row.captures_iter(&page))
        .map(|row| (row[1].into(), row[2].split('`').skip(1).step_by(2).map(Into::into).collect()))
        .collect();
    let names: BTreeSet<String> = crates().iter().map(|dir| name_of(dir)).collect();
    let uses = |dir: &PathBuf| {
        let manifest = fs::read_to_string(dir.join("Cargo.toml")).unwrap();
        assert!(manifest.contains("[lints]\nworkspace = true"), "{dir:?} escapes the lints");
        assert!(!manifest.contains("\nclap"), "{dir:?} knows the command line");
        let section = manifest.split("\n[").find(|it| it.starts_with("dependencies]"));
        let keys = section.unwrap_or("").lines().filter_map(|line| line.split(['.', ' ']).next());
        let ours = keys.filter(|&key| key != "base" && names.contains(key));
        (name_of(dir), ours.map(Into::into).collect())
    };
    assert_eq!(listed, crates().iter().map(uses).collect());
}

#[test]
fn each_feature_builds_only_what_it_needs() {
    let built = |feature: &str| {
        let mut cargo = Command::new(env!("CARGO"));
        cargo.args("tree --locked -p ctxpipe -e normal,build --prefix none".split(' '));
        cargo.args(["--no-default-features", "--features", feature]).current_dir(project());
        let output = cargo.output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        let tree = String::from_utf8(output.stdout).unwrap();
        tree.lines()
            .map(|line| line.split(' ').next().unwrap().into())
            .collect::<BTreeSet<String>>()
    };
    for (feature, ours) in [
        ("toon", "base toon"),
        ("launch", "base document format hash launch operand secrets sources"),
        ("launcher", "base document format hash launch operand secrets settings sources"),
    ] {
        let built = built(feature);
        let found: Vec<&str> = built.iter().filter_map(|it| it.strip_prefix("ctxpipe-")).collect();
        assert_eq!(found.join(" "), ours, "{feature}");
        assert!(!built.contains("cc"), "{feature} needs a C compiler");
        assert_eq!(built.contains("clap"), feature == "launcher");
        assert!(built.len() - found.len() < 75, "{feature}: {built:?}");
    }
}

/// A module's path within its crate.
type Module = Vec<String>;

/// The code of each file below `src`, without comments and unit tests.
fn modules(src: &Path) -> BTreeMap<Module, String> {
    let files = ignore::Walk::new(src).flatten().map(|it| it.into_path());
    let module = |file: PathBuf| {
        let inside = file.strip_prefix(src).unwrap().to_str().unwrap().strip_suffix(".rs")?;
        let path = inside.split('/').filter(|part| !["lib", "mod"].contains(part));
        let text = fs::read_to_string(&file).unwrap();
        let code = text.split("#[cfg(test)]\nmod tests {").next().unwrap().lines();
        let code: Vec<&str> = code.filter(|line| !line.trim_start().starts_with("//")).collect();
        Some((path.map(Into::into).collect(), code.join("\n")))
    };
    files.filter_map(module).collect()
}

/// Every path that `code` names, with `a::{b, c}` written out.
fn paths(code: &str) -> Vec<Module> {
    static GROUP: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"((?-u:[\w:])+)::\{([^{}]*)\}").unwrap());
    static PATH: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"(?-u)\w+(::\w+)+").unwrap());
    let mut code = code.to_owned();
    while GROUP.is_match(&code) {
        let written_out = |group: &regex::Captures| {
            let members = group[2].split(',').map(|it| format!("{}::{}", &group[1], it.trim()));
            members.collect::<Vec<String>>().join(",")
        };
        code = GROUP.replace_all(&code, written_out).into();
    }
    PATH.find_iter(&code).map(|it| it.as_str().split("::").map(Into::into).collect()).collect()
}

static RE_EXPORT: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?m)^pub(\([a-z]+\))? use [^;]*;").unwrap());

/// The file that defines what `path` names in `from`, if it is in this crate.
fn resolve(modules: &BTreeMap<Module, String>, from: &Module, path: &[String]) -> Option<Module> {
    let mut at = from.clone();
    for (index, part) in path.iter().enumerate() {
        let child = [&at[..], std::slice::from_ref(part)].concat();
        match part.as_str() {
            "crate" => at.clear(),
            "super" => _ = at.pop(),
            "self" => {}
            _ if modules.contains_key(&child) => at = child,
            _ if index == 0 => return None,
            _ => {
                let mut exported = RE_EXPORT
                    .find_iter(&modules[&at])
                    .flat_map(|it| paths(it.as_str()))
                    .collect::<Vec<_>>();
                exported.retain(|it| it.last() == Some(part));
                return exported.first().map_or(Some(at.clone()), |it| resolve(modules, &at, it));
            }
        }
    }
    Some(at)
}

#[test]
fn no_files_import_each_other() {
    let mut rings = Vec::new();
    for dir in crates().into_iter().chain([project().into()]) {
        let modules = modules(&dir.join("src"));
        let imports_of = |(module, code): (&Module, &String)| {
            let named = paths(&RE_EXPORT.replace_all(code, ""));
            let files = named.iter().filter_map(|path| resolve(&modules, module, path));
            (module.clone(), files.filter(|it| it != module).collect())
        };
        let mut imports: BTreeMap<Module, BTreeSet<Module>> =
            modules.iter().map(imports_of).collect();
        // What is left, once every file at either end of a chain has gone, lies on a ring.
        while let Some(end) = (imports.iter())
            .find(|(file, its)| its.is_empty() || imports.values().all(|it| !it.contains(*file)))
            .map(|(file, _)| file.clone())
        {
            imports.remove(&end);
            imports.values_mut().for_each(|its| _ = its.remove(&end));
        }
        for (file, its) in imports {
            let its: Vec<String> = its.iter().map(|it| it.join("::")).collect();
            rings.push(format!("{}: {} imports {its:?}", name_of(&dir), file.join("::")));
        }
    }
    assert!(rings.is_empty(), "{}", rings.join("\n"));
}
