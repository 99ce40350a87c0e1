//! Taking an import back.

use changhe_catalogue::prelude::*;

use super::rows::{self, Role, Stored, WhichImport};
use crate::activity::Deed;
use crate::entries::facts::{EntryKind, Owner};
use crate::entries::versions::{self, Fate};
use crate::entries::{self, Change, Plan, Refused};
use crate::holdings::rows::{Holding, Holdings};
use crate::{accounts, holdings};

#[derive(Serialize, JsonSchema)]
pub struct Undone {
    import_id: i64,
    removed: Removed,
    /// Openings that it had replaced.
    restored_openings: usize,
}

/// A holding or an account that the import created stays if anything else has come to use it.
#[derive(Serialize, JsonSchema)]
struct Removed {
    entries: usize,
    holdings: usize,
    accounts: usize,
}

messages! {
    already_undone() => "is undone already", "已经撤销";
    relied_on(later: i64) =>
        "is needed by import {later}, which left out rows that this one has, or replaced its opening; undo that one first",
        "被导入记录 {later} 依赖：后者跳过了本次导入已有的记录，或替换了其期初；请先撤销后者";
    adopted(entry_id: i64, plan_id: i64) =>
        "has entry {entry_id}, which a period of plan {plan_id} was confirmed with; delete that entry first",
        "中的记录 {entry_id} 已用于确认定投计划 {plan_id} 的一期；请先删除该记录";
    needed_by_entry(id: i64, date: Date) =>
        "Entry {id} of {date} needs the units that this import brought. Delete or correct it first.",
        "{date} 的记录 {id} 需要本次导入的份额。请先删除或更正该记录。";
    needed_by_import(later: i64, id: i64, date: Date) =>
        "Import {later} needs the units that this one brought, for entry {id} of {date}. Undo that import first.",
        "导入记录 {later} 中 {date} 的记录 {id} 需要本次导入的份额。请先撤销后者。";
    opening_blocked(id: i64) =>
        "replaced the opening of holding {id}, which has since got another, or entries from before it; delete those first",
        "替换了持仓 {id} 的期初，而该持仓此后又有了新的期初或更早的记录；请先删除它们";
}

pub fn undo_import(tx: &mut Transaction, WhichImport { import_id }: WhichImport) -> Result<Undone> {
    let (db, import) = (tx.db, rows::find(tx.db, import_id)?);
    refuse_dependents(db, &import)?;
    let ids = (import.entry_ids.start, import.entry_ids.end);
    let own = db.all(
        &format!("{} WHERE e.id >= ? AND e.id < ?", entries::rows::select("entries", "")),
        ids,
        entries::rows::read,
    )?;
    let mut reviews: Vec<_> = own
        .iter()
        .filter(|it| it.facts.kind == EntryKind::Opening)
        .map(|it| (it.facts.owner.id(), false))
        .collect();
    let (entry_count, mut returning) = (own.len(), Vec::new());
    for role in [Role::ReplacedOpening, Role::ReplacedUnreviewedOpening] {
        for id in rows::linked(db, import.id, role)? {
            let Some(old) = versions::of_entry(db, id, None, 1)?.pop().filter(|it| it.fate == Fate::Deleted)
            else {
                continue;
            };
            let holding = holdings::rows::find(db, old.entry.facts.owner.id())?;
            let sql = "SELECT 1 FROM entries WHERE ?1 IN (holding_id, to_holding_id) AND (date <= ?2 OR kind = 'opening') AND (id < ?3 OR id >= ?4)";
            let is_blocked = db.exists(sql, (holding.id, Day(old.entry.facts.date), ids.0, ids.1))?;
            Error::unless_none([is_blocked.then(|| ("import_id", opening_blocked(holding.id)))])?;
            reviews.push((holding.id, role == Role::ReplacedUnreviewedOpening));
            returning.push(Change::Reinstate(old.entry));
        }
    }
    let restored_openings = returning.len();
    let changes = own.into_iter().map(Change::Erase).chain(returning);
    match Plan::many(tx, Holdings::default(), changes)? {
        Ok(mut plan) => plan.apply(tx)?,
        Err(refused) => return Err(name_the_dependent(db, refused)?),
    }
    for (id, review_required) in reviews {
        holdings::rows::save(tx, &mut Holding { review_required, ..holdings::rows::find(db, id)? })?;
    }
    let created = [Role::CreatedHolding, Role::CreatedAccount].map(|role| rows::linked(db, import.id, role));
    // Otherwise those of its entries that were deleted earlier could be brought back one by one.
    db.run("DELETE FROM entry_versions WHERE id >= ? AND id < ?", ids)?;
    for table in ["import_rows", "import_links", "import_aliases"] {
        db.run(&format!("DELETE FROM {table} WHERE import_id = ?"), [import.id])?;
    }
    db.run("UPDATE imports SET (undone, changed_in) = (1, ?) WHERE id = ?", (tx.write_id, import.id))?;
    let [holding_ids, account_ids] = created;
    let removed = Removed {
        entries: entry_count,
        holdings: remove_holdings(db, &holding_ids?)?,
        accounts: remove_accounts(db, &account_ids?)?,
    };

    let deed = Deed { count: entry_count, ..Deed::new(&rows::RECORD, import.id) };
    match import.account_id.and_then(|id| accounts::rows::find(db, id).ok()) {
        Some(account) => deed.in_account(&account).log(tx)?,
        None => deed.log(tx)?,
    }
    Ok(Undone { import_id: import.id, removed, restored_openings })
}

