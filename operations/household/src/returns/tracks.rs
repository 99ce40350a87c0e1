//! Reads each investment's daily values and flows over a period.

use std::collections::BTreeMap;

use changhe_catalogue::prelude::*;
use changhe_ledger::returns::units::{History, opened_after};
use changhe_ledger::returns::{Days, Flow, Track, valued};
use changhe_ledger::{Instrument, Place};
use jiff::ToSpan;

use super::marks::Marks;
use crate::entries::facts::{EntryKind, Owner};
use crate::entries::history;
use crate::entries::rows::Stored;
use crate::feeds::{self, calendar};
use crate::holdings::rows::Holding;
use crate::holdings::worth;
use crate::quotes::prices;
use crate::shared::Gap;
use crate::values;

messages! {
    no_price(day: Date) =>
        "It is still held on {day}, and no price is recorded by then. Use record_prices.", "{day} 仍在持有，但此前没有任何价格记录。请使用 record_prices。";
    never_counted(day: Date) =>
        "It still has money on {day}, and no total is recorded by then, so its profit is unknown.",
        "{day} 仍有资金，但此前从未记录过总额，盈亏未知。";
}

pub struct Tracker {
    pub days: Days,
    pub marks: Marks,
    /// Whether any entry of the household was paid in another currency than its own.
    pub has_settlements: bool,
}

impl Tracker {
    pub fn of_holding(&self, snapshot: &Snapshot, holding: &Holding) -> Result<Result<Track, Gap>> {
        match &holding.instrument {
            Some(instrument) => self.of_units(snapshot, holding, instrument),
            None => self.of_values(snapshot.db, Owner::Holding(holding.id)),
        }
    }

    fn of_units(
        &self,
        snapshot: &Snapshot,
        holding: &Holding,
        instrument: &Instrument,
    ) -> Result<Result<Track, Gap>> {
        let (db, eve, end) = (snapshot.db, self.days.eve(), self.days.end());
        let quantity = history::position_on(db, holding, eve)?.quantity;
        let first_quote = prices::rows::first_date_after(db, instrument, eve)?;
        let lines = &self.lines(db, holding.id, first_quote)?;
        if quantity.is_zero() && lines.is_empty() {
            return Ok(Ok(Track::default()));
        }
        let (venue, latest) = (holding.venue(), prices::rows::last(db, instrument, end)?);
        if let Some(gap) = worth::unclear_currency(db, instrument)?
            && latest.is_some()
        {
            return Ok(Err(gap));
        }
        let (mark, prices) =
            (self.marks.at_close(db, holding, eve)?, prices::rows::closes(db, instrument, eve, end)?);
        let rescalings = &worth::rescalings(db, holding, eve, end)?;
        let mut opened = Some(Decimal::ZERO);
        if mark.is_none() && !quantity.is_zero() {
            history::walk(db, holding, Place::START..=Place::dusk(eve), |entry, before, after| {
                opened =
                    opened.and_then(|it| opened_after(it, &entry.movement, before.quantity, after.quantity));
            })?;
        }
        let Some(opened) = opened else { return Ok(Err(worth::too_large_gap())) };
        let closed_days = &calendar::closed_days(db, venue, eve.saturating_sub(1.month())..=end)?;
        let intraday = latest.filter(|quote| feeds::is_intraday(quote, holding)).map(|quote| quote.date);
        let history = History {
            quantity,
            opened,
            mark,
            lines,
            prices: &prices,
            rescalings,
            venue,
            closed_days,
            intraday,
        };
        Ok(match history.track(&self.days, snapshot.today()) {
            Some(track) if track.lacks_basis => Err(("NO_PRICE", no_price(end))),
            track => track.ok_or_else(worth::too_large_gap),
        })
    }

    pub fn of_values(&self, db: &Connection, owner: Owner) -> Result<Result<Track, Gap>> {
        let track = valued::track(&values::rows::history(db, owner)?, &self.days);
        Ok(if track.lacks_basis { Err(("NEVER_COUNTED", never_counted(self.days.end()))) } else { Ok(track) })
    }

    /// By account and currency.
    pub fn of_events(&self, events: &[Stored]) -> BTreeMap<(i64, Currency), Track> {
        let mut tracks = BTreeMap::<_, Track>::new();
        for Stored { facts, .. } in events {
            let income = facts
                .figures
                .amount
                .map(|amount| if facts.kind == EntryKind::Charge { -amount } else { amount });
            let flow =
                income.map(|income| Flow::income(self.days.index(facts.date), income, facts.settled, true));
            tracks.entry((facts.owner.id(), facts.currency)).or_default().flows.extend(flow);
        }
        tracks
    }
}
