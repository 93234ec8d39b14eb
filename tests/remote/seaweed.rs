//! A SeaweedFS of one's own, for the tests and the benchmarks.

use std::fs;
use std::net::TcpStream;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

pub const KEY: &str = "DUMMYKEY";
pub const SECRET: &str = "dummy-secret";
const SERVICES: [&str; 4] = ["master", "volume", "filer", "s3"];

pub struct Seaweed {
    server: Child,
    first_port: u16,
    _dir: tempfile::TempDir,
}

/// It makes these whatever its directory, so two servers must differ in their ports.
fn sockets(first_port: u16) -> impl Iterator<Item = PathBuf> {
    let socket = |(name, port)| format!("/tmp/seaweedfs-{name}-grpc-{port}.sock").into();
    SERVICES.into_iter().zip(first_port + 10_000..).map(socket)
}

impl Seaweed {
    /// Moves this thread, and so all that it starts, into a network namespace with only loopback.
    pub fn start(weed: &Path) -> Self {
        crate::common::network::leave();
        let dir = tempfile::tempdir().unwrap();
        let identities = serde_json::json!({"identities": [{
            "name": "test",
            "credentials": [{"accessKey": KEY, "secretKey": SECRET}],
            "actions": ["Admin"],
        }]});
        fs::write(dir.path().join("s3.json"), identities.to_string()).unwrap();
        let mut ports = std::iter::repeat_with(|| 4 * fastrand::u16(2500..5000));
        let first_port = ports.find(|&port| !sockets(port).any(|it| it.exists())).unwrap();
        let flags = "server -dir=. -ip=127.0.0.1 -ip.bind=127.0.0.1 -master.telemetry=false \
            -master.peers=none -master.volumeSizeLimitMB=1024 -volume.max=100 -s3 -s3.iam=false \
            -s3.config=s3.json -s3.port.iceberg=0 -s3.localSocket=s3.sock -filer.localSocket=f.sock";
        let mut server = Command::new(weed);
        #[cfg(target_os = "linux")]
        {
            use nix::sys::{prctl::set_pdeathsig, signal::Signal};
            use std::os::unix::process::CommandExt;
            // SAFETY: prctl is async-signal-safe.
            unsafe { server.pre_exec(|| Ok(set_pdeathsig(Signal::SIGKILL)?)) };
        }
        let server = server
            .args(flags.split_whitespace())
            .args(SERVICES.iter().zip(first_port..).map(|(it, port)| format!("-{it}.port={port}")))
            .current_dir(dir.path())
            .env_clear()
            .envs([("HOME", dir.path()), ("TMPDIR", dir.path())])
            .stdin(Stdio::null())
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()
            .expect("SeaweedFS, from .ci/install-s3");
        let (seaweed, start) = (Self { server, first_port, _dir: dir }, Instant::now());
        while TcpStream::connect(("127.0.0.1", first_port + 3)).is_err() {
            assert!(start.elapsed() < Duration::from_secs(120), "SeaweedFS does not start");
            std::thread::sleep(Duration::from_millis(50));
        }
        seaweed
    }

    /// What `ctx-store` needs, and `rclone` for its remote `weed:`.
    pub fn variables(&self) -> Vec<(&'static str, String)> {
        let endpoint = format!("http://127.0.0.1:{}", self.first_port + 3);
        let variables = [
            ("AWS_ENDPOINT_URL", &*endpoint),
            ("AWS_ACCESS_KEY_ID", KEY),
            ("AWS_SECRET_ACCESS_KEY", SECRET),
            ("RCLONE_CONFIG", "/dev/null"),
            ("RCLONE_CONFIG_WEED_TYPE", "s3"),
            ("RCLONE_CONFIG_WEED_PROVIDER", "SeaweedFS"),
            ("RCLONE_CONFIG_WEED_ENDPOINT", &endpoint),
            ("RCLONE_CONFIG_WEED_ACCESS_KEY_ID", KEY),
            ("RCLONE_CONFIG_WEED_SECRET_ACCESS_KEY", SECRET),
        ];
        variables.map(|(name, value)| (name, value.to_owned())).into()
    }
}

impl Drop for Seaweed {
    fn drop(&mut self) {
        let _ = self.server.kill().and_then(|()| self.server.wait());
        sockets(self.first_port).for_each(|socket| _ = fs::remove_file(socket));
    }
}
