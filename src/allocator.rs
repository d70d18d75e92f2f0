//! The allocator: mimalloc, and a message in place of an abort when memory runs out.
//!
//! Stable Rust has no other hook for that, and an allocator is an `unsafe` trait. The library has
//! no `unsafe` code.

#![allow(unsafe_code)]

use mimalloc::MiMalloc;
#[cfg(target_os = "linux")]
use rustix::thread::{disable_transparent_huge_pages, transparent_huge_pages_are_disabled};
use std::alloc::{GlobalAlloc, Layout};
use std::io::Write;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use sysinfo::System;

const MESSAGE: &str = "error: a job needs more memory than there is
help: it holds its shuffles and hash tables in memory. Give it less data, or have
      `mdbook-join-demo export` write it for Spark
";

/// Only blocks of this size are counted. Columns and tables are larger, and counting costs time.
const COUNTED_BYTES: usize = 4096;

/// The bytes in use, and how many there may be. The system is asked only once they pass this.
static USED: AtomicUsize = AtomicUsize::new(0);
static ROOM: AtomicUsize = AtomicUsize::new(128 << 20);

#[cfg(target_os = "linux")]
static OWES_HUGE_PAGES: AtomicBool = AtomicBool::new(false);

pub struct Allocator;

// SAFETY: every call is passed on to mimalloc as it came, and nothing here unwinds.
unsafe impl GlobalAlloc for Allocator {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        claim(layout.size(), || unsafe { MiMalloc.alloc(layout) })
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        claim(layout.size(), || unsafe { MiMalloc.alloc_zeroed(layout) })
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        release(layout.size());
        claim(size, || unsafe { MiMalloc.realloc(block, layout, size) })
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        release(layout.size());
        unsafe { MiMalloc.dealloc(block, layout) }
    }
}

#[inline(always)]
fn claim(size: usize, allocate: impl FnOnce() -> *mut u8) -> *mut u8 {
    // Linux hands out memory that it does not have, and kills the process that then uses it.
    if size >= COUNTED_BYTES && USED.fetch_add(size, Relaxed) + size > ROOM.load(Relaxed) {
        check_room();
    }
    let block = allocate();
    if block.is_null() { give_up() } else { block }
}

#[inline(always)]
fn release(size: usize) {
    if size >= COUNTED_BYTES {
        USED.fetch_sub(size, Relaxed);
    }
}

/// Does without huge pages until 32 MiB are in use. Clearing them can take a third of a short run.
#[cfg(target_os = "linux")]
pub fn start_with_small_pages() {
    // Whoever started this process may have turned them off for good.
    if transparent_huge_pages_are_disabled() == Ok(false) {
        OWES_HUGE_PAGES.store(disable_transparent_huge_pages(true).is_ok(), Relaxed);
        ROOM.store(32 << 20, Relaxed);
    }
}

#[cold]
fn check_room() {
    // Asking allocates too.
    ROOM.store(usize::MAX, Relaxed);
    #[cfg(target_os = "linux")]
    if OWES_HUGE_PAGES.swap(false, Relaxed) {
        _ = disable_transparent_huge_pages(false);
    }
    let Ok(mut system) = System::new() else { return };
    system.refresh_memory();
    let machine = system.total_memory() + system.total_swap();
    let total = system.cgroup_limits().map_or(machine, |group| group.total_memory.min(machine));
    // A tenth is left for the allocator's own waste. A system that does not say has no limit.
    let room = usize::try_from(total / 10 * 9).ok().filter(|&room| room > 0).unwrap_or(usize::MAX);
    if USED.load(Relaxed) > room {
        give_up();
    }
    ROOM.store(room, Relaxed);
}

#[cold]
fn give_up() -> ! {
    static IS_TOLD: AtomicBool = AtomicBool::new(false);
    if !IS_TOLD.swap(true, Relaxed) {
        _ = std::io::stderr().write_all(MESSAGE.as_bytes());
        std::process::exit(1);
    }
    // Another thread is ending the process.
    loop {
        std::thread::sleep(std::time::Duration::MAX);
    }
}
