//! One command on the writer: gates, history, rules, receipt and audit row.

use changhe_catalogue::receipt::{self, Replay, Request};
use changhe_catalogue::{
    Caller, Code, CommandFn, Effects, Error, Instant, Operation, Record, Result, Snapshot, Transaction,
};
use changhe_store::instance::Instance;
use changhe_store::receipts::{self, Receipt};
use changhe_store::{Sql, audit};
use rusqlite::Connection;

use super::{FaultPoint, Writer};
use crate::without_panic;

pub(crate) struct Command {
    pub caller: Caller,
    pub operation: &'static Operation,
    pub request: Option<Request>,
    pub run: CommandFn,
}

enum Done {
    Saved(String),
    Replayed(Replay),
}

impl Writer {
    pub(super) fn run_command(&mut self, command: Command, instance: &Instance) -> Result<Result<String>> {
        let Command { caller, operation, request, run } = command;
        let environment = &*self.shared.environment;
        let now = Instant(environment.clock.now());
        let caller = match self.shared.auth.recheck(&caller, operation, environment) {
            Ok(caller) => caller,
            Err(refusal) => return Ok(Err(self.shared.turn_away(&caller, operation, refusal))),
        };
        let snapshot = Snapshot { db: &self.db, twin: None, instance, caller: &caller, environment, now };
        let write_id = audit::next_id(&self.db)?;
        let request_id = request.as_ref().map(|request| request.id.as_str());
        let mut tx = Transaction {
            snapshot,
            write_id,
            operation: operation.name,
            request_id,
            public_url: environment.public_url(),
            effects: Effects::default(),
        };
        let rows_before = self.db.total_changes();
        let done = self.in_savepoint(|| self.run_once(&mut tx, operation, request.as_ref(), run))?;
        let changed_rows = self.db.total_changes() != rows_before;

        // These rows are outside the savepoint, which copies every page that it touches. Failing, they end the batch.
        let Effects { records, gates_changed, areas, identified, outcome } = tx.effects;
        let user_id = identified.unwrap_or(caller.credential.user_id);
        let attempt = Attempt { caller: &caller, user_id, operation, request_id, at: now };
        match done {
            Ok(Done::Saved(mut body)) => {
                attempt.log(&self.db, write_id, outcome.unwrap_or("saved"), &records)?;
                if let Some(Request { id, content, .. }) = request {
                    let (generation, operation) = (instance.generation.clone(), operation.name.to_owned());
                    let record = records.into_iter().next().map(|record| (record.kind, record.id));
                    let receipt = Receipt { write_id, generation, operation, content, record, body };
                    receipts::save(&self.db, caller.credential.user_id, id.as_str(), &receipt)?;
                    body = receipt.body;
                }
                self.gates_changed |= gates_changed;
                if changed_rows {
                    self.changed.extend(areas.iter().chain(operation.area()));
                }
                Ok(Ok(body))
            }
            Ok(Done::Replayed(Replay { body, record })) => {
                attempt.log(&self.db, write_id, "replayed", record.as_slice()).map(|()| Ok(body))
            }
            Err(error) => attempt.log(&self.db, write_id, error.code().as_str(), &[]).map(|()| Err(error)),
        }
    }

    /// History comes before any rule, so a retry is answered from its receipt and not from today's balances.
    fn run_once(
        &self,
        tx: &mut Transaction,
        operation: &Operation,
        request: Option<&Request>,
        run: CommandFn,
    ) -> Result<Done> {
        if let Some(request) = request
            && let Some(replay) = receipt::answer_from_history(tx, operation.name, request)?
        {
            return Ok(Done::Replayed(replay));
        }
        let body = run(tx)?;
        self.fault_point(FaultPoint::AfterCommand)?;
        Ok(Done::Saved(body))
    }

    /// A refusal or a panic undoes only this work. A storage error ends the batch: SQLite may have rolled back
    /// the whole transaction, and the commands after it would then commit on their own.
    pub(super) fn in_savepoint<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<Result<T>> {
        self.db.run("SAVEPOINT command", [])?;
        let result = without_panic(work);
        match &result {
            _ if self.db.is_autocommit() => return Err(Error::storage("SQLite rolled back the transaction")),
            Err(error) if error.code() == Code::StorageUnavailable => return Err(error.clone()),
            Err(_) => drop(self.db.run("ROLLBACK TO command", [])?),
            Ok(_) => {}
        }
        self.db.run("RELEASE command", [])?;
        Ok(result)
    }
}

/// A write as the audit log names it.
pub(crate) struct Attempt<'a> {
    pub caller: &'a Caller,
    pub user_id: i64,
    pub operation: &'a Operation,
    pub request_id: Option<&'a str>,
    pub at: Instant,
}

impl Attempt<'_> {
    pub fn log(&self, db: &Connection, write_id: i64, outcome: &str, records: &[Record]) -> Result<()> {
        let event = audit::Event {
            at: &self.at.to_string(),
            user_id: Some(self.user_id),
            token_id: self.caller.credential.token_id,
            entry: self.caller.entry.as_str(),
            operation: Some(self.operation.name),
            outcome,
        };
        Ok(audit::append(db, write_id, event, self.request_id, &serde_json::to_string(records)?)?)
    }
}
