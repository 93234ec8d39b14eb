//! `ctx-store` with a remote: a directory, a mock of S3, and SeaweedFS.

mod damage;
mod keys;
mod mock;
mod network;
mod races;
mod results;
mod seaweed;
mod team;
mod transfer;

use team::Team;

/// Makes two tests of each scenario: with a directory, and with a bucket of a real server.
macro_rules! on_each_remote {
    ($($scenario:ident),* $(,)?) => {
        mod directory {$(
            #[test]
            fn $scenario() {
                super::$scenario(&crate::remote::Team::with_directory());
            }
        )*}

        mod bucket {$(
            #[test]
            #[ignore = "needs SeaweedFS, rclone and a network namespace"]
            fn $scenario() {
                super::$scenario(&crate::remote::Team::with_bucket());
            }
        )*}
    };
}
use on_each_remote;
