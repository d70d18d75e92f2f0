//! Turns finished runs into what a reader sees.
//!
//! ```text
//! report, trace ─pictures─▶ story ─geometry, view─▶ figure ─templates─▶ one line of HTML
//!                             ├──────────────────still────────────────▶ an SVG of one step
//!                             └──────────────────text─────────────────▶ Markdown, plain text
//! ```
//!
//! A strategy's file in `pictures` writes a scene with the moves in `drawing`: frames, chips and
//! wires, each with the steps at which it appears or is lit, and a sentence for each step. The
//! markup is the finished picture. The script in `theme/` only hides what has not happened yet.
//!
//! A block of HTML is one line that opens with a comment, which Markdown passes through whole, even
//! in a list or a quotation.

mod assets;
mod attributes;
mod contents;
mod counter_rows;
mod cue;
mod drawing;
mod figure;
mod geometry;
mod inputs;
mod output;
mod panel;
mod pictures;
mod scene;
mod still;
mod story;
mod templates;
#[cfg(test)]
mod tests;
mod text;
mod view;
mod words;

pub use assets::ASSETS;
pub use text::{comparison_markdown, demo_markdown, plain_text};

use crate::demo::{Demo, SideBySide};
use anyhow::{Result, ensure};
use contents::Contents;
use figure::FigureView;
use serde_json::json;
use std::sync::LazyLock;
use templates::{fill, inline};

/// Compiles what the first figure would otherwise keep every thread waiting for.
pub fn get_ready() {
    LazyLock::force(&templates::FIGURES);
    LazyLock::force(&view::KEYWORDS);
}

/// A demo's `<figure>`, with `anchor` as its id.
pub fn demo_html(demo: &Demo, anchor: &str) -> String {
    fill("figure", &FigureView::new(&Contents::of_demo(demo), anchor))
}

/// A comparison's `<figure>`, with `anchor` as its id.
pub fn comparison_html(comparison: &SideBySide, anchor: &str) -> String {
    fill("figure", &FigureView::new(&Contents::of_comparison(comparison), anchor))
}

/// A diagnostic in place of a demo.
pub fn fault_html(text: &str) -> String {
    fill("fault", &json!({ "text": text.trim_end() }))
}

/// A diagnostic beside a number in prose.
pub fn inline_fault_html(shown: &str, message: &str) -> String {
    fill("inline-fault", &json!({ "shown": inline(shown), "message": inline(message) }))
}

/// A checked number in prose, as a link to its run. `from_root` is the same link for a copy
/// of the page in the book's top folder.
pub fn number_html(value: &str, href: &str, from_root: Option<&str>) -> String {
    fill("number", &json!({ "value": inline(value), "href": href, "from_root": from_root }))
}

/// A step of a demo's own variant, or else its last, as an SVG that stands alone.
///
/// # Errors
///
/// If the run has no such step.
pub fn picture(demo: &Demo, step: Option<usize>) -> Result<String> {
    let contents = Contents::of_demo(demo);
    let run = &contents.runs[contents.own];
    let story = run.story();
    if step.is_none() && run.shows_only_inputs() {
        return Ok(still::of_inputs(&demo.title, &story));
    }
    let last = story.last_step();
    let step = step.unwrap_or(last);
    ensure!(step <= last, "there is no step {step}: this demo's steps are 0 to {last}");
    Ok(still::of_step(&demo.title, &story, step))
}

/// What follows `#` in a link to one variant of a demo.
pub fn fragment(demo: &Demo, anchor: &str, variant: usize) -> String {
    let settings =
        contents::settings(demo, &demo.variants[variant]).filter(|_| variant != demo.own);
    format!("{anchor}{}", contents::path(settings))
}
