//! What stays the same while a server runs: its settings, its clock and its catalogue.

use std::any::{Any, type_name};
use std::num::NonZeroU32;
use std::sync::{Arc, OnceLock};

use changhe_ledger::{Currency, Date};
use changhe_store::{DataFolder, LongReads};
use jiff::Timestamp;
use jiff::tz::TimeZone;
use schemars::JsonSchema;
use serde::Serialize;

use crate::progress::Board;
use crate::{Catalogue, DynamicTools, Error, Result};

pub trait Clock: Send + Sync {
    fn now(&self) -> Timestamp;
}

pub struct SystemClock;

impl Clock for SystemClock {
    fn now(&self) -> Timestamp {
        Timestamp::now()
    }
}

/// What one token may call. A user's tokens together get four times as much.
#[derive(Debug, Clone, Copy, Serialize, JsonSchema)]
pub struct RateLimit {
    pub per_second: NonZeroU32,
    pub burst: NonZeroU32,
}

#[derive(Debug, Clone)]
pub struct Settings {
    pub folder: DataFolder,
    /// This program, which the sandbox starts again for each script.
    pub executable: std::path::PathBuf,
    /// Decides what "today" is.
    pub timezone: TimeZone,
    pub base_currency: Currency,
    pub rate_limit: Option<RateLimit>,
    /// Whether an OAuth client may be known by the address of its metadata.
    pub fetches_client_documents: bool,
    /// How long an OAuth refresh waits for others that the same client sent alongside it.
    pub refresh_overlap: std::time::Duration,
}

/// What the areas keep in memory between calls, such as the state of the market feeds. One of each type.
pub type Services = Vec<Box<dyn Any + Send + Sync>>;

pub struct Environment {
    pub settings: Settings,
    pub clock: Arc<dyn Clock>,
    pub catalogue: &'static Catalogue,
    pub dynamic_tools: DynamicTools,
    pub progress: Board,
    pub long_reads: LongReads,
    pub services: Services,
    /// Known only once the listener has its port.
    pub public_url: OnceLock<String>,
}

impl Environment {
    /// The origin at which people reach the instance, for links.
    pub fn public_url(&self) -> &str {
        self.public_url.get().map_or("", String::as_str)
    }

    pub fn service<T: Any>(&self) -> Result<&T> {
        let found = self.services.iter().find_map(|service| service.downcast_ref());
        found.ok_or_else(|| Error::internal(format_args!("no {} was started", type_name::<T>())))
    }

    pub fn date_at(&self, instant: Timestamp) -> Date {
        self.settings.timezone.to_datetime(instant).date()
    }

    pub fn today(&self) -> Date {
        self.date_at(self.clock.now())
    }
}
