//! The profiles of programs that are slow to install.
