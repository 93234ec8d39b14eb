//! `remote`.

use crate::race::Bench;

pub fn remote(_: &Bench) {}
