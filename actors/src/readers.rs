//! Queries: each runs in one read transaction on a pooled connection, and so sees one snapshot.

use std::cell::RefCell;
use std::sync::Arc;

use changhe_catalogue::{Caller, Environment, Error, Instant, QueryFn, Result, Snapshot};
use changhe_store::{ReadPool, Sql, Twin, instance};
use rusqlite::Connection;
use tokio::sync::{Semaphore, oneshot};

use crate::service::Answer;
use crate::{Executor, Lane, rate_limit, without_panic};

pub(crate) const QUICK_READERS: usize = 4;
pub(crate) const SLOW_READERS: usize = 2;
const MAX_WAITING_QUICK: usize = 1024;
const MAX_WAITING_SLOW: usize = 64;

pub(crate) struct Readers {
    pool: ReadPool,
    twin: Arc<Twin>,
    environment: Arc<Environment>,
    quick_places: Arc<Semaphore>,
    slow_places: Arc<Semaphore>,
}

impl Readers {
    pub fn open(environment: Arc<Environment>) -> Result<Self> {
        Ok(Self {
            pool: changhe_store::read_pool(
                &environment.settings.folder,
                (QUICK_READERS + SLOW_READERS) as u32,
            )?,
            twin: Arc::new(Twin::open(&environment.settings.folder)?),
            environment,
            quick_places: Arc::new(Semaphore::new(MAX_WAITING_QUICK)),
            slow_places: Arc::new(Semaphore::new(MAX_WAITING_SLOW)),
        })
    }

    pub async fn query(
        &self,
        executor: &dyn Executor,
        slow: bool,
        caller: Caller,
        query: QueryFn,
    ) -> Result<Answer> {
        let (lane, places) =
            if slow { (Lane::SlowReads, &self.slow_places) } else { (Lane::QuickReads, &self.quick_places) };
        let place = places.clone().try_acquire_owned().map_err(|_| rate_limit::queue_full())?;
        let (pool, environment) = (self.pool.clone(), self.environment.clone());
        let twin = slow.then(|| self.twin.clone());
        let (reply, answer) = oneshot::channel();
        let task = move || {
            if !reply.is_closed() {
                let _reading = slow.then(|| environment.long_reads.begin());
                let db = pool.get().map_err(Error::storage);
                let result =
                    db.and_then(|db| in_snapshot(&db, twin.as_deref(), &environment, &caller, query));
                reply.send(result).ok();
            }
            drop(place);
        };
        executor.run(lane, Box::new(task));
        answer.await.map_err(Error::internal)?
    }

    /// Of the connections that are not in use.
    pub fn release_memory(&self) -> Result<()> {
        let idle: Vec<_> = std::iter::from_fn(|| self.pool.try_get()).collect();
        idle.iter().try_for_each(|db| changhe_store::release_memory(db))?;
        Ok(self.twin.release_memory()?)
    }
}

fn in_snapshot(
    db: &Connection,
    twin: Option<&Twin>,
    environment: &Environment,
    caller: &Caller,
    query: QueryFn,
) -> Result<Answer> {
    let run = |instance, twin: Option<&RefCell<Connection>>| {
        without_panic(|| {
            let (instance, now) = (Arc::new(instance), Instant(environment.clock.now()));
            let data = query(&Snapshot { db, twin, instance: &instance, caller, environment, now })?;
            Ok(Answer { data, instance })
        })
    };
    db.run("BEGIN", [])?;
    let result = match twin {
        Some(twin) => twin.beside(|| instance::load(db), run),
        None => instance::load(db).map(|instance| run(instance, None)),
    };
    if !db.is_autocommit() {
        db.run("ROLLBACK", [])?;
    }
    result?
}
