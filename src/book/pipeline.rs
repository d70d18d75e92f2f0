//! Runs a book's demos and checks its numbers.

use super::cache::Cache;
use super::chapter::{Chapter, GivenChapter};
use super::checked_number::{CheckedNumber, NumberStatus, Phrase};
use super::config::Config;
use super::findings::Findings;
use super::outline::{Outline, is_escaped};
use super::strict::bare_counts;
use crate::demo::{BlockSet, Diagnostic, JobProgress, Span, distinct};
use crate::render;
use anyhow::Result;
use rayon::prelude::*;
use std::ops::Range;

pub(super) struct Book {
    pub config: Config,
    pub chapters: Vec<Chapter>,
    /// The chapters' blocks, in order.
    pub block_set: BlockSet,
    /// For each block, its title and what it asks of the reader.
    phrases: Vec<Vec<Phrase>>,
    /// The titles in `SUMMARY.md`.
    pub titles: Phrase,
    /// Faults in `book.toml` and the catalog.
    faults: Vec<Diagnostic>,
    pub cache: Cache,
}

impl Book {
    /// Finds everything, and runs nothing. `extra` is one more block, which comes last.
    pub fn read(config: Config, texts: &[GivenChapter], extra: Option<Span>) -> Result<Self> {
        let mut faults = config.faults();
        let catalog = config.catalog(&mut faults)?;
        let chapters: Vec<_> =
            texts.par_iter().map(|text| Chapter::read(text, &config, &catalog)).collect();
        // Only one thread reads the blocks, and under `serve` most figures are cached.
        if config.is_html && !config.is_serving && extra.is_none() {
            rayon::spawn(render::get_ready);
        }
        let bodies =
            chapters.iter().flat_map(|chapter| &chapter.blocks).map(|block| block.1.clone());
        let block_set = BlockSet::new(bodies.chain(extra).collect(), &catalog, &config.reach());
        let unchecked = |text: &Span, stated: Option<&str>| match config.has_strict_numbers() {
            true => bare_counts(text, &catalog, stated),
            false => Vec::new(),
        };
        let phrases_of = |n| {
            let phrases = block_set.wording(n).into_iter().map(|wording| {
                let counts = if wording.is_question {
                    Vec::new()
                } else {
                    unchecked(&wording.span, block_set.stated_count(n).as_deref())
                };
                Phrase::new(wording.span, |_| false, counts)
            });
            phrases.collect()
        };
        let phrases = (0..block_set.len()).map(phrases_of).collect();
        let path = config.source_dir.join("SUMMARY.md");
        let summary = Span::file(&path, std::fs::read_to_string(&path).unwrap_or_default());
        let summary = Outline::new(&summary).prose();
        let titles =
            Phrase::new(summary.clone(), |at| is_escaped(&summary, at), unchecked(&summary, None));
        Ok(Self { config, chapters, block_set, phrases, titles, faults, cache: Cache::default() })
    }

    pub fn run(&mut self, progress: JobProgress) {
        let Self { chapters, phrases, titles, block_set, .. } = self;
        numbers(chapters, phrases, titles).for_each(|number| number.register(block_set));
        if self.config.is_serving {
            self.cache = Cache::open(block_set.fingerprints(), &self.config);
        }
        let mut stale = Vec::new();
        for n in 0..block_set.len() {
            match self.cache.get(n, "facts").and_then(|json| serde_json::from_str(&json).ok()) {
                Some(facts) => block_set.restore(n, facts),
                None if block_set.has_job(n) => stale.push(n),
                None => {}
            }
        }
        self.run_blocks(&stale, progress);
        let Self { chapters, phrases, titles, block_set, .. } = self;
        for n in stale {
            self.cache.put(n, "facts", || serde_json::to_string(block_set.clean_facts(n)?).ok());
        }
        numbers(chapters, phrases, titles).for_each(|number| number.check(block_set));
        for (n, phrases) in phrases.iter().enumerate() {
            block_set.reword(n, phrases.iter().map(Phrase::worded).collect());
        }
    }

    pub fn run_blocks(&mut self, blocks: &[usize], progress: JobProgress) {
        self.block_set.run(blocks, progress);
        if self.config.is_serving && !blocks.is_empty() {
            self.cache.confirm(&self.block_set.fingerprints());
        }
    }

    /// Each chapter, and the block set's numbers for its blocks.
    pub fn pages(&self) -> impl Iterator<Item = (&Chapter, Range<usize>)> {
        self.chapters.iter().scan(0, |first, chapter| {
            *first += chapter.blocks.len();
            Some((chapter, *first - chapter.blocks.len()..*first))
        })
    }

    pub fn block_diagnostics(&self, n: usize) -> Vec<Diagnostic> {
        let in_phrases = self.phrases[n].iter().flat_map(Phrase::faults);
        distinct(self.block_set.diagnostics(n).iter().chain(in_phrases).cloned().collect())
    }

    /// The faults that are in no chapter.
    pub fn own_faults(&self) -> impl Iterator<Item = &Diagnostic> {
        self.faults.iter().chain(self.titles.faults())
    }

    /// Every fault, in reading order.
    pub fn findings(&self) -> Findings {
        let mut diagnostics: Vec<_> = self.own_faults().cloned().collect();
        for (chapter, blocks) in self.pages() {
            let at_blocks = chapter
                .blocks
                .iter()
                .zip(blocks)
                .map(|((range, _), n)| (range.start, self.block_diagnostics(n)));
            let at_numbers = chapter
                .numbers
                .iter()
                .filter_map(|number| Some((number.range.start, vec![number.fault()?.clone()])));
            let mut placed: Vec<_> = at_blocks.chain(at_numbers).collect();
            placed.sort_by_key(|(start, _)| *start);
            diagnostics.extend(
                placed
                    .into_iter()
                    .flat_map(|(_, faults)| faults)
                    .chain(chapter.faults.iter().cloned()),
            );
        }
        let blocks = 0..self.block_set.len();
        if self.config.is_serving {
            let files = blocks.clone().flat_map(|n| self.block_set.files(n));
            let mut seen = std::collections::HashSet::new();
            for (path, span) in files {
                // One notice does for a folder. A file in the book's root is watched on its own.
                let folder = path.parent().filter(|folder| *folder != self.config.root);
                let notice = self.config.watch_notice(path, span);
                diagnostics.extend(notice.filter(|_| seen.insert(folder.unwrap_or(path))));
            }
        }
        let phrases = self.phrases.iter().flatten().chain([&self.titles]);
        let in_phrases = phrases.flat_map(|phrase| &phrase.numbers);
        let claims = self.chapters.iter().flat_map(|chapter| &chapter.numbers).chain(in_phrases);
        let claims =
            claims.filter(|number| matches!(number.standing, NumberStatus::True(..))).count();
        Findings {
            diagnostics: distinct(diagnostics),
            demos: blocks.clone().filter(|&n| self.block_set.has_job(n)).count(),
            numbers: claims + blocks.map(|n| self.block_set.checks(n)).sum::<usize>(),
        }
    }
}

fn numbers<'a>(
    chapters: &'a mut [Chapter],
    phrases: &'a mut [Vec<Phrase>],
    titles: &'a mut Phrase,
) -> impl Iterator<Item = &'a mut CheckedNumber> {
    let phrases = phrases.iter_mut().flatten().chain([titles]);
    let in_chapters = chapters.iter_mut().flat_map(|chapter| &mut chapter.numbers);
    in_chapters.chain(phrases.flat_map(|phrase| &mut phrase.numbers))
}
