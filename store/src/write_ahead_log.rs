//! Keeping the write-ahead log short.
//!
//! SQLite starts the log afresh only at a moment when no reader uses it. While reports follow one another and
//! writes go on, that moment never comes unless the writer makes one.

use std::path::PathBuf;
use std::time::Duration;

use rusqlite::Connection;

use crate::connections::BUSY_TIMEOUT;
use crate::{DataFolder, LongReads};

/// Twice the size at which SQLite's own checkpoint begins. From here on new long reads wait, and writes go on.
const LONG_BYTES: u64 = 80_000_000;
/// From this many times that, writes wait too.
const FULL_AT: u64 = 3;
/// Time for the short queries under way to end. Another program's read, such as Litestream's, may never end.
const PATIENCE: Duration = Duration::from_secs(1);

pub struct WriteAheadLog {
    path: PathBuf,
    long_bytes: u64,
    /// What the last try could not remove.
    stuck_bytes: u64,
}

impl WriteAheadLog {
    pub fn of(folder: &DataFolder) -> Self {
        Self { path: folder.write_ahead_log(), long_bytes: LONG_BYTES, stuck_bytes: 0 }
    }

    pub fn bytes(&self) -> u64 {
        self.path.metadata().map_or(0, |file| file.len())
    }

    /// Moves the log into the database file. It waits for the present readers, up to the connection's busy timeout,
    /// and leaves the log if one outlasts that.
    pub fn empty(&self, db: &Connection) -> rusqlite::Result<()> {
        db.execute_batch("PRAGMA wal_checkpoint(TRUNCATE)")
    }

    /// True if a try failed. The log must then grow as much again before the next.
    pub fn empty_if_long(&mut self, db: &Connection, reads: &LongReads) -> rusqlite::Result<bool> {
        let bytes = self.bytes();
        if bytes < self.stuck_bytes {
            // SQLite has started it afresh.
            self.stuck_bytes = 0;
        }
        let lengths = (bytes - self.stuck_bytes) / self.long_bytes;
        if lengths == 0 {
            return Ok(false);
        }
        let try_once = || {
            let emptied = db.busy_timeout(PATIENCE).and_then(|()| self.empty(db));
            self.stuck_bytes = self.bytes();
            db.busy_timeout(BUSY_TIMEOUT).and(emptied).map(|()| self.stuck_bytes > 0)
        };
        reads.between(lengths >= FULL_AT, try_once).unwrap_or(Ok(false))
    }
}

#[cfg(test)]
mod tests {
    use std::thread;

    use super::*;
    use crate::connections::open_read_only;

    /// The log counts as long from 1 MB.
    struct Server {
        db: Connection,
        log: WriteAheadLog,
        _root: tempfile::TempDir,
    }

    impl Server {
        /// With a reader in the middle of a transaction.
        fn start() -> (Self, Connection) {
            let root = tempfile::tempdir().unwrap();
            let folder = DataFolder::new(root.path());
            let db = crate::open_for_writing(&folder, jiff::Timestamp::UNIX_EPOCH).unwrap();
            let log = WriteAheadLog { long_bytes: 1_000_000, ..WriteAheadLog::of(&folder) };
            log.empty(&db).unwrap();
            let reader = open_read_only(&folder.database()).unwrap();
            reader.execute_batch("BEGIN; SELECT count(*) FROM users").unwrap();
            (Self { db, log, _root: root }, reader)
        }

        fn megabytes_after_a_write(&mut self, reads: &LongReads) -> f64 {
            self.db.execute("UPDATE instance SET seal = randomblob(600000)", []).unwrap();
            self.log.empty_if_long(&self.db, reads).unwrap();
            (self.log.bytes() as f64 / 1e5).round() / 10.0
        }
    }

    #[test]
    fn writes_go_on_beside_a_report_and_the_log_is_emptied_after_it() {
        let ((mut server, reader), reads) = (Server::start(), LongReads::default());
        let report = reads.begin();
        assert_eq!([(); 2].map(|()| server.megabytes_after_a_write(&reads)), [0.6, 1.2]);
        drop((reader, report));
        assert_eq!(server.megabytes_after_a_write(&reads), 0.0);
    }

    #[test]
    fn a_full_log_makes_the_writer_wait_for_a_report() {
        let ((mut server, reader), reads) = (Server::start(), LongReads::default());
        let report = reads.begin();
        assert_eq!([(); 4].map(|()| server.megabytes_after_a_write(&reads)), [0.6, 1.2, 1.8, 2.4]);
        thread::scope(|scope| {
            scope.spawn(move || {
                thread::sleep(2 * PATIENCE);
                drop((reader, report));
            });
            assert_eq!(server.megabytes_after_a_write(&reads), 0.0);
        });
    }

    #[test]
    fn another_programs_reader_is_not_waited_for_at_every_write() {
        let ((mut server, reader), reads) = (Server::start(), LongReads::default());
        assert_eq!([(); 2].map(|()| server.megabytes_after_a_write(&reads)), [0.6, 1.2]);
        drop(reader);
        assert_eq!([(); 2].map(|()| server.megabytes_after_a_write(&reads)), [1.8, 0.0]);
    }

    #[test]
    fn a_failed_try_is_forgotten_once_sqlite_has_cut_the_log() {
        let ((mut server, reader), reads) = (Server::start(), LongReads::default());
        assert_eq!([(); 2].map(|()| server.megabytes_after_a_write(&reads)), [0.6, 1.2]);
        drop(reader);
        server
            .db
            .execute_batch("PRAGMA journal_size_limit = 800000; PRAGMA wal_checkpoint(RESTART)")
            .unwrap();
        assert_eq!([(); 2].map(|()| server.megabytes_after_a_write(&reads)), [0.8, 0.0]);
    }
}
