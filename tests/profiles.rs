//! Profiles, against stand-ins for the programs.
