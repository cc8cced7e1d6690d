//! All tests but the reference values, in one program, since linking each costs more than running it.

mod bad_input;
mod common;
mod figures;
mod l1_path;
mod learning;
mod report_command;
mod selection;
