//! Returns: what the recorded investments earned over a period, and how much of that can be trusted.

pub mod analysis;
mod benchmark;
mod calendar;
mod coverage;
mod histories;
mod marks;
mod realized;
pub mod scope;
mod summary;
mod tracks;

use changhe_catalogue::prelude::*;

pub fn subject() -> Subject {
    let report = |operation: Operation| operation.scope(Scope::AssetsRead).slow();
    let operations = vec![
        report(Operation::query("get_returns", summary::get_returns))
            .cli("returns")
            .example("--from 2026-01-01 --to 2026-10-23")
            .example("--account-id 7 --benchmark SH:000300")
            .about(
                "Show what investments earned over a period, for the household, an account or a holding. It gives \
                 profit, TWR, XIRR, drawdown, contributions and structure. It is not the change in net worth, which \
                 get_review explains. Read coverage before you quote a figure, and say so if it is not complete.",
            ),
        report(Operation::query("get_returns_calendar", calendar::get_calendar))
            .cli("returns calendar")
            .example("--by year")
            .example("--from 2026-10-01 --to 2026-10-31 --by day")
            .about(
                "Show investment profit by day, month or year (盈亏日历). The periods add up to the profit of \
                 get_returns, which also gives one period's contributions. Ask for days only over a short span.",
            ),
        report(Operation::query("get_returns_curve", calendar::get_curve))
            .cli("returns curve")
            .example("--from 2024-01-01 --by month --benchmark SH:000300")
            .about(
                "Show value, running profit and running TWR at the end of each day, month or year, beside \
                 a benchmark. It is for charts: to quote a period's result, use get_returns.",
            ),
        report(Operation::query("get_realized_gains", realized::get_realized_gains))
            .cli("returns realized")
            .example("")
            .example("--account-id 7 --from 2025-01-01")
            .columns(&["year", "realized_gain", "dividends", "interest", "charges", "income", "total"])
            .about(
                "Show realised gains and income by calendar year, at moving-average cost. It leaves out \
                 unrealised gains, portfolios and directly valued products, and is no tax statement. For \
                 the whole profit, use get_returns.",
            ),
    ];
    Subject { toolsets: &[Toolset::Analysis], operations, ..Subject::default() }
}
