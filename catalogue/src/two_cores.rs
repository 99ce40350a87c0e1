//! Sharing the parts of a long query between two threads.

use std::sync::mpsc::sync_channel;
use std::thread;

use rusqlite::Connection;

use crate::{Result, Snapshot};

/// Results that the second thread may have ready: enough that it seldom waits, though each can be a long history.
const AHEAD: usize = 8;

impl Snapshot<'_> {
    /// Gives `take` what `work` makes of each item, in order. With a twin, another thread does every second item.
    pub fn work_through<T: Sync, R: Send>(
        &self,
        items: &[T],
        work: impl Fn(&Snapshot, &T) -> Result<R> + Sync,
        mut take: impl FnMut(&T, R),
    ) -> Result<()> {
        let (&Self { instance, caller, environment, now, .. }, work) = (self, &work);
        let mut twin = self.twin.filter(|_| items.len() > 1).and_then(|it| it.try_borrow_mut().ok());
        let twin = twin.as_deref_mut();
        thread::scope(|scope| {
            let (sender, results) = sync_channel(AHEAD);
            let help = move |db: &mut Connection| {
                let snapshot = Snapshot { db, twin: None, instance, caller, environment, now };
                items.iter().skip(1).step_by(2).try_for_each(|it| sender.send(work(&snapshot, it)).ok())
            };
            // Without that thread the sender is dropped here, and all the items are left to this one.
            twin.and_then(|db| thread::Builder::new().spawn_scoped(scope, move || help(db)).ok());
            for (index, item) in items.iter().enumerate() {
                let ready = if index % 2 == 1 { results.recv().ok() } else { None };
                take(item, ready.unwrap_or_else(|| work(self, item))?);
            }
            Ok(())
        })
    }
}
