//! What `make dist` has built, installed outside the checkout by the manual's commands.

use std::path::PathBuf;

use crate::common::{Sandbox, peers, project};
use crate::install::tools;
use crate::manual::{blocks, run_the_first_example};

/// A sandbox with the packages in `../target/dist`, and with none of the checkout's programs.
fn sandbox() -> Sandbox {
    let mut sandbox = Sandbox::new();
    let built = PathBuf::from(env!("CARGO_TARGET_TMPDIR")).with_file_name("dist");
    sandbox.sh(&format!("mkdir ../target; cp -r '{}' ../target", built.display())).ok();
    let python = sandbox.sh("python3 -c 'import sys; print(sys.executable)'").line();
    sandbox.run(&["ln", "-s", &python, "../bin/python3"]).ok();
    for program in ["pipx", "uv"] {
        let path = peers("packagers/bin").join(program);
        sandbox.run(&["ln", "-s", path.to_str().unwrap(), "../bin"]).ok();
    }
    let ours = ["bin", "home/.local/bin", "root/usr/bin", "venv/bin"];
    let ours = ours.map(|dir| sandbox.path("..").join(dir).display().to_string()).join(":");
    sandbox.env.push(("PATH", format!("{ours}:/usr/bin:/bin:/usr/sbin:/sbin")));
    assert_eq!(sandbox.sh("command -v ctx-pack").text(), "");
    sandbox
}

/// Runs the line of the manual that starts with `start`, and has the programs do the main job.
fn install_and_use(sandbox: &Sandbox, start: &str) {
    let blocks = blocks(&project().join("docs/install.md"));
    let lines = blocks.iter().filter(|it| it.info == "sh dist").flat_map(|it| it.text.lines());
    let line = lines.into_iter().find(|line| line.starts_with(start)).unwrap();
    let run = sandbox.sh(&format!("cd ..; {line}"));
    assert_eq!(run.status, 0, "{line}: {}", run.stderr);

    for tool in tools() {
        assert!(sandbox.run(&[&tool, "--version"]).line().starts_with(&format!("{tool} ")));
    }
    run_the_first_example(sandbox);
    // Each of these has one program start another.
    let shared = "set -e; id=$(echo kept | ctx-store add); ctx-store push ../remote $id >/dev/null
        export CTX_STORE=../other.db; ctx-store pull ../remote $id >/dev/null
        ctx-launch -c ctx:$id -- cat; echo '[1]' | toon-enc --cheapest";
    assert_eq!(sandbox.sh(shared).text(), "kept\n[1]\n");
    let size = sandbox.sh("du -sb $(dirname $(realpath $(command -v argfit))) | cut -f 1").line();
    assert!(size.parse::<u64>().unwrap() < 95_000_000, "{size}");
}

#[test]
#[ignore = "needs make dist, git and the right to chroot"]
fn the_archive_installs_and_runs_in_an_empty_chroot() {
    let sandbox = sandbox();
    install_and_use(&sandbox, "mkdir -p ~/.local && tar");
    sandbox.sh("cd ~/.local/share; test -s man/man1/ctx-pack.1 -a -s zsh/*/_ctx-pack").ok();
    sandbox.sh("ctxpipe").fails(2, &["call it as one of ctx-mcp, "]);

    sandbox.write("../home/.local/src/a.py", "def answer(): return 42\n");
    let job = "chroot ~/.local ctx-pack src --query answer --budget 1k -o pack
        chroot ~/.local ctx-launch -c pack -- ctx-unpack {file} --into out
        cat ~/.local/out/src/a.py";
    assert_eq!(sandbox.sh(job).ok(), "def answer(): return 42\n");
}

#[test]
#[ignore = "needs make dist, git, dpkg, lintian and root"]
fn the_deb_installs_and_lintian_finds_no_error() {
    let mut sandbox = sandbox();
    let lint = sandbox.sh("lintian --fail-on error --show-overrides ../target/dist/*.deb");
    assert_eq!(lint.status, 0, "{}{}", lint.text(), lint.stderr);
    sandbox.program("sudo", "#!/bin/sh\nexec \"$@\"");
    sandbox.sh("mkdir -p ../root/var/lib/dpkg; echo 'log /dev/null' >~/.dpkg.cfg").ok();
    sandbox.env.push(("DPKG_ROOT", sandbox.path("../root").display().to_string()));
    install_and_use(&sandbox, "sudo dpkg");
    sandbox.sh("test -s ../root/usr/share/man/man1/ctx-pack.1.gz").ok();
}

#[test]
#[ignore = "needs make dist, git, Python, pipx and uv"]
fn the_wheel_installs_by_pip_pipx_and_uv() {
    for start in ["pip install", "pipx install", "uv tool install"] {
        let mut sandbox = sandbox();
        sandbox.env.extend([("PIP_NO_INDEX", "1".into()), ("UV_OFFLINE", "1".into())]);
        if start == "pip install" {
            sandbox.sh("python3 -m venv ../venv").ok();
        }
        install_and_use(&sandbox, start);
    }
}
