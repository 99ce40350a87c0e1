//! Measurements, and how they are printed.

use std::time::{Duration, Instant};

/// One timed run of many calls.
#[derive(Clone, Copy)]
pub struct Run {
    pub per_second: f64,
    pub p50_ms: f64,
    pub p99_ms: f64,
    pub worst_ms: f64,
}

impl Run {
    pub fn of(work: impl FnOnce()) -> Self {
        let started = Instant::now();
        work();
        Self::new(1, started.elapsed(), vec![started.elapsed()])
    }

    /// `latencies` has one item for each call or commit, which between them did `count` things.
    pub fn new(count: usize, elapsed: Duration, mut latencies: Vec<Duration>) -> Self {
        latencies.sort();
        let percentile =
            |percent: usize| latencies[(latencies.len() - 1) * percent / 100].as_secs_f64() * 1000.0;
        Self {
            per_second: count as f64 / elapsed.as_secs_f64(),
            p50_ms: percentile(50),
            p99_ms: percentile(99),
            worst_ms: percentile(100),
        }
    }
}

fn median(values: impl Iterator<Item = f64>) -> f64 {
    let mut values: Vec<_> = values.collect();
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

/// The same measurement from each round. A ratio is taken within a round, and then the median of those, so a
/// machine that slows down between rounds moves no ratio.
#[derive(Default)]
pub struct Series(pub Vec<Run>);

pub type Metric = fn(&Run) -> f64;
pub const RATE: Metric = |run| run.per_second;
pub const P50: Metric = |run| run.p50_ms;
pub const P99: Metric = |run| run.p99_ms;

impl Series {
    pub fn ratio(&self, baseline: &Self, metric: Metric) -> f64 {
        median(self.0.iter().zip(&baseline.0).map(|(ours, theirs)| metric(ours) / metric(theirs)))
    }
}

/// Prints each row with its ratios to its baseline.
pub fn table(rows: &[(&str, &Series, &Series)]) {
    println!(
        "\n{:<40}{:>10}{:>8}{:>10}{:>8}{:>10}{:>8}",
        "", "a second", "ratio", "p50 ms", "ratio", "p99 ms", "ratio"
    );
    for (name, series, baseline) in rows {
        let cell = |metric: Metric, decimals| {
            format!(
                "{:>10.decimals$}{:>8.2}",
                median(series.0.iter().map(metric)),
                series.ratio(baseline, metric)
            )
        };
        println!("{name:<40}{}{}{}", cell(RATE, 0), cell(P50, 3), cell(P99, 3));
    }
    println!();
}

pub enum Target {
    AtLeast(f64),
    AtMost(f64),
}

pub fn target(name: &str, measured: f64, target: Target) {
    let (words, bound, met) = match target {
        Target::AtLeast(bound) => ("at least", bound, measured >= bound),
        Target::AtMost(bound) => ("at most", bound, measured <= bound),
    };
    println!("{name:<60}{measured:>8.2}   {words} {bound}: {}", if met { "met" } else { "MISSED" });
}
