//! Entries as stored.

use std::ops::RangeInclusive;

use changhe_catalogue::prelude::*;
use changhe_ledger::Place;
use changhe_ledger::replay::Carried;

use super::facts::{EntryKind, Facts, Family, Figures, Owner};
use crate::activity::Author;

const LAST_CHANGE: &str = "SELECT changed_in FROM entries WHERE id = ?";
pub const TRADE: RecordType = RecordType { name: "trade", last_change: LAST_CHANGE };
pub const EVENT: RecordType = RecordType { name: "event", last_change: LAST_CHANGE };
pub const ENTRY: RecordType = RecordType { name: "entry", last_change: LAST_CHANGE };

#[derive(Debug, Clone)]
pub struct Stored {
    pub id: i64,
    pub facts: Facts,
    /// The write that first recorded it; `None` until that is saved.
    pub created_in: Option<i64>,
    pub author: Author,
    pub corrected: bool,
}

impl Stored {
    pub fn place(&self) -> Place {
        self.facts.place(self.id)
    }

    pub fn record_type(&self) -> &'static RecordType {
        match self.facts.family() {
            Family::Trade => &TRADE,
            Family::Event => &EVENT,
            _ => &ENTRY,
        }
    }
}

/// In the order that [`read_figures`] reads them.
pub const FIGURES: &str = "e.quantity, e.amount, e.fee, e.ratio, e.resulting, e.invested_before";
pub const COLUMN_COUNT: usize = 23;

/// `table` is `entries`, or another with its columns; `more` are columns to follow those that [`read`] reads.
pub fn select(table: &str, more: &str) -> String {
    format!(
        "SELECT {FIGURES}, e.id, e.holding_id, e.account_id, e.kind, e.date, e.currency, e.price, e.to_holding_id,
                e.to_quantity, e.settled_amount, e.settled_currency, e.note, e.created_in, e.changed_in,
                author.user_name, author.via, author.at{more}
         FROM {table} e LEFT JOIN activity author ON author.id = e.created_in"
    )
}

pub fn read_figures(row: &Row) -> rusqlite::Result<Figures> {
    Ok(Figures {
        quantity: row.parsed_or_null(0)?,
        amount: row.parsed_or_null(1)?,
        fee: row.parsed_or_null(2)?,
        ratio: row.parsed_or_null(3)?,
        resulting: row.parsed_or_null(4)?,
        invested_before: row.parsed_or_null(5)?,
    })
}

pub fn read(row: &Row) -> rusqlite::Result<Stored> {
    let facts = Facts {
        figures: read_figures(row)?,
        owner: match row.get(7)? {
            Some(id) => Owner::Holding(id),
            None => Owner::Account(row.get(8)?),
        },
        kind: row.parsed(9)?,
        date: row.parsed(10)?,
        currency: row.parsed(11)?,
        price: row.parsed_or_null(12)?,
        to_holding_id: row.get(13)?,
        to_quantity: row.parsed_or_null(14)?,
        settled: row.parsed_or_null(15)?.zip(row.parsed_or_null(16)?),
        note: row.get(17)?,
    };
    let (created_in, changed_in): (i64, i64) = (row.get(18)?, row.get(19)?);
    let author = Author::read(row, 20)?;
    Ok(Stored {
        id: row.get(6)?,
        facts,
        created_in: Some(created_in),
        author,
        corrected: created_in != changed_in,
    })
}

pub fn find(db: &Connection, id: i64) -> Result<Option<Stored>> {
    Ok(db.one(&format!("{} WHERE e.id = ?", select("entries", "")), [id], read)?)
}

pub fn next_id(db: &Connection) -> Result<i64> {
    let last =
        db.one("SELECT seq FROM sqlite_sequence WHERE name = 'entries'", [], |row| row.get::<_, i64>(0))?;
    Ok(last.unwrap_or(0) + 1)
}

/// Which entries to find. Each source is a condition that one index answers in order of place.
pub struct Search {
    sources: Vec<String>,
    owner_id: Option<i64>,
}

pub fn quoted(kinds: &[EntryKind]) -> String {
    kinds.iter().map(|kind| format!("'{kind}'")).collect::<Vec<_>>().join(", ")
}

impl Search {
    /// Reads through one owner's history, conversions into it included.
    pub fn in_history(owner: Owner, kinds: &[EntryKind]) -> Self {
        let mut sources = vec![format!("{} = ?4 AND +kind IN ({})", owner.column(), quoted(kinds))];
        if owner.holding_id().is_some() && kinds.contains(&EntryKind::Convert) {
            sources.push("to_holding_id = ?4".to_owned());
        }
        Self { sources, owner_id: Some(owner.id()) }
    }

    /// Reads through the household's entries of these kinds, which is quicker when they are rare.
    pub fn by_kind(kinds: &[EntryKind], owner: Option<Owner>) -> Self {
        let mine = match owner {
            Some(Owner::Holding(_)) => "?4 IN (+holding_id, +to_holding_id)",
            Some(Owner::Account(_)) => "+account_id = ?4",
            None => "?4 IS NULL",
        };
        let sources = kinds.iter().map(|kind| match kind {
            EntryKind::TransferIn | EntryKind::TransferOut => {
                format!("kind = '{kind}' AND quantity IS NOT NULL AND {mine}")
            }
            _ => format!("kind = '{kind}' AND {mine}"),
        });
        Self { sources: sources.collect(), owner_id: owner.map(Owner::id) }
    }

