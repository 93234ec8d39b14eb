#![no_main]

mod alias;
