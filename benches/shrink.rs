//! `shrink`.

use crate::race::Bench;

pub fn shrink(_: &Bench) {}