fn refuse_dependents(db: &Connection, import: &Stored) -> Result<()> {
    Error::unless_none([import.undone.then(|| ("import_id", already_undone()))])?;
    let sql = "SELECT import_id FROM import_links WHERE role = ? AND record_id = ? ORDER BY import_id DESC";
    if let Some(later) = db.one(sql, (Role::ReliedOn, import.id), |row| row.get(0))? {
        return Err(Error::field("import_id", relied_on(later)).with("import_id", later));
    }
    let sql = "SELECT id, plan_id FROM plan_periods JOIN entries ON id = entry_id WHERE entry_id >= ? AND entry_id < ?";
    match db.one(sql, (import.entry_ids.start, import.entry_ids.end), |row| Ok((row.get(0)?, row.get(1)?)))? {
        Some((entry_id, plan_id)) => Err(Error::field("import_id", adopted(entry_id, plan_id))
            .with("entry_id", entry_id)
            .with("plan_id", plan_id)),
        None => Ok(()),
    }
}

fn name_the_dependent(db: &Connection, Refused { stopped_at, error, .. }: Refused) -> Result<Error> {
    let Some(entry) = stopped_at.map(|id| entries::rows::find(db, id)).transpose()?.flatten() else {
        return Ok(error);
    };
    let (maker, date) = (rows::maker_of(db, entry.id)?, entry.facts.date);
    let message = maker
        .map_or_else(|| needed_by_entry(entry.id, date), |later| needed_by_import(later, entry.id, date));
    let named = error
        .details()
        .iter()
        .fold(Error::new(error.code(), message), |named, (detail, value)| named.with(detail, value));
    Ok(named.with("entry_id", entry.id).with("import_id", maker))
}

fn remove_holdings(db: &Connection, ids: &[i64]) -> Result<usize> {
    let mut count = 0;
    for &id in ids {
        if db.exists("SELECT 1 FROM holdings WHERE id = ?1 AND NOT EXISTS (SELECT 1 FROM strategy_mappings WHERE holding_id = ?1)", [id])?
            && !holdings::edit::is_in_use(db, id)?
        {
            versions::forget_deleted(db, Owner::Holding(id))?;
            holdings::rows::delete(db, id)?;
            count += 1;
        }
    }
    Ok(count)
}

fn remove_accounts(db: &Connection, ids: &[i64]) -> Result<usize> {
    let unused = ["holdings", "entries", "entry_versions", "strategy_mappings", "goal_accounts"]
        .map(|table| format!("NOT EXISTS (SELECT 1 FROM {table} WHERE account_id = ?1)"));
    let sql = format!("DELETE FROM accounts WHERE id = ?1 AND {}", unused.join(" AND "));
    Ok(ids.iter().map(|id| db.run(&sql, [id])).sum::<rusqlite::Result<usize>>()?)
}
