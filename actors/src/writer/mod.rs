//! The ledger writer: the only connection that writes.
//!
//! It takes what has queued, runs each command in a savepoint, commits once, and only then replies. No timer is
//! needed: a batch forms while the one before it syncs, and a lone write commits at once.

mod command;
mod queue;

use std::sync::Arc;
use std::time::Instant;

use changhe_catalogue::{Areas, Result, Turn};
use changhe_store::{Sql, WriteAheadLog};
use rusqlite::Connection;

pub(crate) use self::command::{Attempt, Command};
use self::queue::{Inbox, Order};
pub(crate) use self::queue::{Queue, Work};
use crate::auth::Directory;
use crate::dynamic;
use crate::service::{Answer, Shared};

/// Bounds how long the first write of a batch waits for the last.
const MAX_BATCH: usize = 256;
/// Below this, a second commit costs more than the wait that it would hide.
const MIN_BATCH_LIMIT: usize = 32;

/// The places at which a test can make the writer fail.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum FaultPoint {
    Begin,
    /// The command's rows are written, its receipt is not.
    AfterCommand,
    BeforeCommit,
    /// The batch is on disk, and the writer is told that it failed.
    AfterCommit,
}

pub type FaultHook = Box<dyn Fn(FaultPoint) -> Result<()> + Send>;

pub struct Writer {
    db: Connection,
    inbox: Inbox,
    shared: Arc<Shared>,
    faults: Option<FaultHook>,
    /// Set by a command after which the gates must be reloaded.
    gates_changed: bool,
    /// What the batch has changed so far.
    changed: Areas,
    batch_limit: usize,
}

impl Writer {
    pub(crate) fn new(db: Connection, shared: Arc<Shared>) -> (Self, Queue) {
        let (queue, inbox) = queue::channel();
        (
            Self {
                db,
                inbox,
                shared,
                faults: None,
                gates_changed: false,
                changed: Areas::default(),
                batch_limit: MAX_BATCH,
            },
            queue,
        )
    }

    pub fn inject_faults(&mut self, hook: FaultHook) {
        self.faults = Some(hook);
    }

    fn fault_point(&self, point: FaultPoint) -> Result<()> {
        self.faults.as_ref().map_or(Ok(()), |hook| hook(point))
    }

    /// Runs batches until it is told to finish. Then it moves the log into the database file, so that the file
    /// of a stopped server is complete by itself, unless another program such as Litestream still reads the log.
    pub(crate) fn serve(&mut self) -> Result<()> {
        let mut log = WriteAheadLog::of(&self.shared.environment.settings.folder);
        while self.inbox.wait() {
            self.run_batch();
            match log.empty_if_long(&self.db, &self.shared.environment.long_reads) {
                Ok(false) => {}
                Ok(true) => {
                    tracing::warn!(bytes = log.bytes(), "a long read keeps the write-ahead log growing")
                }
                Err(error) => tracing::warn!(%error, "the write-ahead log could not be emptied"),
            }
        }
        Ok(log.empty(&self.db)?)
    }

    /// Runs and answers one batch. False if nothing was waiting.
    pub fn run_batch(&mut self) -> bool {
        let Some(first) = self.inbox.next() else { return false };
        let (mut replies, mut outcomes) = (vec![first.reply], Vec::new());
        let committed = (|| {
            self.fault_point(FaultPoint::Begin)?;
            self.db.run("BEGIN IMMEDIATE", [])?;
            outcomes.push(self.run(first.work)?);
            // A change to the gates ends the batch, so that what is still queued meets the new gates.
            while first.turn == Turn::Shared && !self.gates_changed && replies.len() < self.batch_limit {
                let Some(Order { work, reply, .. }) = self.inbox.next_shared() else { break };
                replies.push(reply);
                outcomes.push(self.run(work)?);
            }
            self.commit(replies.len())
        })();
        if let Err(error) = committed {
            self.abandon();
            // Replays and refusals go too: they may have relied on rows that are now undone.
            outcomes = replies.iter().map(|_| Err(error.clone())).collect();
        }
        // After a failed commit too, which may have reached the disk.
        self.shared.events.publish(std::mem::take(&mut self.changed));
        // If one batch took every caller, the writer would idle while they all read their replies. A quarter
        // left in the queue gives it work for that time.
        self.batch_limit = ((replies.len() + self.inbox.len()) * 3 / 4).clamp(MIN_BATCH_LIMIT, MAX_BATCH);
        for (reply, outcome) in replies.into_iter().zip(outcomes) {
            // A caller who has left finds the receipt by retrying.
            reply.send(outcome).ok();
        }
        if first.turn == Turn::Alone {
            // Otherwise what an import has freed counts towards the peak of the next.
            mimalloc::collect(true);
        }
        true
    }

    /// The outer error ends the batch; the inner one is this order's alone.
    fn run(&mut self, work: Work) -> Result<Result<Answer>> {
        let instance = self.shared.auth.instance();
        let outcome = match work {
            Work::Command(command) => self.run_command(*command, &instance)?,
            Work::Chore(chore) => self.in_savepoint(|| chore(&self.db).map(|()| String::new()))?,
        };
        Ok(outcome.map(|data| Answer { data, instance }))
    }

    fn commit(&mut self, size: usize) -> Result<()> {
        // Loaded first, so that a revocation cannot be committed and then fail to reach the gates.
        let directory = self.gates_changed.then(|| self.load_directory()).transpose()?;
        self.fault_point(FaultPoint::BeforeCommit)?;
        let started = Instant::now();
        self.db.run("COMMIT", [])?;
        self.fault_point(FaultPoint::AfterCommit)?;
        self.shared.metrics.commit_seconds.observe(started.elapsed().as_secs_f64());
        self.shared.metrics.batch_size.observe(size as f64);
        if let Some(directory) = directory {
            self.publish(directory);
            self.gates_changed = false;
        }
        Ok(())
    }

    /// After a failed commit nobody knows what reached the disk, so the gates are read from there. A writer that
    /// can do neither this nor a rollback must not go on: its panic stops the process.
    fn abandon(&mut self) {
        if !self.db.is_autocommit() {
            self.db.execute_batch("ROLLBACK").expect("a failed batch can be rolled back");
        }
        if std::mem::take(&mut self.gates_changed) {
            self.publish(self.load_directory().expect("the credentials can be read"));
        }
    }

    /// The tools are read only now, outside the transaction, where a failure to read them can undo nothing.
    fn publish(&self, directory: Directory) {
        self.shared.auth.publish(directory);
        dynamic::publish(&self.db, &self.shared.environment);
        self.shared.watchers.wake();
    }

    fn load_directory(&self) -> Result<Directory> {
        Directory::load(&self.db, self.shared.environment.catalogue)
    }
}
