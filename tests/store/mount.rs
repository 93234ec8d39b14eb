//! The file view, through the kernel.

use nix::sys::signal::Signal;

use super::{Service, on_each_store, with_file};
use crate::common::{Sandbox, eventually, finish, noise, prose};

fn mounted(sandbox: &Sandbox) -> Service {
    let mount = Service::start(sandbox, "ctx-store mount \"$(mkdir -p view; echo view)\"");
    eventually("the view is there", || sandbox.path("view/pins").exists());
    mount
}

#[test]
#[ignore = "needs FUSE"]
fn the_view_follows_the_store() {
    on_each_store(|sandbox| {
        let mount = mounted(sandbox);
        assert_eq!(sandbox.sh("ls view view/pins").ok(), "view:\npins\n\nview/pins:\n");
        let (text, large) = (sandbox.add(prose(300_000), ""), sandbox.add(noise(1, 3_000_000), ""));
        sandbox.store(&format!("pin rules {text}")).ok();
        let mut names = [&*text, &*large, "pins"];
        names.sort();
        assert_eq!(sandbox.sh("ls view").ok(), names.join("\n") + "\n");
        assert_eq!(sandbox.sh("cd view/pins; stat -c '%n %s %a' *").ok(), "rules 300000 400\n");
        let modes = "for f in view/pins view/pins/rules; do for m in r w x; do
            if env test -$m $f; then printf $m; else printf -; fi; done; done";
        assert_eq!(sandbox.sh(modes).ok(), "r-xr--");
        assert!(sandbox.read(format!("view/{}", &large[4..])) == noise(1, 3_000_000));
        let found = sandbox.sh("grep -rl 'is line 9999' view | sort").ok();
        assert_eq!(found, format!("view/{text}\nview/pins/rules\n"));
        let part =
            sandbox.sh(&format!("dd if=view/{large} bs=7 skip=300001 count=2 status=none")).bytes();
        assert_eq!(part, noise(1, 3_000_000)[2_100_007..][..14]);

        sandbox.store(&format!("pin rules {}", sandbox.add("moved", ""))).ok();
        sandbox.store(&format!("rm {large}")).ok();
        assert_eq!(sandbox.read("view/pins/rules"), b"moved");
        sandbox.sh(&format!("cat view/{large}")).fails(1, &["No such file"]);
        sandbox.sh("touch view/new").fails(1, &["Read-only file system"]);

        let _still_open = std::fs::File::open(sandbox.path("view/pins/rules")).unwrap();
        mount.stop(Signal::SIGTERM).ok();
        assert_eq!(sandbox.sh("ls view").ok(), "");
    });
}

#[test]
#[ignore = "needs FUSE"]
fn a_long_listing_is_whole_damage_is_an_error_and_unmounting_ends_it() {
    let sandbox = with_file();
    let names: Vec<String> = (0..3000).map(|number| number.to_string()).collect();
    sandbox
        .pipe(
            super::transfer::stream(names.iter().map(|it| (&**it, vec![]))),
            &["ctx-store", "import"],
        )
        .ok();
    sandbox.database().execute_batch("UPDATE chunks SET data = x'00' WHERE id = 1").unwrap();
    let mut mount = mounted(&sandbox);
    assert_eq!(sandbox.sh("ls view | uniq | wc -l").ok(), "3001\n");
    sandbox.sh(&format!("cat view/{}", super::id_of("0"))).fails(1, &["Input/output error"]);
    sandbox.sh("fusermount3 -u view").ok();
    finish(mount.0.take().unwrap()).fails(0, &["damaged"]);
}

#[test]
#[ignore = "needs unshare, and the right to make namespaces"]
fn a_machine_without_fuse_gets_a_clear_message() {
    let script = "mkdir view; mount -t tmpfs none /dev; exec ctx-store mount view";
    with_file()
        .run(&["unshare", "-rm", "sh", "-c", script])
        .fails(2, &["view: cannot mount", "fuse3"]);
}

#[test]
fn only_an_empty_directory_is_mounted_on() {
    let sandbox = with_file();
    sandbox.store("mount absent").fails(2, &["absent: No such file"]);
    sandbox.store("mount ..").fails(2, &["not empty"]);
}
