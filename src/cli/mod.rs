//! The commands.

mod console;
mod install;
mod progress;
mod single_block;
mod staging;

use crate::book::{self, Build, Findings};
use crate::demo::shown_path;
use crate::english::counted;
use crate::plan::{give_workers_large_stacks, on_large_stack};
use anyhow::{Context, Result};
use clap::{CommandFactory, Parser, Subcommand};
use console::{say, tell};
use serde_json::Value;
use single_block::BlockFile;
use staging::{Product, Staging};
use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use tracing_subscriber::filter::LevelFilter;

/// Runs the joins in an mdBook's chapters, draws them and checks every number.
///
/// With no command, it is the preprocessor that mdBook calls.
#[derive(Parser)]
#[command(version)]
struct Arguments {
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(Subcommand)]
enum Command {
    /// Add the preprocessor to a book's book.toml
    Install {
        /// The folder of book.toml
        #[arg(default_value = ".")]
        dir: PathBuf,
    },
    /// Build a book, without mdbook installed
    Build {
        /// The folder of book.toml
        #[arg(default_value = ".")]
        dir: PathBuf,
        /// Where to put the pages [default: the book's build-dir]
        #[arg(short, long, value_name = "OUT")]
        dest_dir: Option<PathBuf>,
    },
    /// Run every demo of a book and check every number, writing nothing
    Check {
        /// The folder of book.toml
        #[arg(default_value = ".")]
        dir: PathBuf,
    },
    /// Run one demo, and print its steps and counters
    Run {
        #[command(flatten)]
        block: BlockFile,
        /// Print the facts as one JSON object instead
        #[arg(long)]
        json: bool,
        /// Write the output files into this folder, which must be new or empty
        #[arg(long, value_name = "DIR")]
        out: Option<PathBuf>,
    },
    /// Print one demo's picture, as an SVG that stands alone
    Picture {
        #[command(flatten)]
        block: BlockFile,
        /// The step to show, counted from 0 [default: the last]
        #[arg(long, value_name = "N")]
        step: Option<usize>,
    },
    /// Print a PySpark script that does one demo's job
    Export {
        #[command(flatten)]
        block: BlockFile,
        /// Where to write, as Parquet, the tables that are too large to carry in the script
        #[arg(long, value_name = "DIR", default_value = "spark-input")]
        input: PathBuf,
    },
    /// Tell mdBook that a renderer is supported: all are
    Supports {
        /// The renderer's name
        renderer: String,
    },
}

/// Runs the command in the process's arguments. The status is 1 for a fault in the book or its
/// data, and 2 for a wrong call.
pub fn main() -> ExitCode {
    give_workers_large_stacks();
    on_large_stack(obey)
}

fn obey() -> ExitCode {
    let succeeded = match Arguments::parse().command {
        None if io::stdin().is_terminal() => {
            eprint!("{}", Arguments::command().render_help());
            return ExitCode::from(2);
        }
        None => preprocess(),
        Some(Command::Supports { .. }) => Ok(true),
        Some(Command::Install { dir }) => install::install(&dir).and_then(|said| say(&said)),
        Some(Command::Build { dir, dest_dir }) => build(&dir, dest_dir.as_deref()),
        Some(Command::Check { dir }) => check(&dir),
        Some(Command::Run { block, json, out }) => block.run(json, out.as_deref()),
        Some(Command::Picture { block, step }) => block.picture(step),
        Some(Command::Export { block, input }) => block.export(&input),
    };
    match succeeded {
        Ok(true) => return ExitCode::SUCCESS,
        Ok(false) => {}
        // Whoever was reading, such as `head`, has seen enough.
        Err(error)
            if error
                .downcast_ref()
                .is_some_and(|e: &io::Error| e.kind() == io::ErrorKind::BrokenPipe) => {}
        Err(error) => eprintln!("error: {error:#}"),
    }
    ExitCode::FAILURE
}

fn preprocess() -> Result<bool> {
    let input = io::read_to_string(io::stdin())?;
    let (context, mut book): (Value, Value) = serde_json::from_str(&input)
        .context("with no command, the input must be a book from mdBook (see --help)")?;
    let (findings, is_sound) = book::preprocess(&context, &mut book, &progress::bar())?;
    tell(&findings.diagnostics);
    if is_sound {
        io::stdout().write_all(&serde_json::to_vec(&book)?)?;
    }
    Ok(is_sound)
}

/// mdBook only logs some faults, such as a tag that is never closed.
fn show_mdbook_warnings() {
    let logger = tracing_subscriber::fmt().without_time().with_target(false);
    logger.with_max_level(LevelFilter::WARN).with_writer(io::stderr).init();
}

fn build(dir: &Path, destination: Option<&Path>) -> Result<bool> {
    show_mdbook_warnings();
    let build = match Build::load(dir)? {
        Ok(build) => build,
        Err(faults) => return Ok(tell(&faults)),
    };
    let (folder, staging) = match destination {
        Some(folder) => {
            build.check_destination(folder)?;
            (folder.to_owned(), Some(Staging::open(folder, Product::Pages)?))
        }
        None => (build.own_folder()?, None),
    };
    let written_to = staging.as_ref().map_or_else(|| folder.clone(), Staging::path);
    let (findings, page) = build.run(&written_to, progress::bar())?;
    if !tell(&findings.diagnostics) {
        return Ok(false);
    }
    staging.map(Staging::publish).transpose()?;
    let page = book::resolved(&folder.join(page))?;
    say(&format!("{}\nOpen {}", summary(&findings), shown_path(&page)))
}

fn check(dir: &Path) -> Result<bool> {
    show_mdbook_warnings();
    let findings = book::check(dir, &progress::bar())?;
    Ok(tell(&findings.diagnostics) && say(&summary(&findings))?)
}

fn summary(findings: &Findings) -> String {
    format!(
        "Checked {} and {}.",
        counted(findings.demos as u64, "demo"),
        counted(findings.numbers as u64, "number")
    )
}
