//! Reads the investments in scope and adds up those that have a basis for it.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;

use changhe_catalogue::prelude::*;
use changhe_ledger::returns::{DailyRates, Days, Earned, Missing, Quality, Sums, Track, Unconvertible};

use super::coverage::Pending;
use super::marks::Marks;
use super::scope::Investments;
use super::tracks::Tracker;
use crate::accounts::rows::Account;
use crate::entries;
use crate::entries::facts::Owner;
use crate::feeds::unchecked;
use crate::holdings::rows::{AssetClass, Holding};
use crate::holdings::worth;
use crate::quotes::rates;
use crate::shared::Gap;

/// A holding, a portfolio, or an account's own interest and charges in one currency.
#[derive(Debug, Clone)]
pub struct Investment {
    pub account_id: i64,
    pub holding_id: Option<i64>,
    pub name: String,
    pub asset_class: AssetClass,
    pub currency: Currency,
}

impl Investment {
    fn of_holding(holding: &Holding) -> Self {
        let Holding { id, account_id, asset_class, currency, .. } = *holding;
        Self { account_id, holding_id: Some(id), name: holding.name.clone(), asset_class, currency }
    }

    fn of_account(account: &Account, asset_class: AssetClass, currency: Currency) -> Self {
        Self { account_id: account.id, holding_id: None, name: account.name.clone(), asset_class, currency }
    }
}

pub struct Analysis {
    pub days: Days,
    pub currency: Currency,
    pub sums: Sums,
    pub covered: Vec<(Investment, Earned)>,
    pub excluded: Vec<(Investment, Gap)>,
    pub missing: Vec<(Investment, Vec<Missing>)>,
    pub pending: Vec<Pending>,
    pub twr_estimated: bool,
    /// Holdings whose dividends and splits no feed has told for some of the days.
    pub unchecked_count: usize,
    /// Some investment had neither money nor flows in the period, and so earned nothing for certain.
    has_idle: bool,
}

impl Analysis {
    pub fn of(snapshot: &Snapshot, investments: &Investments, period: RangeInclusive<Date>) -> Result<Self> {
        let (db, currency, days) =
            (snapshot.db, snapshot.environment.settings.base_currency, Days::of(period.clone()));
        let (marks, settled) = (Marks::through(db, days.end())?, entries::rows::settled_currencies(db)?);
        let tracker = Tracker { days: days.clone(), marks, has_settlements: !settled.is_empty() };
        let events = investments.interest_and_charges(db, period)?;

        let mut wanted: BTreeSet<_> = investments.holdings.iter().map(|it| it.currency).collect();
        wanted.extend(investments.portfolios().map(|it| it.currency));
        wanted.extend(events.iter().map(|it| it.facts.currency));
        wanted.extend(settled);
        let rates = rates::rows::daily(db, currency, wanted, &days)?;

        let pending = Pending::all(snapshot, investments, days.end())?;
        let (covered, excluded, missing) = Default::default();
        let sums = Sums::new(&days);
        let mut analysis = Self {
            days,
            currency,
            sums,
            covered,
            excluded,
            missing,
            pending,
            twr_estimated: false,
            unchecked_count: 0,
            has_idle: false,
        };
        for holding in &investments.holdings {
            let is_within =
                |&(first, last): &(Date, Date)| first <= analysis.days.end() && last > analysis.days.eve();
            analysis.unchecked_count += usize::from(unchecked::days_of(db, holding)?.iter().any(is_within));
        }
        snapshot.work_through(
            &investments.holdings,
            |snapshot, holding| tracker.of_holding(snapshot, holding),
            |holding, track| analysis.add(Investment::of_holding(holding), track, &rates),
        )?;
        for account in investments.portfolios() {
            let track = tracker.of_values(db, Owner::Account(account.id))?;
            analysis.add(
                Investment::of_account(account, AssetClass::Unclassified, account.currency),
                track,
                &rates,
            );
        }
        for ((account_id, currency), track) in tracker.of_events(&events) {
            if let Some(account) = investments.account(account_id) {
                analysis.add(Investment::of_account(account, AssetClass::Cash, currency), Ok(track), &rates);
            }
        }
        if let Some(first) = analysis.pending.iter().map(|it| it.date.0).min() {
            analysis.sums.doubt(analysis.days.index(first)..=analysis.days.last(), Quality::Incomplete);
        }
        Ok(analysis)
    }

    /// False when every investment is left out, or there is none.
    pub fn has_figures(&self) -> bool {
        !self.covered.is_empty() || self.excluded.is_empty() && self.has_idle
    }

    pub fn profit(&self) -> Decimal {
        self.currency.round(self.sums.running().last().map_or(Decimal::ZERO, |(_, profit)| profit))
    }

    pub fn fx_effect(&self) -> Option<Decimal> {
        self.covered
            .iter()
            .map(|(_, earned)| earned.fx_effect)
            .sum::<Option<Decimal>>()
            .map(|it| self.currency.round(it))
    }

    pub fn money(&self, amount: Decimal) -> Option<Figure> {
        self.has_figures().then(|| Figure::money(amount, self.currency))
    }

    pub fn rate(&self, rate: f64) -> Option<Figure> {
        Figure::rate(rate).filter(|_| self.has_figures())
    }

    fn add(&mut self, investment: Investment, track: Result<Track, Gap>, rates: &DailyRates) {
        if track.as_ref().is_ok_and(Track::is_idle) {
            self.has_idle = true;
            return;
        }
        let added = track.and_then(|track| match self.sums.add(&track, investment.currency, rates) {
            Ok(earned) => Ok((track, earned)),
            Err(Unconvertible::TooLarge) => Err(worth::too_large_gap()),
            Err(Unconvertible::NoRate { currency, day }) => {
                Err(("NO_RATE", rates::rows::no_rate(currency, self.currency, self.days.dates()[day])))
            }
        });
        match added {
            Ok((track, earned)) => {
                self.twr_estimated |= track.has_blind_flow;
                self.missing.extend((!track.missing.is_empty()).then(|| (investment.clone(), track.missing)));
                self.covered.push((investment, earned));
            }
            Err(gap) => {
                self.sums.doubt(0..=self.days.last(), Quality::Incomplete);
                self.excluded.push((investment, gap));
            }
        }
    }
}
