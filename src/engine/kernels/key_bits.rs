//! A set of integers that lie close together, as a bit for each from the least to the greatest.
//!
//! It is small enough to stay in the cache, so a key that is not there is turned away at once.

/// The bits of 32 neighbouring integers, and how many bits are set before them.
#[derive(Clone, Copy, Default)]
struct Word {
    bits: u32,
    before: u32,
}

pub struct KeyBits {
    least: i64,
    words: Vec<Word>,
}

impl KeyBits {
    /// The set of some integers, unless there are none, or they need more than `room` bits.
    pub fn of(keys: impl Iterator<Item = i64> + Clone, room: u64) -> Option<Self> {
        let (least, most) = keys
            .clone()
            .fold((i64::MAX, i64::MIN), |(least, most), key| (key.min(least), key.max(most)));
        let span = Some(most.abs_diff(least)).filter(|&span| span < room)?;
        let mut words = vec![Word::default(); span as usize / 32 + 1];
        for place in keys.map(|key| (key - least) as usize) {
            words[place / 32].bits |= 1 << (place % 32);
        }
        words.iter_mut().fold(0, |before, word| {
            word.before = before;
            before + word.bits.count_ones()
        });
        Some(Self { least, words })
    }

    pub fn count(&self) -> usize {
        self.words.last().map_or(0, |last| last.before + last.bits.count_ones()) as usize
    }

    /// How many members are less than `key`, if it is one.
    #[inline(always)]
    pub fn rank(&self, key: i64) -> Option<usize> {
        let place = key.wrapping_sub(self.least) as u64;
        let (word, bit) = (self.words.get(usize::try_from(place / 32).ok()?)?, 1 << (place % 32));
        (word.bits & bit != 0)
            .then(|| (word.before + (word.bits & (bit - 1)).count_ones()) as usize)
    }
}
