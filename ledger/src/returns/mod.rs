//! What investments earned over a period.
//!
//! Each investment becomes a [`Track`]: its closing values and the flows across its boundary, in its own currency.
//! [`Sums`] converts the tracks and adds them up day by day, and every figure is read off those sums. Start with
//! 1000, add 500 and end with 1530: the profit is 30, since only what the flows do not explain was earned.
//!
//! Nothing is stored between calls. Kept daily values would have to follow every backdated entry, price and rate.

mod rates;
mod sums;
pub mod units;
pub mod valued;

use std::ops::RangeInclusive;

use jiff::ToSpan;
use jiff::civil::Date;
use rust_decimal::Decimal;

pub use self::rates::DailyRates;
pub use self::sums::{Earned, Sums, Unconvertible};
use crate::Currency;

/// The days of a period, after the one whose close it starts from. A day is known by its index here.
#[derive(Clone)]
pub struct Days(Vec<Date>);

impl Days {
    pub fn of(period: RangeInclusive<Date>) -> Self {
        let eve = period.start().saturating_sub(1.day());
        Self(
            std::iter::successors(Some(eve), |day| day.tomorrow().ok().filter(|next| next <= period.end()))
                .collect(),
        )
    }

    /// The rest of the period, from the close of this day.
    pub fn starting_from(&self, day: usize) -> Self {
        Self(self.0[day..].to_vec())
    }

    pub fn dates(&self) -> &[Date] {
        &self.0
    }

    pub fn eve(&self) -> Date {
        self.0[0]
    }

    pub fn end(&self) -> Date {
        self.0[self.last()]
    }

    pub fn last(&self) -> usize {
        self.0.len() - 1
    }

    /// 0 for any date before the period.
    pub fn index(&self, date: Date) -> usize {
        self.0.partition_point(|&day| day < date)
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Way {
    /// Cash, which is taken to be at work from the start of its day.
    In,
    /// Units, which arrive at their day's close.
    InKind,
    /// Like [`Way::InKind`], for what the household had before it was recorded.
    Opening,
    Out,
}

/// The cash that really moved, when that was in another currency.
pub type Settled = Option<(Decimal, Currency)>;

#[derive(Debug, Clone, Copy)]
pub struct Flow {
    pub day: usize,
    pub way: Way,
    pub amount: Decimal,
    pub settled: Settled,
    /// Income or a charge with no money invested behind it. It is profit, but no rate of return on anything.
    pub idle: bool,
}

impl Flow {
    pub fn new(day: usize, way: Way, amount: Decimal) -> Self {
        Self { day, way, amount, settled: None, idle: false }
    }

    /// A dividend or interest; negative for a fee, a tax or a charge.
    pub fn income(day: usize, amount: Decimal, settled: Settled, idle: bool) -> Self {
        Self {
            day,
            way: if amount.is_sign_negative() { Way::In } else { Way::Out },
            amount: amount.abs(),
            settled,
            idle,
        }
    }
}

/// How far a day's profit can be trusted. That of several days or investments is the greatest.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Quality {
    #[default]
    Empty,
    Closed,
    Complete,
    /// A directly valued investment was not counted at both ends, or a rate is an estimate.
    Estimated,
    Incomplete,
    Unsettled,
}

/// Trading days in a row that lack a price or a count.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Missing {
    pub from: Date,
    pub to: Date,
    pub days: usize,
}

#[derive(Debug, Default)]
pub struct Track {
    /// The day of the first close. It is worth nothing before that, and after the last.
    pub first: usize,
    pub closes: Vec<(Decimal, Quality)>,
    /// In order of day.
    pub flows: Vec<Flow>,
    pub missing: Vec<Missing>,
    /// It is open at the end, and was never priced or counted by then.
    pub lacks_basis: bool,
    /// Some flow met a value that was not counted beside it.
    pub has_blind_flow: bool,
}

impl Track {
    /// Whether it had no money and no flow in the period.
    pub fn is_idle(&self) -> bool {
        !self.lacks_basis
            && self.flows.is_empty()
            && self.closes.iter().all(|close| close.1 == Quality::Empty)
    }

    /// `continues` says that the trading day before was missing too.
    fn note_missing(&mut self, date: Date, continues: bool) {
        match self.missing.last_mut().filter(|_| continues) {
            Some(range) => (range.to, range.days) = (date, range.days + 1),
            None => self.missing.push(Missing { from: date, to: date, days: 1 }),
        }
    }
}
