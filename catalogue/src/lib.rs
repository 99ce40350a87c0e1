//! What an operation is. Every route, tool, command and reference page is derived from a [`Catalogue`] of
//! [`Operation`]s; this crate knows none in particular.
//!
//! This crate is internal to the `changhe` binary and offers no stable API.

mod area;
mod caller;
mod catalogue;
mod choice;
mod context;
pub mod describe;
mod dynamic;
pub mod envelope;
mod environment;
mod error;
pub mod input;
mod job;
mod message;
mod operation;
mod output;
mod permission;
pub mod progress;
pub mod receipt;
pub mod refresh;
mod scope;
mod toolset;
mod two_cores;

pub use area::{Area, Areas};
pub use caller::{Caller, Credential, CredentialKind, Digest, Entry, Standing, digest, new_secret};
pub use catalogue::{
    Catalogue, Check, CredentialStore, Doors, Followed, OAUTH_ERROR, OAUTH_REDIRECT, OAuthDoors, Schedule,
    Subject, When,
};
pub use context::{Effects, Record, RecordType, Snapshot, Transaction};
pub use dynamic::{DynamicTool, DynamicTools, RegisteredTool};
pub use environment::{Clock, Environment, RateLimit, Services, Settings, SystemClock};
pub use error::{Code, Error, FieldError, Result};
pub use job::{Host, Job, Turn};
pub use message::{Language, Message};
pub use operation::{Access, CommandFn, Decoded, JobFn, Kind, Operation, QueryFn, Work};
pub use output::{Figure, Instant, Notice};
pub use scope::{Scope, Scopes};
pub use toolset::{DescribedToolset, Toolset, Toolsets};

/// The version of the binary.
pub const VERSION: &str = env!("CARGO_PKG_VERSION");
/// The `v1` of `/api/v1`.
pub const API_VERSION: &str = "1";

/// What a file of operations needs.
pub mod prelude {
    pub use changhe_ledger::{Currency, Date, Decimal};
    pub use changhe_store::{RowExt, Sql};
    pub use rusqlite::{Connection, Row, params};
    pub use schemars::JsonSchema;
    pub use serde::Serialize;

    pub use crate::input::{
        Day, Flat, Id, List, Name, NoInput, NonNegative, Note, OrDefault, Page, PastDay, Patch, Positive,
        RequestId, Rows, Signed, Unhashed, Whole,
    };
    pub use crate::{
        Code, Error, Figure, Instant, Job, Language, Message, Notice, Operation, RecordType, Result, Scope,
        Snapshot, Subject, Toolset, Transaction, choice, input, messages,
    };
}

/// For the macros of this crate.
#[doc(hidden)]
pub mod __private {
    pub use {rusqlite, schemars, serde, serde_json};
}
