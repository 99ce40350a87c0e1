//! The SQLite file: connections, receipts, the audit log and backups.
//!
//! This crate is internal to the `changhe` binary and offers no stable API.

pub mod audit;
pub mod backup;
pub mod charts;
mod connections;
mod folder;
pub mod instance;
mod long_reads;
pub mod receipts;
pub mod replace;
pub mod schedule;
mod soundness;
mod sql;
mod twin;
mod write_ahead_log;

pub use connections::{ReadPool, open_for_writing, read_pool, release_memory};
pub use folder::{DataFolder, create_private, ignore_missing, sync_folder};
pub use long_reads::LongReads;
pub use soundness::damage;
pub use sql::{RowExt, Sql};
pub use twin::Twin;
pub use write_ahead_log::WriteAheadLog;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("the file is not a Changhe database")]
    Foreign,
    #[error(
        "the database has format {found}, and this version reads up to {supported}; install a newer Changhe"
    )]
    Newer { found: usize, supported: usize },
    #[error("the database is damaged: {0}")]
    Damaged(String),
    #[error(
        "changhe.db is missing or empty, but its log changhe.db-wal is here; put the database back, or move the log away"
    )]
    LogWithoutDatabase,
    #[error("another Changhe server is using this data folder")]
    Locked,
    #[error(
        "SQLite would not use a write-ahead log with full syncing here; keep the data folder on a local disk"
    )]
    NotDurable,
    #[error(transparent)]
    Migration(#[from] Box<changhe_migrations::Error>),
    #[error(transparent)]
    Sqlite(#[from] rusqlite::Error),
    #[error(transparent)]
    Pool(#[from] r2d2::Error),
    #[error(transparent)]
    Io(#[from] std::io::Error),
}
