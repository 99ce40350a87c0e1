//! How much of each history has been fetched, and how the last check went.

use std::collections::HashMap;

use changhe_catalogue::prelude::*;
use changhe_ledger::Instrument;
use const_format::formatcp;
use jiff::civil::Weekday;
use jiff::{SignedDuration, Timestamp, ToSpan};

use super::extent::Extent;
use super::reasons::Reason;
use crate::shared;

const FIRST_RETRY: SignedDuration = SignedDuration::from_mins(10);
const LONGEST_RETRY: SignedDuration = SignedDuration::from_hours(24);
/// Their waits come to two and a half hours.
const PATIENT_TRIES: u32 = 4;
/// Longer than any of those waits. No try for so long means that the refreshes pass the instrument over.
const PATIENCE: SignedDuration = SignedDuration::from_hours(2);

#[derive(Debug, Clone, Default)]
pub struct Fetched {
    pub extent: Extent,
    pub is_money_fund: bool,
    pub checked_at: Option<Instant>,
    /// Checks in a row that left something lacking.
    pub tries: u32,
    pub failure: Option<Reason>,
}

impl Fetched {
    pub fn may_retry(&self, now: Timestamp) -> bool {
        let wait = retry_wait(self.tries);
        self.checked_at.zip(wait).is_none_or(|(checked, wait)| now.duration_since(checked.0) >= wait)
    }
}

/// Each try that leaves something lacking doubles the wait before the next.
pub fn retry_wait(tries: u32) -> Option<SignedDuration> {
    tries.checked_sub(1).map(|more| (FIRST_RETRY * (1 << more.min(8))).min(LONGEST_RETRY))
}

const SELECT: &str = "
    SELECT series, first_day, last_day, first_checked, last_checked, money_fund, checked_at, tries, failure FROM fetches";

fn read(row: &Row) -> rusqlite::Result<(String, Fetched)> {
    let span =
        |first| Ok::<_, rusqlite::Error>(row.parsed_or_null(first)?.zip(row.parsed_or_null(first + 1)?));
    let fetched = Fetched {
        extent: Extent { prices: span(1)?, actions: span(3)? },
        is_money_fund: row.get(5)?,
        checked_at: row.parsed_or_null(6)?,
        tries: row.get(7)?,
        failure: row.parsed_or_null(8)?,
    };
    Ok((row.get(0)?, fetched))
}

fn find(db: &Connection, instrument: &Instrument) -> Result<Option<Fetched>> {
    Ok(db.one(formatcp!("{SELECT} WHERE series = ?"), [instrument.to_string()], read)?.map(|(_, it)| it))
}

/// `None` if no refresh has asked for it.
pub fn extent_of(db: &Connection, instrument: &Instrument) -> Result<Option<Extent>> {
    Ok(find(db, instrument)?.map(|it| it.extent))
}

pub fn all(db: &Connection) -> Result<HashMap<String, Fetched>> {
    Ok(db.all(SELECT, [], read)?.into_iter().collect())
}

pub fn save(db: &Connection, series: &str, fetched: &Fetched) -> Result<()> {
    let Fetched { extent, is_money_fund, checked_at, tries, failure } = fetched;
    let [(first, last), (first_checked, last_checked)] =
        [extent.prices, extent.actions].map(|span| span.map(|(first, last)| (Day(first), Day(last))).unzip());
    let failure = failure.as_ref().map(Reason::to_string);
    db.run(
        "REPLACE INTO fetches (series, first_day, last_day, first_checked, last_checked, money_fund, checked_at, tries, failure)
         VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
        (series, first, last, first_checked, last_checked, is_money_fund, checked_at, tries, failure),
    )?;
    Ok(())
}

/// Whether a refresh may have left prices out between the two days. A quote often arrives before the history does.
pub fn may_lack(db: &Connection, instrument: &Instrument, first: Date, last: Date) -> Result<bool> {
    Ok(extent_of(db, instrument)?.is_some_and(|extent| extent.lacks_history(first, Some(last))))
}

/// Whether days between the two are missing for a failure that the next few tries may mend.
pub fn awaits_history(
    snapshot: &Snapshot,
    instrument: &Instrument,
    seen: Date,
    latest: Date,
) -> Result<bool> {
    Ok(find(snapshot.db, instrument)?.is_some_and(|it| {
        let here = it.extent.prices.map_or(seen, |(_, last)| last.max(seen));
        let mut between = here.series(1.day()).skip(1).take_while(|&day| day < latest);
        it.failure.is_some_and(|failure| !failure.is_unserved())
            && it.checked_at.is_some_and(|checked| snapshot.now.0.duration_since(checked.0) < PATIENCE)
            && it.tries <= PATIENT_TRIES
            && between.any(|day| !matches!(day.weekday(), Weekday::Saturday | Weekday::Sunday))
    }))
}

/// Returns the instruments that had one. A series of exchange rates has no venue in its name.
pub fn forget_failures(db: &Connection) -> Result<Vec<Instrument>> {
    let sql = "UPDATE fetches SET (checked_at, tries, failure) = (NULL, 0, NULL)
               WHERE failure IS NOT NULL AND series LIKE '%:%' RETURNING series";
    Ok(db.all(sql, [], |row| row.parsed(0))?)
}

/// The next refresh fetches the whole history again.
pub fn forget(db: &Connection, instrument: &Instrument) -> Result<()> {
    let sql = "UPDATE fetches SET (first_day, last_day, first_checked, last_checked, checked_at) = (NULL, NULL, NULL, NULL, NULL)
               WHERE series = ?";
    Ok(db.run(sql, [instrument.to_string()]).map(drop)?)
}

/// Their failures go too, since those were of other feeds.
pub fn make_all_due(db: &Connection) -> Result<()> {
    Ok(db.run("UPDATE fetches SET (checked_at, tries, failure) = (NULL, 0, NULL)", []).map(drop)?)
}

pub fn unreadable_rows(db: &Connection) -> Result<Vec<Message>> {
    shared::unreadable_rows(db, "fetches", SELECT, read)
}
