//! A libFuzzer target for the parsers written here. `scripts/fuzz` builds and runs it.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| skilldb::fuzzing::check_parsers(bytes));
