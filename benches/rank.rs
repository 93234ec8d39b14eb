//! `rank`.

use crate::race::Bench;

pub fn rank(_: &Bench) {}
