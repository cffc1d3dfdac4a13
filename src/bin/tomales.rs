//! The `tomales` command.

use std::env;
use std::process::ExitCode;

fn main() -> ExitCode {
    let program = env::current_exe().map_or_else(|_| "tomales".into(), Into::into);
    tomales::run([program].into_iter().chain(env::args_os().skip(1)).collect()).into()
}
