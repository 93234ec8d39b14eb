//! `ctx-unpack`.

mod guards;
mod reading;
mod round_trip;
