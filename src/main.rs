//! The `mdbook-join-demo` command.

mod allocator;

use std::process::ExitCode;

#[global_allocator]
static ALLOCATOR: allocator::Allocator = allocator::Allocator;

fn main() -> ExitCode {
    // mdBook gives no arguments, and most of its calls are short.
    #[cfg(target_os = "linux")]
    if std::env::args_os().len() == 1 {
        allocator::start_with_small_pages();
    }
    mdbook_join_demo::cli::main()
}
