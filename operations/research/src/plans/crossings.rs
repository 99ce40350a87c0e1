//! When a plan raises an alert. It is judged in the write that brings the price, and what it has alerted is stored
//! in that same commit, so a restart repeats none. A refresh judges once the history is in too, so that days are seen
//! in order; one that is cut short before that is due again at the next start.

use changhe_catalogue::prelude::*;
use changhe_household::outside::{self, Price};
use changhe_ledger::Instrument;

use super::rows::{self, Plan, PricePlanStatus, Watch};
use crate::alerts::{self, Alert, AlertKind, Reading};
use crate::companies;
use crate::companies::rows::Company;

pub fn after_prices(tx: &mut Transaction, instruments: &[Instrument]) -> Result<()> {
    for instrument in instruments {
        if let Some(company) = companies::rows::of_instrument(tx.db, instrument)? {
            rows::active_of(tx.db, company.id)?.iter().try_for_each(|plan| judge(tx, &company, plan))?;
        }
    }
    Ok(())
}

/// For a company that has another code, or was not watched for a while.
pub fn start_afresh(tx: &mut Transaction, company: &Company) -> Result<()> {
    tx.db
        .run("UPDATE price_plans SET (judged_on, alerted) = (NULL, 0) WHERE company_id = ?", [company.id])?;
    after_prices(tx, std::slice::from_ref(&company.instrument))
}

/// Until a plan has seen a fresh price it sees only the latest: what happened before it was made is no news.
pub fn judge(tx: &mut Transaction, company: &Company, plan: &Plan) -> Result<()> {
    if company.archived || plan.status != PricePlanStatus::Active {
        return Ok(());
    }
    let mut watch = plan.watch;
    let prices = outside::prices(tx, &company.instrument, watch.judged_on)?;
    if let Some((seen, latest)) = watch.judged_on.zip(prices.last())
        && outside::awaits_history(tx, &company.instrument, seen, latest.date.0)?
    {
        return Ok(());
    }
    let split = outside::split_after(tx, &company.instrument, plan.target_since)?;
    for price in prices.into_iter().filter(|it| !it.stale || plan.watch.judged_on.is_some()) {
        // The target is in the shares of before the split.
        if split.is_some_and(|day| day <= price.date.0) {
            watch.judged_on = watch.judged_on.max(Some(price.date.0));
        } else if watch.see(&price, plan.is_reached_at(price.value.value())) {
            let alert = Alert {
                company_id: Some(company.id),
                plan_id: Some(plan.id),
                direction: Some(plan.direction),
                value: Some(price.value.value()),
                threshold: Some(plan.target_price),
                currency: company.currency,
                intraday: price.intraday,
                ..Alert::new(
                    AlertKind::Price,
                    &company.instrument,
                    &company.name,
                    price.date.0,
                    &price.source,
                )
            };
            if !alerts::was_raised(tx.db, &alert)? {
                alerts::raise(tx, alert)?;
            }
        }
    }
    if watch != plan.watch {
        rows::save_watch(tx.db, plan.id, watch)?;
    }
    Ok(())
}

impl Watch {
    /// Returns whether the price is a crossing.
    fn see(&mut self, price: &Price, is_reached: bool) -> bool {
        // The latest price is earlier only if a later one was deleted. A price of 0 is a write-off, and no quote.
        if self.judged_on.is_some_and(|day| price.date.0 < day) || price.value.value().is_zero() {
            return false;
        }
        self.judged_on = Some(price.date.0);
        Reading { is_reached, intraday: price.intraday, stale: price.stale }.cross(&mut self.alerted)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A letter a day: `r` is reached and `n` is not; a capital is intraday, and `s` is reached but stale.
    #[test]
    fn only_a_close_on_the_near_side_arms_a_plan_again() {
        for (days, expected) in [("nrrnr", ".!..!"), ("RNRnR", "!...!"), ("ssr", "..!"), ("rsr", "!..")] {
            let mut watch = Watch::default();
            let see = |(letter, day): (char, i8)| {
                let price = Price {
                    value: Figure::exact(Decimal::ONE),
                    date: Day(jiff::civil::date(2026, 10, day)),
                    source: String::new(),
                    quoted_at: None,
                    fetched_at: Instant(jiff::Timestamp::UNIX_EPOCH),
                    intraday: letter.is_uppercase(),
                    stale: letter == 's',
                };
                if watch.see(&price, !letter.eq_ignore_ascii_case(&'n')) { '!' } else { '.' }
            };
            assert_eq!(days.chars().zip(1..).map(see).collect::<String>(), expected, "{days}");
        }
    }
}
