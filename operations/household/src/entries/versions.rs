//! What entries were before they were corrected or deleted. Nothing that was recorded is lost.

use changhe_catalogue::prelude::*;

use super::facts::Owner;
use super::rows::{self, COLUMN_COUNT, Stored};
use crate::activity::Author;

choice! {
    pub enum Fate {
        Corrected = "corrected",
        Deleted = "deleted",
        /// Deleted, and later brought back.
        Reinstated = "reinstated",
    }
}

pub struct Version {
    pub number: i64,
    pub entry: Stored,
    pub fate: Fate,
    pub ended: Author,
}

pub fn select() -> String {
    let select = rows::select("entry_versions", ", version_id, fate, ender.user_name, ender.via, ender.at");
    format!("{select} LEFT JOIN activity ender ON ender.id = e.ended_in")
}

pub fn read(row: &Row) -> rusqlite::Result<Version> {
    Ok(Version {
        entry: rows::read(row)?,
        number: row.get(COLUMN_COUNT)?,
        fate: row.parsed(COLUMN_COUNT + 1)?,
        ended: Author::read(row, COLUMN_COUNT + 2)?,
    })
}

/// Newest first.
pub fn of_entry(db: &Connection, id: i64, before: Option<i64>, most: i64) -> Result<Vec<Version>> {
    let sql = format!("{} WHERE e.id = ? AND version_id < ? ORDER BY version_id DESC LIMIT ?", select());
    Ok(db.all(&sql, (id, before.unwrap_or(i64::MAX), most), read)?)
}

/// The latest deletion first.
pub fn deleted(db: &Connection, owner: Option<Owner>, page: &Page<i64>) -> Result<Vec<Version>> {
    let sql = format!(
        "{} WHERE fate = 'deleted' AND version_id < ?1 AND (?2 IS NULL OR ?2 IN (e.holding_id, e.to_holding_id))
              AND (?3 IS NULL OR e.account_id = ?3)
         ORDER BY version_id DESC LIMIT ?4",
        select()
    );
    let (holding_id, account_id) = (owner.and_then(Owner::holding_id), owner.and_then(Owner::account_id));
    Ok(db.all(&sql, (page.after.unwrap_or(i64::MAX), holding_id, account_id, page.rows()), read)?)
}

/// Moves an entry out of the book.
pub fn retire(tx: &Transaction, id: i64, fate: Fate) -> Result<()> {
    const COLUMNS: &str = "id, holding_id, account_id, kind, date, currency, quantity, price, amount, fee, ratio, resulting,
        to_holding_id, to_quantity, invested_before, settled_amount, settled_currency, note, created_in, changed_in";
    // The command's savepoint undoes a failure. Without OR FAIL SQLite opens another for the statement, and ending that
    // walks all that the command has journalled: the time to retire many entries would grow with their square.
    let keep = format!(
        "INSERT OR FAIL INTO entry_versions (fate, ended_in, {COLUMNS}) SELECT ?, ?, {COLUMNS} FROM entries WHERE id = ?"
    );
    tx.db.run(&keep, (fate, tx.write_id, id))?;
    rows::delete(tx.db, id)
}

pub fn note_reinstated(db: &Connection, id: i64) -> Result<()> {
    Ok(db
        .run("UPDATE entry_versions SET fate = 'reinstated' WHERE id = ? AND +fate = 'deleted'", [id])
        .map(drop)?)
}

/// The deleted entries of an owner that is itself deleted have nowhere to come back to.
pub fn forget_deleted(db: &Connection, owner: Owner) -> Result<()> {
    let gone = format!("SELECT id FROM entry_versions WHERE fate = 'deleted' AND {} = ?", owner.column());
    Ok(db.run(&format!("DELETE FROM entry_versions WHERE id IN ({gone})"), [owner.id()]).map(drop)?)
}
