//! Reports and backups keep one snapshot for seconds, and the write-ahead log cannot start afresh under any of them.
//! Here the writer makes new ones wait until those under way have ended.

use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

/// How long the readers leave the writer its turn. A writer that lets it pass is idle, and its log is not growing.
const TURN: Duration = Duration::from_millis(50);

#[derive(Default)]
pub struct LongReads {
    state: Mutex<State>,
    changed: Condvar,
}

#[derive(Default)]
struct State {
    under_way: usize,
    writer_is_next: bool,
}

/// Counts as under way until it is dropped.
pub struct LongRead<'a>(&'a LongReads);

impl LongReads {
    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Never call it on the writer, or within another long read.
    pub fn begin(&self) -> LongRead<'_> {
        let state = self.changed.wait_while(self.state(), |it| it.writer_is_next && it.under_way > 0);
        let state = state.unwrap_or_else(PoisonError::into_inner);
        let waited = self.changed.wait_timeout_while(state, TURN, |it| it.writer_is_next);
        let (mut state, _) = waited.unwrap_or_else(PoisonError::into_inner);
        *state = State { under_way: state.under_way + 1, writer_is_next: false };
        self.changed.notify_all();
        LongRead(self)
    }

    /// Does the work if no long read is under way. If one is, it holds new ones back and returns `None`.
    pub(crate) fn try_between<T>(&self, work: impl FnOnce() -> T) -> Option<T> {
        let mut state = self.state();
        state.writer_is_next = state.under_way > 0;
        let done = (!state.writer_is_next).then(work)?;
        self.changed.notify_all();
        Some(done)
    }

    /// Waits for those under way to end.
    pub(crate) fn between<T>(&self, work: impl FnOnce() -> T) -> T {
        let is_early = |state: &mut State| {
            state.writer_is_next = state.under_way > 0;
            state.writer_is_next
        };
        let _alone = self.changed.wait_while(self.state(), is_early).unwrap_or_else(PoisonError::into_inner);
        self.changed.notify_all();
        work()
    }
}

impl Drop for LongRead<'_> {
    fn drop(&mut self) {
        self.0.state().under_way -= 1;
        self.0.changed.notify_all();
    }
}

#[cfg(test)]
mod tests {
    use std::thread;

    use super::*;

    #[test]
    fn a_read_that_comes_after_the_writer_has_asked_waits_for_the_earlier_ones() {
        let (reads, order) = (LongReads::default(), Mutex::new(Vec::new()));
        let note = |what| order.lock().unwrap().push(what);
        let earlier = reads.begin();
        drop(reads.begin());
        assert_eq!(reads.try_between(|| note("writer")), None);
        thread::scope(|scope| {
            scope.spawn(|| {
                let _later = reads.begin();
                note("later");
            });
            thread::sleep(2 * TURN);
            note("earlier");
            drop(earlier);
        });
        assert_eq!(*order.lock().unwrap(), ["earlier", "later"], "though the writer never came back");
        assert_eq!(reads.try_between(|| 1), Some(1));
    }
}
