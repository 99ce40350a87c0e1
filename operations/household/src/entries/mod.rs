//! Entries: the dated records of a holding or an account. Other subjects say what each kind means to a caller;
//! all of them are planned, stored, versioned, deleted and reinstated here.

mod check;
pub mod facts;
pub mod history;
pub mod list;
mod plan;
mod replays;
pub mod rows;
pub mod rules;
pub mod settlement;
pub mod versions;
pub mod view;

use changhe_catalogue::prelude::*;

use self::facts::{Facts, Family};
pub use self::plan::{Change, Effect, HoldingEffect, Plan, Refused};
use self::rows::Stored;
use self::rules::Guard;
use self::versions::Fate;
use self::view::{EntryReceipt, EntryView};
use crate::holdings::rows::Holdings;
use crate::values::warnings::Watch;
use crate::{events, plans, trades};

pub fn subject() -> Subject {
    let operations = vec![
        Operation::query("list_entries", list::list_entries)
            .scope(Scope::AssetsRead)
            .also_in(&[Toolset::Inventory, Toolset::Plans])
            .cli("entries list")
            .example("--holding-id 42 --all")
            .example("--account-id 7 --newest-first")
            .columns(&[
                "id",
                "date",
                "kind",
                "quantity_change",
                "price",
                "amount",
                "fee",
                "running_quantity",
                "running_cost",
                "running_value",
                "note",
            ])
            .about(
                "List a holding's whole history, with the running quantity and cost after each entry. It \
                 has the opening, trades, recurring executions, events, valuations and balances. With \
                 account_id it lists an account's own entries instead. Use it to explain a quantity or a \
                 cost. For trades across holdings, use list_trades.",
            ),
        Operation::query("get_entry", get_entry)
            .scope(Scope::AssetsRead)
            .cli("entries get <entry_id>")
            .example("1234")
            .about(
                "Show one entry of any kind. A trade's or an event's id is also its entry_id. To find \
                 one, use list_entries; for what it was before a correction, list_entry_versions.",
            ),
        Operation::query("list_entry_versions", list::list_entry_versions)
            .scope(Scope::AssetsRead)
            .cli("entries versions <entry_id>")
            .example("1234")
            .columns(PAST_COLUMNS)
            .about(
                "List what an entry was before it was corrected or deleted, and who changed it. The \
                 latest comes first. For recent changes across the household, use list_activity.",
            ),
        Operation::query("list_deleted_entries", list::list_deleted_entries)
            .scope(Scope::AssetsRead)
            .cli("entries deleted")
            .example("--holding-id 42")
            .columns(PAST_COLUMNS)
            .about(
                "List deleted entries, which reinstate_entry can bring back. The latest deletion comes \
                 first. For what a corrected entry was before, use list_entry_versions.",
            ),
        Operation::command("delete_entry", delete_entry)
            .scope(Scope::LedgerCorrect)
            .destructive()
            .also_in(&[Toolset::Inventory, Toolset::Plans])
            .cli("entries delete <entry_id>")
            .example("1234")
            .about(
                "Delete an entry of any kind but an opening: a total, a valuation, a transfer or an \
                 execution too. It is refused if a later entry depends on it. The entry stays readable \
                 and can be reinstated. Use it only for what never happened. For an opening, use \
                 delete_opening.",
            ),
        Operation::command("reinstate_entry", reinstate_entry)
            .scope(Scope::LedgerCorrect)
            .cli("entries reinstate <entry_id>")
            .example("1234")
            .about(
                "Bring a deleted entry back, with its id and its place in the history. It must pass the \
                 rules again. Find it with list_deleted_entries, and use this in place of recording it \
                 anew.",
            ),
    ];
    Subject {
        toolsets: &[Toolset::Bookkeeping],
        nouns: &[("entries", "Whole histories, earlier versions and deleted entries")],
        operations,
        records: &[rows::TRADE, rows::EVENT, rows::ENTRY],
        checks: &[check::stored_states],
        ..Subject::default()
    }
}

const PAST_COLUMNS: &[&str] = &[
    "id",
    "date",
    "holding_id",
    "account_id",
    "kind",
    "quantity",
    "price",
    "amount",
    "fee",
    "fate",
    "ended_by",
    "ended_at",
];

input! {
    pub struct WhichEntry {
        /// From a receipt or list_entries.
        pub entry_id: Id,
    }

    struct MendEntry {
        entry: Flat<WhichEntry>,
        guard: Flat<Guard>,
    }
}

