//! Room for deep recursion.

use std::cell::Cell;
use std::{panic, thread};

/// Enough for any query within the limits, in a build without optimisation. Only the part that is
/// used takes up memory.
const STACK_BYTES: usize = 128 << 20;

thread_local! {
    static HAS_ROOM: Cell<bool> = const { Cell::new(false) };
}

/// Starts rayon's threads with large stacks, unless they have started. A small demo would otherwise
/// spend a third of its time starting threads of its own.
pub(crate) fn give_workers_large_stacks() {
    let pool = rayon::ThreadPoolBuilder::new().stack_size(STACK_BYTES);
    _ = pool.start_handler(|_| HAS_ROOM.set(true)).build_global();
}

/// Does work that recurses over a query, however small the caller's stack is.
pub(crate) fn on_large_stack<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    if HAS_ROOM.get() {
        return work();
    }
    thread::scope(|scope| {
        let work = || {
            HAS_ROOM.set(true);
            work()
        };
        let worker = thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, work);
        worker
            .expect("a thread can be started")
            .join()
            .unwrap_or_else(|it| panic::resume_unwind(it))
    })
}
