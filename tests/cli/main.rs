//! The command line as scripts use it: arguments in, text and an exit status out.
//!
//! These modules form one test binary, so that a change to the library is linked once. After an intended change of
//! output, `INSTA_UPDATE=always cargo test --test cli` rewrites `snapshots/`; read the diff before committing it.

mod commands;
mod diagnostics;
mod draw;
mod folders;
mod gradients;
mod json;
mod report;
mod support;
mod writing;
