//! `ctx-pack --query`, `--rank`, `--outline` and `--shrink`.
