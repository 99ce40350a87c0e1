//! Reading a unit holding's history from any point.
//!
//! Storing the running state with every entry would make one backdated trade rewrite all later rows. Storing
//! none would make a page of history replay everything before it. So it is stored after every 32nd entry.

use std::ops::RangeInclusive;

use changhe_catalogue::prelude::*;
use changhe_ledger::Place;
use changhe_ledger::replay::{Carried, Entry, Movement, Position};
use const_format::formatcp;
use rusqlite::types::FromSqlError;

use super::facts::{EntryKind, Figures};
use super::rows::{FIGURES, read_figures};
use crate::holdings::rows::Holding;

const CHECKPOINT_EVERY: i64 = 32;

/// What a holding's entries come to, up to and including the one at `last`.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct State {
    pub last: Place,
    pub count: i64,
    pub position: Position,
}

impl State {
    pub const COLUMNS: &str =
        "last_place, entry_count, quantity, cost, realized_gain, income, net_paid, lacks_cost";

    /// Reads [`Self::COLUMNS`] from the start of a row.
    pub fn read(row: &Row) -> rusqlite::Result<Self> {
        let position = Position {
            quantity: row.parsed(2)?,
            cost: row.parsed(3)?,
            realized_gain: row.parsed(4)?,
            income: row.parsed(5)?,
            net_paid: row.parsed(6)?,
            lacks_cost: row.get(7)?,
        };
        Ok(Self { last: Place(row.get(0)?), count: row.get(1)?, position })
    }

    pub fn figures(&self) -> [Figure; 5] {
        let Position { quantity, cost, realized_gain, income, net_paid, .. } = self.position;
        [quantity, cost, realized_gain, income, net_paid].map(Figure::exact)
    }

    pub fn after(self, entry: &Entry, position: Position) -> Self {
        Self { last: entry.place, count: self.count + 1, position }
    }

    pub fn is_checkpoint(&self) -> bool {
        self.count % CHECKPOINT_EVERY == 0
    }
}

/// The latest known state that leaves out the entry at `place` and all later ones.
pub fn state_before(db: &Connection, holding: &Holding, place: Place) -> Result<State> {
    if holding.state.last < place {
        return Ok(holding.state);
    }
    let sql = formatcp!(
        "SELECT {} FROM checkpoints WHERE holding_id = ? AND last_place < ? ORDER BY last_place DESC",
        State::COLUMNS
    );
    Ok(db.one(sql, (holding.id, place.0), State::read)?.unwrap_or_default())
}

pub fn checkpoints(db: &Connection, holding_id: i64) -> rusqlite::Result<Vec<State>> {
    let sql = format!("SELECT {} FROM checkpoints WHERE holding_id = ? ORDER BY last_place", State::COLUMNS);
    db.all(&sql, [holding_id], State::read)
}

pub fn drop_checkpoints(db: &Connection, holding_id: i64, from: Place) -> Result<()> {
    Ok(db
        .run("DELETE FROM checkpoints WHERE holding_id = ? AND last_place >= ?", (holding_id, from.0))
        .map(drop)?)
}

pub fn add_checkpoint(db: &Connection, holding_id: i64, state: &State) -> Result<()> {
    let [quantity, cost, realized_gain, income, net_paid] = state.figures();
    let sql = format!(
        "INSERT INTO checkpoints (holding_id, {}) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
        State::COLUMNS
    );
    Ok(db
        .run(
            &sql,
            (
                holding_id,
                state.last.0,
                state.count,
                quantity,
                cost,
                realized_gain,
                income,
                net_paid,
                state.position.lacks_cost,
            ),
        )
        .map(drop)?)
}

/// The holding's side of each entry in that stretch, in replay order.
pub fn entries(
    db: &Connection,
    holding_id: i64,
    after: Place,
    through: Place,
) -> rusqlite::Result<Vec<Entry>> {
    let range = (holding_id, after.0, through.0);
    // Histories are long and every column costs, so those of a split are read apart.
    let own = "SELECT place, kind, quantity, amount, fee FROM entries WHERE holding_id = ? AND place > ? AND place <= ?";
    let of_split = formatcp!("SELECT {FIGURES} FROM entries e WHERE id = ?");
    let mut entries = db.all(own, range, |row| {
        let (place, kind) = (Place(row.get(0)?), row.parsed(1)?);
        let figures = match kind {
            EntryKind::Split => db.one(of_split, [place.id()], read_figures)?.unwrap_or_default(),
            _ => Figures {
                quantity: row.parsed_or_null(2)?,
                amount: row.parsed_or_null(3)?,
                fee: row.parsed_or_null(4)?,
                ..Figures::default()
            },
        };
        Ok(Entry { place, movement: figures.movement(kind).ok_or(FromSqlError::InvalidType)? })
    })?;
    let incoming = "SELECT place, coalesce(to_quantity, quantity), carried_cost, carried_paid, carried_lack
                    FROM entries WHERE to_holding_id = ? AND place > ? AND place <= ?";
    entries.extend(db.all(incoming, range, |row| {
        let carried = Carried { cost: row.parsed(2)?, net_paid: row.parsed(3)?, lacks_cost: row.get(4)? };
        Ok(Entry {
            place: Place(row.get(0)?),
            movement: Movement::ConvertIn { quantity: row.parsed(1)?, carried },
        })
    })?);
    entries.sort_by_key(|entry| entry.place);
    Ok(entries)
}

/// Shows `visit` each entry in `places` with the position before and after it. Returns the position at their end.
pub fn walk(
    db: &Connection,
    holding: &Holding,
    places: RangeInclusive<Place>,
    mut visit: impl FnMut(&Entry, &Position, &Position),
) -> Result<Position> {
    let start = state_before(db, holding, *places.start())?;
    if start.last == holding.state.last {
        return Ok(start.position);
    }
    entries(db, holding.id, start.last, *places.end())?.iter().try_fold(start.position, |before, entry| {
        let after =
            before.then(entry).map_err(|refusal| Error::internal(format_args!("stored {refusal:?}")))?;
        if places.contains(&entry.place) {
            visit(entry, &before, &after);
        }
        Ok(after)
    })
}

/// The quantity at the close of `eve`, and the entries from then to the close of `day`. If none follows those, they
/// are undone from the stored state, which spares the way from a checkpoint.
pub fn since(db: &Connection, holding: &Holding, eve: Date, day: Date) -> Result<(Decimal, Vec<Entry>)> {
    let (State { last, position, .. }, after, through) = (holding.state, Place::dusk(eve), Place::dusk(day));
    let entries = if last > after { entries(db, holding.id, after, through)? } else { Vec::new() };
    let undone = entries.iter().try_rfold(position.quantity, |held, it| it.movement.quantity_before(held));
    match undone.filter(|_| last <= through) {
        Some(quantity) => Ok((quantity, entries)),
        None => Ok((position_on(db, holding, eve)?.quantity, entries)),
    }
}

/// At the close of the day.
pub fn position_on(db: &Connection, holding: &Holding, day: Date) -> Result<Position> {
    walk(db, holding, Place::dusk(day)..=Place::dusk(day), |_, _, _| {})
}
