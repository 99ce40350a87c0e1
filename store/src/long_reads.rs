//! Reports and backups keep one snapshot for seconds, and the write-ahead log cannot start afresh under any of them.
//! Here the writer makes new ones wait until those under way have ended.

use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

/// How long the readers leave the writer its turn. One that is idle, or deep in an import, asks again after its next commit.
const TURN: Duration = Duration::from_millis(50);
/// From the writer's asking. A backup to a disk that hangs must not stop the ledger, and revocations with it.
const LONGEST_WAIT: Duration = Duration::from_secs(30);

pub struct LongReads {
    state: Mutex<State>,
    changed: Condvar,
    longest_wait: Duration,
}

#[derive(Default)]
struct State {
    under_way: usize,
    /// The writer has asked for a turn, and nobody waits for it past this moment.
    deadline: Option<Instant>,
}

/// Counts as under way until it is dropped.
pub struct LongRead<'a>(&'a LongReads);

impl Default for LongReads {
    fn default() -> Self {
        Self::waiting_at_most(LONGEST_WAIT)
    }
}

type Guard<'a> = MutexGuard<'a, State>;

impl LongReads {
    pub(crate) fn waiting_at_most(longest_wait: Duration) -> Self {
        Self { state: Mutex::default(), changed: Condvar::new(), longest_wait }
    }

    fn state(&self) -> Guard<'_> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn wait_while<'a>(&self, state: Guard<'a>, until: Instant, holds: fn(&mut State) -> bool) -> Guard<'a> {
        let time = until.saturating_duration_since(Instant::now());
        self.changed.wait_timeout_while(state, time, holds).unwrap_or_else(PoisonError::into_inner).0
    }

    /// Never call it on the writer, or within another long read.
    pub fn begin(&self) -> LongRead<'_> {
        let mut state = self.state();
        if let Some(deadline) = state.deadline {
            state = self.wait_while(state, deadline, |it| it.deadline.is_some() && it.under_way > 0);
            if state.under_way == 0 {
                state = self.wait_while(state, Instant::now() + TURN, |it| it.deadline.is_some());
                state.deadline = None;
                self.changed.notify_all();
            }
        }
        state.under_way += 1;
        LongRead(self)
    }

    /// Does the work once no long read is under way, or the deadline has passed. Until then it holds new ones back
    /// and, unless it is to `wait`, returns `None`.
    pub(crate) fn between<T>(&self, wait: bool, work: impl FnOnce() -> T) -> Option<T> {
        let mut state = self.state();
        let deadline = *state.deadline.get_or_insert_with(|| Instant::now() + self.longest_wait);
        if wait {
            state = self.wait_while(state, deadline, |it| it.under_way > 0);
        }
        (state.under_way == 0 || Instant::now() >= deadline).then(|| {
            state.deadline = None;
            self.changed.notify_all();
            work()
        })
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
        assert_eq!(reads.between(false, || note("writer")), None);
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
        assert_eq!(reads.between(false, || 1), Some(1));
    }

    #[test]
    fn nobody_waits_past_the_deadline_for_a_read_that_hangs() {
        let reads = LongReads::waiting_at_most(TURN);
        let _hanging = reads.begin();
        assert_eq!(reads.between(true, || 1), Some(1));
        assert_eq!(reads.between(false, || 2), None);
        drop(reads.begin());
        assert_eq!(reads.between(false, || 3), Some(3));
    }
}
