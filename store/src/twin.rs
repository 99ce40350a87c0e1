//! A second connection on the snapshot of a long query, with which that query can use a second core.

use std::cell::RefCell;
use std::sync::Mutex;

use rusqlite::{Connection, Result};

use crate::connections::open_read_only;
use crate::{DataFolder, Sql};

pub struct Twin(Mutex<RefCell<Connection>>);

/// It changes with every commit, and reading it fixes a transaction's snapshot.
fn data_version(db: &Connection) -> Result<i64> {
    db.prepare_cached("PRAGMA data_version")?.query_row([], |row| row.get(0))
}

impl Twin {
    pub fn open(folder: &DataFolder) -> Result<Self> {
        Ok(Self(Mutex::new(RefCell::new(open_read_only(&folder.database())?))))
    }

    /// Runs `begin`, which must fix another connection's snapshot, and then `work`. That gets the twin unless it is
    /// in use, or a commit came while the two began.
    pub fn beside<S, T>(
        &self,
        begin: impl FnOnce() -> Result<S>,
        work: impl FnOnce(S, Option<&RefCell<Connection>>) -> T,
    ) -> Result<T> {
        let Ok(twin) = self.0.try_lock() else { return Ok(work(begin()?, None)) };
        let before = data_version(&twin.borrow())?;
        let begun = begin()?;
        twin.borrow().run("BEGIN", [])?;
        let after = data_version(&twin.borrow());
        let done = after.map(|after| work(begun, (after == before).then_some(&twin)));
        if !twin.borrow().is_autocommit() {
            twin.borrow().run("ROLLBACK", [])?;
        }
        done
    }

    /// Does nothing while it is in use.
    pub fn release_memory(&self) -> Result<()> {
        self.0.try_lock().map_or(Ok(()), |twin| crate::release_memory(&twin.borrow()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_twin_is_lent_only_on_the_same_snapshot() {
        let root = tempfile::tempdir().unwrap();
        let folder = DataFolder::new(root.path());
        let db = crate::open_for_writing(&folder, jiff::Timestamp::UNIX_EPOCH).unwrap();
        let twin = Twin::open(&folder).unwrap();
        let rename = |name: &str| db.execute("UPDATE users SET name = ?", [name]).map(drop);
        let name_seen = |twin: Option<&RefCell<Connection>>| {
            twin?.borrow().one("SELECT name FROM users", [], |row| row.get::<_, String>(0)).unwrap()
        };

        rename("before").unwrap();
        let after_a_later_write = |(), lent: Option<&_>| rename("later").map(|()| name_seen(lent)).unwrap();
        assert_eq!(twin.beside(|| Ok(()), after_a_later_write).unwrap().as_deref(), Some("before"));
        assert_eq!(twin.beside(|| Ok(()), |(), lent| name_seen(lent)).unwrap().as_deref(), Some("later"));
        assert_eq!(twin.beside(|| rename("between"), |(), lent| name_seen(lent)).unwrap(), None);
        let meanwhile = |(), _: Option<&_>| twin.beside(|| Ok(()), |(), lent| name_seen(lent)).unwrap();
        assert_eq!(twin.beside(|| Ok(()), meanwhile).unwrap(), None);
    }
}
