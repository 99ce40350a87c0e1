//! A unit holding's entries over a period, with the prices and the cash that returns need of them.

use changhe_catalogue::prelude::*;
use changhe_ledger::Place;
use changhe_ledger::replay::{Entry, Movement};
use changhe_ledger::returns::units::Line;

use super::tracks::Tracker;
use crate::entries::history;

const IN_PERIOD: &str = "FROM entries WHERE holding_id = ? AND place > ? AND place <= ?";

impl Tracker {
    /// In replay order. From the period's first quote on, a trade's price values nothing and is left out.
    pub(super) fn lines(&self, db: &Connection, id: i64, first_quote: Option<Date>) -> Result<Vec<Line>> {
        let (after, through) = (Place::dusk(self.days.eve()), Place::dusk(self.days.end()));
        let line = |Entry { place, movement }| {
            let is_conversion = matches!(movement, Movement::ConvertIn { .. } | Movement::ConvertOut { .. });
            let price = if is_conversion { self.marks.in_conversion(id, place) } else { None };
            Line { place, movement, price, settled: None }
        };
        let mut lines: Vec<_> = history::entries(db, id, after, through)?.into_iter().map(line).collect();

        let sql = format!("SELECT place, price {IN_PERIOD} AND +price IS NOT NULL AND +kind <> 'convert'");
        let range = (id, after.0, first_quote.map_or(through, Place::dawn).min(through).0);
        for (place, price) in db.all(&sql, range, |row| Ok((row.get(0)?, row.parsed(1)?)))? {
            line_at(&mut lines, place)?.price = Some(price);
        }
        if self.has_settlements {
            let sql = format!(
                "SELECT place, settled_amount, settled_currency {IN_PERIOD} AND settled_amount IS NOT NULL"
            );
            let read = |row: &Row| Ok((row.get(0)?, (row.parsed(1)?, row.parsed(2)?)));
            for (place, cash) in db.all(&sql, (id, after.0, through.0), read)? {
                line_at(&mut lines, place)?.settled = Some(Box::new(cash));
            }
        }
        Ok(lines)
    }
}

fn line_at(lines: &mut [Line], place: i64) -> Result<&mut Line> {
    let index = lines.binary_search_by_key(&Place(place), |line| line.place);
    Ok(&mut lines[index.map_err(|_| Error::internal("an entry is missing from its history"))?])
}
