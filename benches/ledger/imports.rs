//! Importing a broker's statement, against hledger reading the same trades and against a tenth of the rows.

use std::process::Command;
use std::time::Instant;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde_json::{Value, json};

use crate::household::{HOLDINGS, code};
use crate::report::Target::AtMost;
use crate::report::{P50, Run, Series, table, target};
use crate::server::{Server, folder_on_disk};
use crate::statement::Statement;
use crate::writes::SETTLING;

const ROUNDS: usize = 3;
const ROWS: usize = 100_000;
/// The most that a file may have.
const MOST_ROWS: usize = 200_000;

fn timed<T>(rows: usize, work: impl FnOnce() -> T) -> (Run, T) {
    let started = Instant::now();
    let result = work();
    let elapsed = started.elapsed();
    (Run::new(rows, elapsed, vec![elapsed]), result)
}

fn server_with_an_account() -> Server {
    let server = Server::start();
    server.add_holdings(0);
    server
}

/// The time includes the upload. Every row must come back as `status`.
fn send(server: &Server, name: &str, statement: &Statement, status: &str) -> Run {
    let arguments = json!({"account_id": 1, "content_base64": STANDARD.encode(&statement.file)});
    let (run, reply) = timed(statement.rows, || server.admin(name, arguments));
    assert_eq!(reply["summary"][status], statement.rows, "{}", reply["summary"]);
    assert_eq!(reply["warnings"], json!([]));
    run
}

fn holdings(server: &Server) -> Vec<Value> {
    assert_eq!(server.admin("verify_ledger", json!({}))["problems"], json!([]));
    server.admin("list_holdings", json!({"limit": 200}))["items"].as_array().unwrap().clone()
}

/// A cost depends on the order of the trades, so this also shows that the rows were put in order.
fn verify(server: &Server, statement: &Statement) {
    let holdings = holdings(server);
    assert_eq!(holdings.len(), HOLDINGS);
    for (index, position) in statement.positions.iter().enumerate() {
        let holding = holdings.iter().find(|it| it["symbol"] == *code(index).to_string()).unwrap();
        let figure = |name: &str| holding[name].as_str().unwrap().parse::<f64>().unwrap();
        assert_eq!(figure("quantity"), position.quantity as f64, "{holding}");
        assert!((figure("cost") - position.cost).abs() <= 0.01, "{holding} should cost {}", position.cost);
    }
}

/// Into a fresh server, which comes back with its peak memory.
fn import(statement: &Statement) -> (Run, Option<f64>, Server) {
    let server = server_with_an_account();
    let run = send(&server, "commit_import", statement, "new");
    let peak = server.memory("VmHWM");
    verify(&server, statement);
    (run, peak, server)
}

fn hledger_print(statement: &Statement) -> Run {
    let folder = folder_on_disk();
    let journal = folder.path().join("journal");
    std::fs::write(&journal, &statement.journal).unwrap();
    let mut command = Command::new("hledger");
    command.arg("-f").arg(journal).arg("print");
    let (run, output) =
        timed(statement.rows, || command.output().expect("this section needs hledger on the PATH"));
    let printed =
        String::from_utf8_lossy(&output.stdout).lines().filter(|line| line.ends_with(" trade")).count();
    assert_eq!(printed, statement.rows, "{}", String::from_utf8_lossy(&output.stderr));
    run
}

fn undo(server: &Server, statement: &Statement) -> Run {
    let (run, reply) = timed(statement.rows, || server.admin("undo_import", json!({"import_id": 1})));
    assert_eq!(reply["removed"]["entries"], statement.rows);
    assert!(holdings(server).is_empty());
    run
}

pub fn statements() {
    let [tenth, whole, largest] = &[ROWS / 10, ROWS, MOST_ROWS].map(Statement::shuffled);
    let [mut theirs, mut small, mut ours, mut previews, mut repeats, mut undos] = <[Series; 6]>::default();
    let mut small_undos = Series::default();
    let (mut peaks, mut later_peaks) = (Vec::new(), Vec::new());
    for _ in 0..ROUNDS {
        theirs.0.push(hledger_print(whole));
        let (run, _, server) = import(tenth);
        small.0.push(run);
        small_undos.0.push(undo(&server, tenth));
        drop(server);
        previews.0.push(send(&server_with_an_account(), "preview_import", whole, "new"));
        let (run, peak, server) = import(whole);
        ours.0.push(run);
        peaks.extend(peak);
        repeats.0.push(send(&server, "commit_import", whole, "duplicate"));
        undos.0.push(undo(&server, whole));
        later_peaks.extend(server.memory("VmHWM"));
    }
    let (run, largest_peak, server) = import(largest);
    std::thread::sleep(SETTLING);
    let idle = server.memory("VmRSS");
    table(&[
        ("hledger print, 100,000 trades", &theirs, &theirs),
        ("  commit_import, shuffled", &ours, &theirs),
        ("  preview_import", &previews, &theirs),
        ("  the same file again", &repeats, &theirs),
        ("  undo_import", &undos, &theirs),
        ("commit_import, 10,000 rows", &small, &small),
        ("  100,000 rows", &ours, &small),
        ("  200,000 rows, once", &Series(vec![run]), &small),
    ]);
    target("commit_import of 100,000 rows / hledger print", ours.ratio(&theirs, P50), AtMost(1.0));
    target("commit_import of 100,000 rows / of 10,000", ours.ratio(&small, P50), AtMost(12.0));
    target("undo_import of 100,000 rows / of 10,000", undos.ratio(&small_undos, P50), AtMost(12.0));
    let highest = |peaks: Vec<f64>| peaks.into_iter().reduce(f64::max);
    for (name, peak) in [
        ("Peak memory at 100,000 rows, MB", highest(peaks)),
        ("  after the same file again and the undo", highest(later_peaks)),
        ("  at 200,000 rows", largest_peak),
    ] {
        if let Some(peak) = peak {
            target(name, peak, AtMost(300.0));
        }
    }
    idle.inspect(|idle| println!("Idle memory after 200,000 rows: {idle:.0} MB"));
}
