//! The files that match a question, without packing them.
