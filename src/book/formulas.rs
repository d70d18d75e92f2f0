//! Finds a chapter's TeX formulas, in which a link or any other markup would be an error.

use super::outline::{Outline, Stretches};

/// Those of MathJax, as Markdown spells them, and of mdbook-katex. Longer ones come first.
const DELIMITERS: [(&str, &str); 5] =
    [("$$", "$$"), ("$", "$"), (r"\\(", r"\\)"), (r"\\[", r"\\]"), (r"\begin{", r"\end{")];

/// `configured` are the book's own opening and closing delimiters.
pub(super) fn formulas(outline: &Outline, configured: &[(String, String)]) -> Stretches {
    let text = outline.chapter.text();
    let configured = configured.iter().map(|(left, right)| (left.as_str(), right.as_str()));
    let delimiters: Vec<_> = configured.chain(DELIMITERS).collect();
    let (mut formulas, mut cursor) = (Stretches::default(), 0);
    let mut may_open = [false; 256];
    for first in delimiters.iter().filter_map(|(left, _)| left.bytes().next()) {
        may_open[usize::from(first)] = true;
    }
    for (at, byte) in text.bytes().enumerate() {
        if at < cursor || !may_open[usize::from(byte)] {
            continue;
        }
        let opening = delimiters.iter().find(|(left, _)| text[at..].starts_with(left));
        match opening.filter(|_| !outline.code.holds(at) && !outline.comments.holds(at)) {
            Some((left, right)) => {
                cursor = at + left.len();
                if let Some(end) = closing(outline, cursor, right) {
                    formulas.add(at..end);
                    cursor = end;
                }
            }
            None if byte == b'\\' => cursor = at + 2,
            None => {}
        }
    }
    formulas
}

/// The end of the formula whose content starts at `start`.
fn closing(outline: &Outline, start: usize, right: &str) -> Option<usize> {
    let text = outline.chapter.text();
    let mut places = text[start..].match_indices(right).map(|(at, _)| start + at);
    let at = places.find(|&at| !text[..at].ends_with('\\') && !outline.code.holds(at))?;
    let end = at + right.len();
    // "From $5 to $6" holds two prices, and so do two paragraphs with a `$` each.
    let are_prices = right == "$"
        && (text[end..].starts_with(|c: char| c.is_ascii_digit())
            || text[start..end].lines().skip(1).any(|line| line.trim().is_empty()));
    (!are_prices).then_some(end)
}
