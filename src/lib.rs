//! The `changhe` binary: the server, its administration and the client.
//!
//! This crate is internal to that binary and offers no stable API.

pub mod cli;
pub mod derived;
mod serve;

use std::sync::{Arc, LazyLock};

use changhe_catalogue::{Catalogue, Clock, Environment, Settings};
use changhe_market::Market;

/// It also takes the place of `malloc`, which SQLite calls for every statement and savepoint.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Every operation of this version.
pub fn catalogue() -> &'static Catalogue {
    static CATALOGUE: LazyLock<Catalogue> = LazyLock::new(|| {
        let areas = [
            changhe_household::subjects(),
            changhe_research::subjects(),
            changhe_workbench::subjects(),
            changhe_access::subjects(),
        ];
        Catalogue::new(
            areas.into_iter().flatten().collect(),
            changhe_access::CREDENTIALS,
            changhe_access::doors(changhe_workbench::download_door()),
        )
    });
    &CATALOGUE
}

/// The catalogue, with all that its operations keep in memory.
pub fn environment(settings: Settings, clock: Arc<dyn Clock>, market: Arc<Market>) -> Environment {
    let mut services = changhe_household::services(market.clone());
    services.extend(changhe_research::services(market.clone()));
    services.extend(changhe_workbench::services(market, &settings));
    services.extend(changhe_access::services());
    let (dynamic_tools, progress, long_reads, public_url) = Default::default();
    Environment {
        settings,
        clock,
        catalogue: catalogue(),
        dynamic_tools,
        progress,
        long_reads,
        services,
        public_url,
    }
}
