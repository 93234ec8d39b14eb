//! `ctx-unpack`.

mod edits;
mod guards;
mod losses;
mod main_job;
mod random_edits;
mod reading;
mod round_trip;
mod undo;
