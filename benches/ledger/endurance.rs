//! Ten minutes of mixed load, with clients that misbehave: memory, open files and the log must stay bounded.

use std::collections::BTreeMap;
use std::sync::Mutex;
use std::time::{Duration, Instant};
use std::{fs, thread};

use changhe_store::DataFolder;
use serde_json::json;

use crate::household::{Household, which_holding};
use crate::load::{Way, drive};
use crate::report::Target::AtMost;
use crate::report::{Run, target};
use crate::stragglers::Straggler;
use crate::writes::SETTLING;

const MINUTES: usize = 10;
const CALLS: usize = 200;
const IMPORTED_ROWS: usize = 500;
/// The size at which the writer stops for the log, and a commit more.
const MOST_LOG_MB: f64 = 250.0;

/// Repeats `work`, with a rest after each time, and says how often it ran.
fn until(end: Instant, rest: Duration, work: impl Fn(usize)) -> usize {
    let turns = (0..).take_while(|_| Instant::now() < end).map(work);
    turns.inspect(|()| thread::sleep(rest.min(end.saturating_duration_since(Instant::now())))).count()
}

fn import_and_undo(ledger: &Household) {
    let day = ledger.days[ledger.days.len() - 1];
    let rows =
        String::from_iter((1..=IMPORTED_ROWS).map(|price| format!("{day},buy,510300,100,{price},0\n")));
    let file = format!("date,kind,symbol,quantity,price,fee\n{rows}");
    let receipt = ledger.server.admin("commit_import", json!({"account_id": 1, "content_text": file}));
    ledger.server.admin("undo_import", json!({"import_id": receipt["import_id"]}));
}

fn back_up(ledger: &Household) {
    let name = ledger.server.admin("create_backup", json!({}))["backup"]["name"].take();
    ledger.server.admin("delete_backup", json!({"name": name}));
}

/// Memory and the write-ahead log in MB, and open files.
fn usage(ledger: &Household) -> [f64; 3] {
    let server = &ledger.server;
    let log = fs::metadata(DataFolder::new(server.folder.path()).write_ahead_log()).unwrap().len();
    let (memory, files) = server.memory("VmRSS").zip(server.open_files()).expect("this section needs Linux");
    [memory, log as f64 / 1e6, files as f64]
}

fn peaks_of_a_minute(ledger: &Household) -> [f64; 3] {
    (0..60).fold([0.0; 3], |peaks, _| {
        thread::sleep(Duration::from_secs(1));
        let now = usage(ledger);
        [0, 1, 2].map(|it| peaks[it].max(now[it]))
    })
}

pub fn ten_minutes() {
    let ledger @ Household { server, tokens, .. } = &Household::with(10_000);
    let (before, end) = (usage(ledger), Instant::now() + Duration::from_mins(MINUTES as u64));
    let slowest = Mutex::new(BTreeMap::<&str, f64>::new());
    // Each turn opens new connections.
    let call = |agents: usize, way, name, count, arguments: &dyn Fn(usize) -> String| {
        let Run { worst_ms, .. } = drive(server, &tokens[..agents], way, name, count, arguments);
        slowest.lock().unwrap().entry(name).and_modify(|ms| *ms = worst_ms.max(*ms)).or_insert(worst_ms);
    };
    let (brief, long) = (Duration::from_millis(500), Duration::from_secs(45));
    let (minutes, trades) = thread::scope(|scope| {
        let writers = [Way::Http, Way::Mcp].map(|way| {
            scope.spawn(move || {
                until(end, brief, |_| call(32, way, "create_trade", CALLS, &|it| ledger.append(it)))
            })
        });
        scope.spawn(|| until(end, brief, |_| call(32, Way::Http, "get_holding", CALLS, &which_holding)));
        for name in ["list_trades", "list_activity", "get_overview", "get_returns"] {
            scope.spawn(move || {
                until(end, Duration::ZERO, |_| call(1, Way::Http, name, 4, &|_| "{}".to_owned()))
            });
        }
        scope.spawn(|| until(end, 10 * brief, |_| import_and_undo(ledger)));
        scope.spawn(|| until(end, long, |_| back_up(ledger)));
        let stragglers = Straggler::ALL.map(|it| (it, scope.spawn(move || it.time_kept(server, &tokens[0]))));

        let minutes = [(); MINUTES].map(|()| peaks_of_a_minute(ledger));
        for (straggler, kept) in stragglers {
            println!("A client that {straggler:?} is dropped after {} s", kept.join().unwrap().as_secs());
        }
        (minutes, CALLS * writers.map(|turns| turns.join().unwrap()).iter().sum::<usize>())
    });
    thread::sleep(SETTLING);
    let after = usage(ledger);
    ledger.verify(trades);

    println!("\n{trades} trades\n{:<10}{:>12}{:>12}{:>12}", "", "memory, MB", "log, MB", "open files");
    let numbered = minutes.iter().zip(1..).map(|(peaks, number)| (format!("Minute {number}"), *peaks));
    let rows =
        [("Before".to_owned(), before)].into_iter().chain(numbered).chain([("After".to_owned(), after)]);
    rows.for_each(|(name, [memory, log, files])| {
        println!("{name:<10}{memory:>12.0}{log:>12.0}{files:>12.0}")
    });
    for (name, milliseconds) in slowest.into_inner().unwrap() {
        println!("The slowest {name} took {:.1} s", milliseconds / 1000.0);
    }
    let peak = |minutes: &[[f64; 3]], index: usize| minutes.iter().map(|it| it[index]).fold(0.0, f64::max);
    let (early, late) = minutes.split_at(MINUTES / 2);
    for (index, name) in [(0, "Memory"), (2, "Open files")] {
        let growth = peak(late, index) / peak(early, index);
        target(&format!("{name}: peak of the second half / of the first"), growth, AtMost(1.5));
    }
    target("The write-ahead log's peak, MB", peak(&minutes, 1), AtMost(MOST_LOG_MB));
}
