//! The input of `query.hbs`: the query's text and its plan. Neither says at which steps it is lit,
//! so the runs of a figure can often share them.

use crate::render::attributes::numbers;
use crate::render::geometry::{PlanView, plan_view};
use crate::render::story::Story;
use crate::render::words::distinct;
use regex::Regex;
use serde::Serialize;
use std::ops::Range;
use std::sync::LazyLock;

/// A keyword, as group 1, or else a stretch in which a word is none.
pub static KEYWORDS: LazyLock<Regex> = LazyLock::new(|| {
    let words = "all and anti as asc between by case cross desc distinct else end exists from full \
        group having in inner is join left like limit not null on or order outer right select semi \
        sort then union using when where with";
    let unread = r#"'[^']*'|"[^"]*"|`[^`]*`|--[^\n]*|/\*.*?\*/|\.\w+"#;
    Regex::new(&format!(r"(?is){unread}|\b({})\b", words.replace(' ', "|")))
        .expect("the pattern is valid")
});

#[derive(PartialEq, Serialize)]
pub struct QueryView {
    sql: Vec<Passage>,
    plan: Option<PlanView>,
}

/// A stretch of the text that is lit as one.
#[derive(Debug, PartialEq, Serialize)]
struct Passage {
    lit_for: String,
    pieces: Vec<Piece>,
}

#[derive(Debug, PartialEq, Serialize)]
struct Piece {
    text: String,
    keyword: bool,
}

/// What can be lit, by number: the clauses of each box, then those that steps have of their own.
pub fn clause_sets(story: &Story) -> Vec<&[Range<usize>]> {
    let of_steps = story.steps().map(|step| &step.clauses[..]).filter(|set| !set.is_empty());
    story.boxes.iter().map(|plan_box| &plan_box.clauses[..]).chain(distinct(of_steps)).collect()
}

impl QueryView {
    /// `None` if the story has neither text nor plan.
    pub fn of(story: &Story) -> Option<Self> {
        let view = Self { sql: passages(&story.sql, &clause_sets(story)), plan: plan_view(story) };
        (!view.sql.is_empty() || view.plan.is_some()).then_some(view)
    }
}

fn passages(sql: &str, sets: &[&[Range<usize>]]) -> Vec<Passage> {
    let keywords: Vec<_> =
        KEYWORDS.captures_iter(sql).filter_map(|found| Some(found.get(1)?.range())).collect();
    let first = sql.len() - sql.trim_start_matches(['\r', '\n']).len();
    let mut passages: Vec<Passage> = Vec::new();
    for (at, letter) in sql.trim_end().char_indices().skip_while(|(at, _)| *at < first) {
        let covers = |ranges: &[Range<usize>]| ranges.iter().any(|range| range.contains(&at));
        let lit_for = numbers("data-for", (0..sets.len()).filter(|&set| covers(sets[set])));
        if passages.last().is_none_or(|passage| passage.lit_for != lit_for) {
            passages.push(Passage { lit_for, pieces: Vec::new() });
        }
        let last = passages.len() - 1;
        let (pieces, keyword) = (&mut passages[last].pieces, covers(&keywords));
        match pieces.last_mut() {
            Some(piece) if piece.keyword == keyword || letter.is_whitespace() => {
                piece.text.push(letter)
            }
            _ => pieces.push(Piece { text: letter.to_string(), keyword }),
        }
    }
    passages
}

#[cfg(test)]
mod tests {
    use super::passages;

    #[test]
    fn clauses_may_overlap_and_quoted_words_are_no_keywords() {
        let sql = "\nselect 'é from' FROM t WHERE t.end\n";
        let marked =
            passages(sql, &[&[18..24, 31..36], &[23..30, 99..100]]).into_iter().map(|passage| {
                let pieces = passage.pieces.iter().map(|piece| match piece.keyword {
                    true => format!("<{}>", piece.text),
                    false => piece.text.clone(),
                });
                (
                    passage.lit_for.replace(" data-for=", "").replace('"', ""),
                    pieces.collect::<String>(),
                )
            });
        let wanted = [
            ("", "<select >'é from' "),
            ("0", "<FROM >"),
            ("0 1", "t"),
            ("1", " <WHERE>"),
            ("", " "),
            ("0", "t.end"),
        ];
        assert_eq!(marked.collect::<Vec<_>>(), wanted.map(|(a, b)| (a.to_owned(), b.to_owned())));
    }
}
