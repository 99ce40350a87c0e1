//! Durable trades: from many agents, from one, and onto a long history.

use crate::baseline::{Texts, bare_loop};
use crate::load::{Way, drive, drive_cli};
use crate::report::Target::{AtLeast, AtMost};
use crate::report::{P50, RATE, Series, table, target};
use crate::server::{Server, memory};

pub const AGENTS: usize = 64;
pub const DATE: &str = "2025-10-23";
const ROUNDS: usize = 7;
const TRADES: usize = 20_000;
const LONE_TRADES: usize = 3000;
const CLI_RUNS_EACH: usize = 3;
/// Time for an idle server to release its memory.
pub const SETTLING: std::time::Duration = std::time::Duration::from_secs(12);

pub fn holding_of(number: usize) -> usize {
    number % AGENTS + 1
}

/// Scattered between 10 and 20, as real prices are in an index.
pub fn price_of(number: usize) -> String {
    format!("1{}.{:03}1", number % 10, number * 7919 / 10 % 1000)
}

pub fn buy(holding: usize, number: usize) -> String {
    format!(
        r#"{{"holding_id":{holding},"direction":"buy","date":"{DATE}","quantity":"100","price":"{}","currency":"CNY","fee":"5","request_id":"{}"}}"#,
        price_of(number),
        uuid::Builder::from_random_bytes(fastrand::u128(..).to_le_bytes()).into_uuid()
    )
}

/// Every measurement starts on a new database, and ends with its ledger verified.
fn on_new_server<T>(agents: usize, trades: usize, measure: impl FnOnce(&Server, &[String]) -> T) -> T {
    let server = Server::start();
    server.add_holdings(AGENTS);
    let measured = measure(&server, &server.tokens(agents));
    server.verify(trades);
    measured
}

pub fn many_agents() {
    let [mut bare_1, mut bare_64, mut http, mut mcp, mut lone, mut cli] = <[Series; 6]>::default();
    let (mut idle, mut peak, mut after, mut bare_peak) = (None, None, None, None);
    let trades = |server: &Server, tokens: &[String], way, count| {
        drive(server, tokens, way, "create_trade", count, |number| buy(holding_of(number), number))
    };
    for _ in 0..ROUNDS {
        let texts = on_new_server(AGENTS, TRADES, |server, tokens| {
            idle = server.memory("VmRSS");
            http.0.push(trades(server, tokens, Way::Http, TRADES));
            peak = server.memory("VmHWM");
            after = after.or_else(|| {
                std::thread::sleep(SETTLING);
                server.memory("VmRSS")
            });
            Texts::of_last_trade(server)
        });
        bare_64.0.push(bare_loop(&texts, TRADES, 64));
        bare_peak = bare_peak.or(memory("self", "VmHWM"));
        mcp.0.push(on_new_server(AGENTS, TRADES, |server, tokens| trades(server, tokens, Way::Mcp, TRADES)));
        bare_1.0.push(bare_loop(&texts, LONE_TRADES, 1));
        lone.0.push(on_new_server(1, LONE_TRADES, |server, tokens| {
            trades(server, tokens, Way::Http, LONE_TRADES)
        }));
        let words = |number| {
            let (holding, price) = (holding_of(number), price_of(number));
            format!(
                "trades add --holding-id {holding} --direction buy --date {DATE} --quantity 100 --price {price} --currency CNY --fee 5"
            )
        };
        cli.0.push(on_new_server(AGENTS, AGENTS * CLI_RUNS_EACH, |server, tokens| {
            drive_cli(server, tokens, CLI_RUNS_EACH, words)
        }));
    }
    table(&[
        ("Bare loop, 1 a commit", &bare_1, &bare_1),
        ("  HTTP, 1 agent", &lone, &bare_1),
        ("  CLI processes, 64 agents", &cli, &bare_1),
        ("Bare loop, 64 a commit", &bare_64, &bare_64),
        ("  HTTP, 64 agents", &http, &bare_64),
        ("  MCP, 64 agents", &mcp, &bare_64),
    ]);
    target("HTTP rate / bare loop at 1 a commit", http.ratio(&bare_1, RATE), AtLeast(2.5));
    target("HTTP rate / bare loop at 64 a commit", http.ratio(&bare_64, RATE), AtLeast(0.7));
    target("MCP rate / HTTP rate", mcp.ratio(&http, RATE), AtLeast(0.8));
    target("One agent's p50 / a bare commit", lone.ratio(&bare_1, P50), AtMost(3.0));
    match (idle, after, peak, bare_peak) {
        (Some(idle), Some(after), Some(peak), Some(bare)) => {
            target("Idle memory after start, MB", idle, AtMost(30.0));
            target("Idle memory after 64 agents have gone, MB", after, AtMost(30.0));
            println!(
                "Peak memory under 64 agents: {peak:.0} MB, {:.2} times the {bare:.0} MB of the bare loop's process",
                peak / bare
            );
        }
        _ => println!("Memory is measured on Linux only."),
    }
}

pub fn long_history() {
    const LONG: usize = 100_000;
    const SHORT: usize = 100;
    const APPENDS: usize = 20;
    let (mut short, mut long) = (Series::default(), Series::default());
    on_new_server(AGENTS, LONG + (AGENTS - 1) * (SHORT + 2 * APPENDS), |server, tokens| {
        let append = |tokens, holding, count| {
            drive(server, tokens, Way::Http, "create_trade", count, |number| buy(holding, number))
        };
        append(tokens, 1, LONG);
        for holding in 2..=AGENTS {
            append(tokens, holding, SHORT);
        }
        // A new short holding each round, so that it stays short.
        for holding in 2..=AGENTS {
            short.0.push(append(&tokens[..1], holding, APPENDS));
            long.0.push(append(&tokens[..1], 1, APPENDS));
        }
    });
    table(&[("Append to 100 entries", &short, &short), ("  to 100,000 entries", &long, &short)]);
    target("Append to 100,000 entries / to 100, p50", long.ratio(&short, P50), AtMost(1.5));
}
