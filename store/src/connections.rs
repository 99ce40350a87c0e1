//! Opening the database: one connection that writes, and a pool that only reads.

use std::path::Path;
use std::time::Duration;

use changhe_migrations::{APPLICATION_ID, LATEST};
use jiff::Timestamp;
use r2d2_sqlite::SqliteConnectionManager;
use rusqlite::{Connection, ErrorCode, OpenFlags};

use crate::backup::{Copy, Kind};
use crate::folder::touch_private;
use crate::{DataFolder, Error, soundness};

pub type ReadPool = r2d2::Pool<SqliteConnectionManager>;

const READ_ONLY: OpenFlags = OpenFlags::SQLITE_OPEN_READ_ONLY.union(OpenFlags::SQLITE_OPEN_NO_MUTEX);
const CACHED_STATEMENTS: usize = 256;
/// Litestream takes short write locks of its own.
pub(crate) const BUSY_TIMEOUT: Duration = Duration::from_secs(5);

/// FULL syncs the log at every commit, which is what a receipt promises. A checkpoint every 10,000 pages, not
/// SQLite's 1,000, copies a much-changed page once instead of ten times.
const WRITER_PRAGMAS: &str = "
    PRAGMA journal_mode = WAL;
    PRAGMA synchronous = FULL;
    PRAGMA fullfsync = ON;
    PRAGMA foreign_keys = ON;
    PRAGMA temp_store = MEMORY;
    PRAGMA cache_size = -8192;
    PRAGMA wal_autocheckpoint = 10000;
    PRAGMA journal_size_limit = 67108864;";

/// Opens the database, creating or upgrading it. An upgrade is backed up first; a file that is not ours, or is
/// of a newer format, is refused before anything is written to it.
pub fn open_for_writing(folder: &DataFolder, now: Timestamp) -> Result<Connection, Error> {
    let path = folder.database();
    let is_empty = |file: &Path| file.metadata().map_or(true, |found| found.len() == 0);
    if is_empty(&path) && !is_empty(&folder.write_ahead_log()) {
        return Err(Error::LogWithoutDatabase);
    }
    touch_private(&path)?;
    let found = format_of(&open_read_only(&path)?)?;
    if (1..LATEST).contains(&found) {
        let copy = Copy::of_live(folder)?;
        copy.open_checked()?;
        copy.keep(Kind::Upgrade, now)?;
    }
    let mut db = Connection::open(&path)?;
    configure(&mut db)?;
    db.execute_batch(WRITER_PRAGMAS)?;
    let durable =
        "SELECT journal_mode = 'wal' AND synchronous = 2 FROM pragma_journal_mode, pragma_synchronous";
    if !db.query_row(durable, [], |row| row.get::<_, bool>(0))? {
        return Err(Error::NotDurable);
    }
    changhe_migrations::migrate(&mut db, LATEST).map_err(Box::new)?;
    soundness::unseal(&db)?;
    Ok(db)
}

pub fn read_pool(folder: &DataFolder, size: u32) -> Result<ReadPool, Error> {
    let manager = SqliteConnectionManager::file(folder.database()).with_flags(READ_ONLY).with_init(configure);
    // All are opened now and kept, so that reads go on when the disk is full or files run out.
    let pool =
        r2d2::Pool::builder().max_size(size).test_on_check_out(false).max_lifetime(None).idle_timeout(None);
    Ok(pool.build(manager)?)
}

pub(crate) fn open_read_only(path: &Path) -> rusqlite::Result<Connection> {
    let mut db = Connection::open_with_flags(path, READ_ONLY)?;
    configure(&mut db)?;
    Ok(db)
}

/// Empties the connection's cache of pages.
pub fn release_memory(db: &Connection) -> rusqlite::Result<()> {
    db.execute_batch("PRAGMA shrink_memory")
}

fn configure(db: &mut Connection) -> rusqlite::Result<()> {
    db.set_prepared_statement_cache_capacity(CACHED_STATEMENTS);
    // Without this, a bound LIMIT makes SQLite compile a cached statement again at every use.
    db.set_db_config(rusqlite::config::DbConfig::SQLITE_DBCONFIG_ENABLE_QPSG, true)?;
    db.busy_timeout(BUSY_TIMEOUT)
}

/// The format of a Changhe database, or 0 for an empty file.
pub(crate) fn format_of(db: &Connection) -> Result<usize, Error> {
    let sql = "SELECT application_id, user_version, (SELECT count(*) FROM sqlite_schema)
               FROM pragma_application_id, pragma_user_version";
    let header = db
        .query_row(sql, [], |row| Ok((row.get::<_, i32>(0)?, row.get::<_, i32>(1)?, row.get::<_, i64>(2)?)));
    match header.map_err(blame_the_file)? {
        (0, 0, 0) => Ok(0),
        (APPLICATION_ID, found @ 1.., _) if found as usize > LATEST => {
            Err(Error::Newer { found: found as usize, supported: LATEST })
        }
        (APPLICATION_ID, found @ 1.., _) => Ok(found as usize),
        _ => Err(Error::Foreign),
    }
}

/// Tells a bad file from a bad disk.
pub(crate) fn blame_the_file(error: rusqlite::Error) -> Error {
    match error.sqlite_error_code() {
        Some(ErrorCode::NotADatabase) => Error::Foreign,
        Some(ErrorCode::DatabaseCorrupt | ErrorCode::Unknown) => Error::Damaged(error.to_string()),
        _ => error.into(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::backup;

    fn folder() -> (tempfile::TempDir, DataFolder) {
        let root = tempfile::tempdir().unwrap();
        let folder = DataFolder::new(root.path());
        folder.claim().unwrap();
        (root, folder)
    }

    /// Earlier versions can corrupt a database when two connections checkpoint at once.
    #[test]
    fn sqlite_has_the_wal_reset_fix() {
        assert!(rusqlite::version_number() >= 3_051_003);
    }

    #[test]
    fn an_upgrade_is_backed_up_in_its_old_format() {
        let (_root, folder) = folder();
        let mut old = Connection::open(folder.database()).unwrap();
        changhe_migrations::migrate(&mut old, 1).unwrap();
        old.execute("UPDATE users SET name = 'kept'", []).unwrap();
        drop(old);

        let upgraded = open_for_writing(&folder, Timestamp::UNIX_EPOCH).unwrap();
        let [backup] = &backup::list(&folder).unwrap()[..] else { panic!("one backup is expected") };
        let saved = open_read_only(&folder.backups().join(&backup.name)).unwrap();
        assert_eq!((format_of(&saved).unwrap(), format_of(&upgraded).unwrap()), (1, LATEST));
        assert_eq!(backup.kind, Some(Kind::Upgrade));
        for db in [saved, upgraded] {
            assert_eq!(
                db.query_row("SELECT name FROM users", [], |row| row.get::<_, String>(0)).unwrap(),
                "kept"
            );
        }
    }

    #[test]
    fn a_new_or_current_database_is_not_backed_up() {
        let (_root, folder) = folder();
        for _ in 0..2 {
            open_for_writing(&folder, Timestamp::UNIX_EPOCH).unwrap();
        }
        assert!(backup::list(&folder).unwrap().is_empty());
    }
}
