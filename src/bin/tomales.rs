//! The `tomales` command.

use std::env;
use std::process::ExitCode;

#[cfg(target_os = "linux")]
#[global_allocator]
static ALLOCATOR: tomales::Allocator = tomales::Allocator;

fn main() -> ExitCode {
    #[cfg(target_os = "linux")]
    tomales::Allocator::prepare();
    let program = env::current_exe().unwrap_or_else(|_| "tomales".into());
    tomales::run(program, env::args_os().collect()).into()
}
