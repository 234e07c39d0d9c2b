#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| graphloupe::fuzzing::side_file(bytes));