    pub fn totals_of_accounts() -> Self {
        Self { sources: vec!["kind = 'total' AND +holding_id IS ?4".to_owned()], owner_id: None }
    }

    /// SQLite merges the sources as it reads them, so any page costs what its own rows cost.
    pub fn rows(
        &self,
        db: &Connection,
        places: RangeInclusive<Place>,
        newest_first: bool,
        most: i64,
    ) -> Result<Vec<Stored>> {
        let part =
            |source| format!("SELECT place, id FROM entries WHERE {source} AND place BETWEEN ?1 AND ?2");
        let parts = self.sources.iter().map(part).collect::<Vec<_>>().join(" UNION ALL ");
        let order = if newest_first { "DESC" } else { "ASC" };
        let sql = format!(
            "{} WHERE e.id IN (SELECT id FROM ({parts} ORDER BY place {order} LIMIT ?3)) ORDER BY e.place {order}",
            select("entries", "")
        );
        Ok(db.all(&sql, (places.start().0, places.end().0, most, self.owner_id), read)?)
    }

    pub fn on_days(&self, db: &Connection, days: RangeInclusive<Date>) -> Result<Vec<Stored>> {
        self.rows(db, Place::dawn(*days.start())..=Place::dusk(*days.end()), false, i64::MAX)
    }

    pub fn page(
        &self,
        db: &Connection,
        days: RangeInclusive<Date>,
        newest_first: bool,
        page: &Page<i64>,
    ) -> Result<Vec<Stored>> {
        let (first, last) = (Place::dawn(*days.start()), Place::dusk(*days.end()));
        let places = match page.after.map(Place) {
            Some(after) if newest_first => first..=last.min(after.just_before()),
            Some(after) => first.max(Place(after.0.saturating_add(1)))..=last,
            None => first..=last,
        };
        self.rows(db, places, newest_first, page.rows())
    }
}

pub fn first_date(db: &Connection, owner: Owner) -> Result<Option<Date>> {
    let first = Search::in_history(owner, EntryKind::ALL).rows(db, Place::START..=Place::END, false, 1)?;
    Ok(first.first().map(|entry| entry.facts.date))
}

pub fn first_date_of_all(db: &Connection) -> Result<Option<Date>> {
    let sql = "SELECT min((SELECT min(place) FROM entries WHERE kind = value)) FROM json_each(?)";
    let first = db.one(sql, [serde_json::to_string(EntryKind::ALL)?], |row| row.get::<_, Option<i64>>(0))?;
    Ok(first.flatten().map(|place| Place(place).date()))
}

pub fn any(db: &Connection, owner: Owner) -> Result<bool> {
    Ok(first_date(db, owner)?.is_some())
}

/// Those in which any entry's cash really moved.
pub fn settled_currencies(db: &Connection) -> Result<Vec<Currency>> {
    let sql = "SELECT DISTINCT settled_currency FROM entries WHERE settled_currency IS NOT NULL";
    Ok(db.all(sql, [], |row| row.parsed(0))?)
}

/// Of a trade or an execution.
pub fn last_trade_price(
    db: &Connection,
    holding_id: i64,
    through: Place,
) -> Result<Option<(Place, Decimal)>> {
    let sql = "SELECT place, price FROM entries WHERE holding_id = ? AND place <= ? AND +price IS NOT NULL ORDER BY place DESC";
    Ok(db.one(sql, (holding_id, through.0), |row| Ok((Place(row.get(0)?), row.parsed(1)?)))?)
}

pub fn insert(tx: &Transaction, Stored { id, facts, created_in, .. }: &Stored) -> Result<()> {
    let Figures { quantity, amount, fee, ratio, resulting, invested_before } = facts.figures;
    let (settled_amount, settled_currency) =
        facts.settled.map(|(amount, currency)| (amount, currency.code())).unzip();
    let [quantity, price, amount, fee, resulting, to_quantity, invested_before, settled_amount] =
        [quantity, facts.price, amount, fee, resulting, facts.to_quantity, invested_before, settled_amount]
            .map(|figure| figure.map(Figure::exact));
    tx.db.run(
        "INSERT INTO entries (id, holding_id, account_id, kind, date, place, currency, quantity, price, amount, fee, ratio,
                              resulting, to_holding_id, to_quantity, invested_before, settled_amount, settled_currency,
                              note, created_in, changed_in)
         VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        params![
            id, facts.owner.holding_id(), facts.owner.account_id(), facts.kind, Day(facts.date), facts.place(*id).0,
            facts.currency.code(), quantity, price, amount, fee, ratio.map(|ratio| ratio.to_string()), resulting,
            facts.to_holding_id, to_quantity, invested_before, settled_amount, settled_currency, facts.note,
            created_in.unwrap_or(tx.write_id), tx.write_id
        ],
    )?;
    Ok(())
}

pub fn delete(db: &Connection, id: i64) -> Result<()> {
    Ok(db.run("DELETE FROM entries WHERE id = ?", [id]).map(drop)?)
}

pub fn save_carried(db: &Connection, id: i64, Carried { cost, net_paid, lacks_cost }: Carried) -> Result<()> {
    let sql = "UPDATE entries SET (carried_cost, carried_paid, carried_lack) = (?, ?, ?) WHERE id = ?";
    Ok(db.run(sql, (Figure::exact(cost), Figure::exact(net_paid), lacks_cost, id)).map(drop)?)
}
