//! A map from keys to numbers, which every hash table here is built on.
//!
//! A large table misses the cache at each lookup. [`KeyIndex::warm`] asks for the memory of many
//! lookups at once, which `hashbrown` has no way to do. Among a million integer keys, a lookup takes
//! 7 ns in a table of this design, and 24 ns in that of `hashbrown` 0.17.

use crate::table::Key;
use crate::table::cache::ask_for;

/// How many lookups are warmed together.
pub const WARMED: usize = 128;

/// A table with fewer lines than this stays in the cache by itself.
const CACHED_LINES: usize = 1 << 13;

const SLOTS: usize = 5;

/// Marks a value that is a place in `long_keys`, and not a key's number.
const LONG: u32 = 1 << 31;

/// A cache line of slots. They are compared all at once, with no branch to mispredict.
#[derive(Clone, Copy, Default)]
#[repr(align(64))]
struct Line {
    /// A key's head if that is all of it, and otherwise its hash.
    words: [u64; SLOTS],
    values: [u32; SLOTS],
    /// A bit for each slot that is taken.
    taken: u32,
}

impl Line {
    /// A bit for each slot that has this word.
    #[inline(always)]
    fn having(&self, word: u64) -> u32 {
        (0..SLOTS).fold(0, |bits, slot| bits | u32::from(self.words[slot] == word) << slot)
            & self.taken
    }

    #[inline(always)]
    fn is_full(&self) -> bool {
        self.taken == (1 << SLOTS) - 1
    }
}

/// Open addressing. A key is in the first line from its own on that had room.
pub struct KeyIndex {
    lines: Vec<Line>,
    len: usize,
    /// Each key that has a tail: its tail's length and its number, its head, and its tail's words.
    long_keys: Vec<u64>,
}

impl KeyIndex {
    pub fn with_room_for(keys: usize) -> Self {
        Self { lines: vec![Line::default(); 2 * keys / SLOTS + 2], len: 0, long_keys: Vec::new() }
    }

    pub fn len(&self) -> usize {
        self.len
    }

    #[inline(always)]
    fn home(&self, hash: u64) -> usize {
        ((u128::from(hash) * self.lines.len() as u128) >> 64) as usize
    }

    #[inline(always)]
    fn after(&self, line: usize) -> usize {
        if line + 1 == self.lines.len() { 0 } else { line + 1 }
    }

    /// Asks for the memory that looking one key up will need.
    #[inline(always)]
    pub fn expect(&self, key: Key<'_>) {
        ask_for(&self.lines, self.home(key.mixed()));
    }

    /// Asks for the memory that looking up to [`WARMED`] keys up will need.
    pub fn warm<'k>(&self, keys: impl ExactSizeIterator<Item = Key<'k>>) {
        if self.lines.len() < CACHED_LINES {
            return;
        }
        let (mut hashes, count) = ([0; WARMED], keys.len());
        for (hash, key) in hashes.iter_mut().zip(keys) {
            *hash = key.mixed();
            ask_for(&self.lines, self.home(*hash));
            // One key in thirty found its own line full.
            ask_for(&self.lines, self.home(*hash) + 1);
        }
        for &hash in hashes.iter().take(count).take_while(|_| !self.long_keys.is_empty()) {
            let line = &self.lines[self.home(hash)];
            if let Some(value) = line.values.get(line.having(hash).trailing_zeros() as usize) {
                ask_for(&self.long_keys, (value & !LONG) as usize);
                ask_for(&self.long_keys, (value & !LONG) as usize + 3);
            }
        }
    }

    /// The key's number, or else the line for it and its word.
    #[inline(always)]
    fn find(&self, key: Key<'_>) -> Result<u32, (usize, u64)> {
        // The compiler makes the search twice, and leaves all about tails out of the first.
        match key.tail {
            [] => self.search(Key { tail: &[], ..key }),
            _ => self.search(key),
        }
    }

    #[inline(always)]
    fn search(&self, key: Key<'_>) -> Result<u32, (usize, u64)> {
        let hash = key.mixed();
        let (word, mut at) = (if key.tail.is_empty() { key.word() } else { hash }, self.home(hash));
        loop {
            let line = &self.lines[at];
            let mut slots = line.having(word);
            while let Some(&value) = line.values.get(slots.trailing_zeros() as usize) {
                match (value < LONG, key.tail.is_empty()) {
                    (true, true) => return Ok(value),
                    (false, false) if let Some(number) = self.number_at(value, key) => {
                        return Ok(number);
                    }
                    _ => slots &= slots - 1,
                }
            }
            if !line.is_full() {
                return Err((at, word));
            }
            at = self.after(at);
        }
    }

    /// The number of the long key at a place, if it is this key.
    #[inline(always)]
    fn number_at(&self, place: u32, key: Key<'_>) -> Option<u32> {
        let [both, head, tail @ ..] = &self.long_keys[(place & !LONG) as usize..] else {
            return None;
        };
        let (whole, last) = key.tail_words();
        let is_same = (both >> 32) as usize == key.tail.len()
            && *head == key.word()
            && tail[whole.len()] == last
            && whole.zip(tail).all(|(ours, &theirs)| ours == theirs);
        is_same.then_some(*both as u32)
    }

    #[inline(always)]
    pub fn get(&self, key: Key<'_>) -> Option<u32> {
        self.find(key).ok()
    }

    /// The key's number, which is `number` if the key is new.
    #[inline(always)]
    pub fn get_or_insert(&mut self, key: Key<'_>, number: u32) -> u32 {
        let (at, word) = match self.find(key) {
            Ok(found) => return found,
            Err(free) => free,
        };
        let value = if key.tail.is_empty() { number } else { self.keep(key, number) };
        self.put(at, word, value);
        self.len += 1;
        if self.len > 3 * self.lines.len() {
            self.grow();
        }
        number
    }

    #[inline(always)]
    fn put(&mut self, line: usize, word: u64, value: u32) {
        let line = &mut self.lines[line];
        let slot = line.taken.trailing_ones() as usize;
        (line.words[slot], line.values[slot], line.taken) = (word, value, line.taken << 1 | 1);
    }

    fn keep(&mut self, key: Key<'_>, number: u32) -> u32 {
        let (place, (whole, last)) = (self.long_keys.len(), key.tail_words());
        assert!(place < LONG as usize, "a task's keys are over 16 GiB");
        self.long_keys.extend([(key.tail.len() as u64) << 32 | u64::from(number), key.word()]);
        self.long_keys.extend(whole.chain([last]));
        place as u32 | LONG
    }

    /// Lines are in the order of their hashes, so this walks both tables from front to back.
    #[cold]
    fn grow(&mut self) {
        let times = if self.lines.len() < 1 << 17 { 4 } else { 2 };
        let larger = vec![Line::default(); self.lines.len() * times];
        for line in std::mem::replace(&mut self.lines, larger) {
            for (word, value) in
                line.words.into_iter().zip(line.values).take(line.taken.trailing_ones() as usize)
            {
                let short = Key { head: word as i64 ^ i64::MIN, tail: &[] };
                let mut at = self.home(if value < LONG { short.mixed() } else { word });
                while self.lines[at].is_full() {
                    at = self.after(at);
                }
                self.put(at, word, value);
            }
        }
    }
}
