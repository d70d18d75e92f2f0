//! Joins the files in `theme/style` and `theme/script` into what a page carries.

use super::cue::HUES;
use std::sync::LazyLock;

macro_rules! files {
    ($folder:literal, $ending:literal: $($name:literal),+) => {
        [$(include_str!(concat!("../../theme/", $folder, "/", $name, $ending))),+]
    };
}

/// The keys' colours. They differ in lightness too, so that they hold without red and green.
const PALETTE: [&str; HUES] = [
    "#1765fa", "#eeb800", "#1d93a3", "#ab3700", "#ff9db3", "#00cbff", "#7148b0", "#93a600",
    "#b10072", "#a37b60",
];

/// The styles and the script, for once on each page that has a figure, a number or a fault.
/// Markdown passes each through whole, because its tag starts a line.
pub static ASSETS: LazyLock<String> = LazyLock::new(|| {
    let style = files!["style", ".css": "frame", "tables", "picture", "present", "print", "page"];
    // Each comes after those whose constants it needs at once, and `main` starts them.
    let script = files!["script", ".js": "dom", "cues", "follow", "records", "tracer", "query", "gauges", "present", "player", "answers", "questions", "choices", "still", "figure", "place", "paper", "main"];
    // A little ink keeps the palest colour clear of white, and the darkest of black.
    let hues = hue_rules(|hue, colour| {
        format!(".jd .k{hue} {{ --k: color-mix(in srgb, {colour} 88%, var(--ink)); }}\n")
    });
    format!(
        "<style class=\"jd-style\">\n{}{hues}</style>\n\
         <style class=\"jd-still\" media=\"not all\">\n{}</style>\n\
         <script>\n(() => {{\n\"use strict\";\n{}}})();\n</script>",
        style.map(code).concat(),
        still_style(),
        script.map(code).concat(),
    )
});

/// The stylesheet of a picture that stands alone.
pub fn still_style() -> String {
    let hues =
        hue_rules(|hue, colour| format!(".k{hue} {{ fill: {colour}; stroke: {colour}; }}\n"));
    code(include_str!("../../theme/style/still.css")) + &hues
}

fn hue_rules(rule: fn(usize, &str) -> String) -> String {
    PALETTE.iter().enumerate().map(|(hue, colour)| rule(hue, colour)).collect()
}

/// A file without its indentation, its lines of comment and, since the modules will share one
/// scope, its imports and exports. Its lines are joined, as mdBook spends time on each line of each
/// page. Prettier has ended every statement with a semicolon.
fn code(source: &str) -> String {
    let mut kept = String::new();
    let mut lines = source.lines().map(str::trim);
    while let Some(line) = lines.next() {
        let ending = match line {
            _ if line.starts_with("import ") => ";",
            _ if line.starts_with("/*")
                && line.find("*/").is_none_or(|at| at + 2 == line.len()) =>
            {
                "*/"
            }
            _ if line.is_empty() || line.starts_with("//") => "",
            _ => {
                let end = if line.contains("//") { "\n" } else { " " };
                kept.extend([line.strip_prefix("export ").unwrap_or(line), end]);
                continue;
            }
        };
        if !line.ends_with(ending) {
            lines.find(|line| line.ends_with(ending));
        }
    }
    kept
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_module_keeps_only_its_code() {
        let module = "// Why.\nimport {\n  a,\n} from \"./a.js\";\n\n/**\n * What.\n */\n\
            export const b = () =>\n  /** @type {T} */ (a);\n/** Short. */\nb(); // Once.\nc();\n";
        assert_eq!(code(module), "const b = () => /** @type {T} */ (a); b(); // Once.\nc(); ");
    }

    #[test]
    fn the_assets_hold_nothing_that_another_preprocessor_looks_for() {
        for mark in ["{{", "$", "`", "\\(", "\\[", "<!--"] {
            assert!(!ASSETS.contains(mark), "{mark}");
        }
        assert_eq!(ASSETS.matches("</").count(), 3);
    }
}
