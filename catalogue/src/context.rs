//! What a query and a command are given.

use std::cell::RefCell;
use std::ops::Deref;

use changhe_ledger::Date;
use changhe_store::instance::Instance;
use rusqlite::Connection;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Area, Areas, Caller, Environment, Instant, Message, Notice};

/// One consistent view of the data, which includes every write that has been acknowledged.
pub struct Snapshot<'a> {
    pub db: &'a Connection,
    /// A slow query may have a second connection that sees the same, for [`Self::work_through`].
    pub twin: Option<&'a RefCell<Connection>>,
    pub instance: &'a Instance,
    pub caller: &'a Caller,
    pub environment: &'a Environment,
    pub now: Instant,
}

impl Snapshot<'_> {
    pub fn today(&self) -> Date {
        self.environment.date_at(self.now.0)
    }

    /// A message in the caller's language.
    pub fn say(&self, message: Message) -> String {
        message.text(self.caller.language).to_owned()
    }

    pub fn notice(&self, code: &'static str, message: Message) -> Notice {
        Notice { code, message: self.say(message) }
    }
}

/// A kind of record that receipts and the audit log can point at.
#[derive(Debug)]
pub struct RecordType {
    pub name: &'static str,
    /// Given an id, selects the write that last changed the record, or no row if it is gone.
    pub last_change: &'static str,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Record {
    #[serde(rename = "type")]
    pub kind: String,
    pub id: i64,
}

/// What a command did, for the writer to log and to publish after the commit.
#[derive(Debug, Default)]
pub struct Effects {
    pub records: Vec<Record>,
    /// Credentials, maintenance or the generation changed, so the gates must learn of it before the reply.
    pub gates_changed: bool,
    /// Changed beside the operation's own area.
    pub areas: Areas,
    /// The user whom a visitor proved to be, for the audit log.
    pub identified: Option<i64>,
    /// For the audit log, in place of `saved`.
    pub outcome: Option<&'static str>,
}

/// A command's part of the writer's transaction. If the command fails, all that it did is undone.
pub struct Transaction<'a> {
    pub snapshot: Snapshot<'a>,
    /// The number of this write: higher than that of every earlier one, across restores too.
    pub write_id: i64,
    pub operation: &'static str,
    pub request_id: Option<&'a str>,
    /// The origin at which people reach the instance, for links.
    pub public_url: &'a str,
    pub effects: Effects,
}

impl Transaction<'_> {
    /// Names the record that the receipt is about, first in the audit log.
    pub fn is_about(&mut self, kind: &str, id: i64) {
        self.effects.records.insert(0, Record { kind: kind.to_owned(), id });
    }

    /// Names a record in the audit log.
    pub fn touch(&mut self, kind: &str, id: i64) {
        self.effects.records.push(Record { kind: kind.to_owned(), id });
    }

    /// Announces a change to an area that the operation's scope does not imply.
    pub fn changed(&mut self, area: Area) {
        self.effects.areas.extend([area]);
    }

    /// The list of dynamic tools is published with the gates.
    pub fn tools_changed(&mut self) {
        self.gates_changed();
    }

    pub fn gates_changed(&mut self) {
        self.effects.gates_changed = true;
    }
}

impl<'a> Deref for Transaction<'a> {
    type Target = Snapshot<'a>;

    fn deref(&self) -> &Snapshot<'a> {
        &self.snapshot
    }
}