#[derive(Serialize, JsonSchema)]
struct OneEntry {
    entry: EntryView,
}

messages! {
    no_entry(id: i64) =>
        "There is no entry {id}. If it was deleted, list_deleted_entries shows it.",
        "记录 {id} 不存在。如已删除，可通过 list_deleted_entries 查看。";
    of_another_family(id: i64, kind: facts::EntryKind, operation: &str) =>
        "Entry {id} is of the kind {kind}, which this operation does not handle. get_entry shows it, and {operation} changes it.",
        "记录 {id} 的类型是 {kind}，不适用于该操作。可用 get_entry 查看，用 {operation} 修改。";
    not_deleted() => "is not deleted, so there is nothing to reinstate", "没有被删除，无需恢复";
    an_opening() => "is an opening; use set_opening or delete_opening", "是期初记录；请使用 set_opening 或 delete_opening";
    superseded() =>
        "is the execution of a period that has since been confirmed again, skipped or removed; it would count twice",
        "对应的定投期次此后已重新确认、跳过或删除；恢复会导致重复记账";
}

fn find(db: &Connection, Id(id): Id) -> Result<Stored> {
    rows::find(db, id)?.ok_or_else(|| Error::new(Code::NotFound, no_entry(id)))
}

pub fn find_among(db: &Connection, id: Id, family: Family) -> Result<Stored> {
    let entry = find(db, id)?;
    let operation = match entry.facts.family() {
        found if found == family => return Ok(entry),
        Family::Opening => "set_opening",
        Family::Trade => "correct_trade",
        Family::Execution => "correct_execution",
        Family::Event => "correct_event",
        Family::Value => "correct_value_entry",
    };
    Err(Error::new(Code::NotFound, of_another_family(entry.id, entry.facts.kind, operation)))
}

/// Plans one change, unless its holding has changed since the caller's preview.
pub fn guarded(snapshot: &Snapshot, guard: &Guard, change: Change) -> Result<Plan> {
    let owner = match &change {
        Change::Add(Facts { owner, .. }) | Change::Correct(_, Facts { owner, .. }) => *owner,
        Change::Delete(entry) | Change::Erase(entry) | Change::Reinstate(entry) => entry.facts.owner,
    };
    let mut holdings = Holdings::default();
    guard.check(snapshot.db, &mut holdings, owner)?;
    Plan::one(snapshot, holdings, change)
}

fn get_entry(snapshot: &Snapshot, input: WhichEntry) -> Result<OneEntry> {
    Ok(OneEntry { entry: find(snapshot.db, input.entry_id)?.view() })
}

/// An opening has a review to keep in step, which its own operations do.
fn not_an_opening(entry: Stored) -> Result<Stored> {
    Error::unless_none([(entry.facts.family() == Family::Opening).then(|| ("entry_id", an_opening()))])
        .map(|()| entry)
}

fn delete_entry(tx: &mut Transaction, MendEntry { entry, guard }: MendEntry) -> Result<EntryReceipt> {
    let entry = not_an_opening(find(tx.db, entry.0.entry_id)?)?;
    let watch = Watch::before(tx.db, &entry.facts)?;
    let plan = guarded(tx, &guard.0, Change::Delete(entry))?.save(tx)?;
    Ok(plan.receipt(tx, watch.warnings(tx.db)?))
}

fn reinstate_entry(tx: &mut Transaction, MendEntry { entry, guard }: MendEntry) -> Result<EntryReceipt> {
    let id = entry.0.entry_id;
    let Some(deleted) =
        versions::of_entry(tx.db, id.0, None, 1)?.pop().filter(|last| last.fate == Fate::Deleted)
    else {
        return find(tx.db, id).and(Err(Error::field("entry_id", not_deleted())));
    };
    let entry = not_an_opening(deleted.entry)?;
    if entry.facts.family() == Family::Execution && !plans::periods::points_at(tx.db, entry.id)? {
        return Err(Error::field("entry_id", superseded()));
    }
    let watch = Watch::before(tx.db, &entry.facts)?;
    let plan = guarded(tx, &guard.0, Change::Reinstate(entry))?.save(tx)?;
    let warnings = match plan.entry().facts.family() {
        Family::Trade | Family::Execution => trades::warnings::on_return(tx.db, &plan)?,
        Family::Event => events::warnings::about(tx.db, &plan)?,
        Family::Value | Family::Opening => watch.warnings(tx.db)?,
    };
    Ok(plan.receipt(tx, warnings))
}
