//! The actors on their threads. The rules live in the modules that they call, where the simulator runs them too.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use actix::prelude::*;
use changhe_catalogue::{Digest, Environment, Error, Result, Schedule};
use crossbeam_channel::{Receiver, Sender};
use futures_util::future::BoxFuture;
use rusqlite::Connection;
use tokio::sync::RwLock;

use crate::readers::{QUICK_READERS, SLOW_READERS};
use crate::{Executor, Lane, Service, Task, Writer, jobs, scheduler};

const TALLY_EVERY: Duration = Duration::from_secs(10);
/// A stretch of this length in which no call ends makes the server idle.
const QUIET: Duration = Duration::from_secs(5);
const SWEEP_EVERY: Duration = Duration::from_secs(60);

/// A running service. It needs an actix `System`, which stops with status 1 if the writer or a reader dies.
pub struct Runtime {
    pub service: Arc<Service>,
    writing: Request<Writer, Serve>,
    /// Each scheduler holds it, shared, for a round.
    scheduling: Arc<RwLock<()>>,
}

impl Runtime {
    pub fn start(environment: Environment, db: Connection, admin_key: Digest) -> Result<Self> {
        let threads = Threads {
            quick_readers: start_readers("reader", QUICK_READERS, || {}),
            slow_readers: start_readers("slow-reader", SLOW_READERS, give_way),
            passwords: start_readers("passwords", 1, || {}),
            tasks: tokio::runtime::Handle::current(),
        };
        let (service, writer) = Service::new(environment, db, admin_key, Box::new(threads))?;
        let writing = start_writer(writer).send(Serve);
        AuthActor(service.clone()).start();
        UpkeepActor(service.clone()).start();
        IdleActor { service: service.clone(), calls_seen: None, has_released: false }.start();
        let scheduling = Arc::new(RwLock::new(()));
        for schedule in service.environment().catalogue.schedules() {
            SchedulerActor { service: service.clone(), schedule, scheduling: scheduling.clone() }.start();
        }
        Ok(Self { service, writing, scheduling })
    }

    /// Finishes the schedulers' rounds, the running jobs and every queued write. Call it once no more calls can arrive.
    pub async fn stop(self) -> Result<()> {
        // First, because a round starts jobs and writes.
        std::mem::forget(self.scheduling.write().await);
        self.service.job_places.acquire_many(jobs::MAX_JOBS).await.map_err(Error::internal)?.forget();
        self.service.write_tally().await;
        self.service.queue.close().await;
        self.writing.await.map_err(Error::internal)?
    }
}

struct Threads {
    quick_readers: Sender<Task>,
    slow_readers: Sender<Task>,
    passwords: Sender<Task>,
    tasks: tokio::runtime::Handle,
}

impl Executor for Threads {
    fn run(&self, lane: Lane, task: Task) {
        match lane {
            Lane::QuickReads => drop(self.quick_readers.send(task)),
            Lane::SlowReads => drop(self.slow_readers.send(task)),
            // A panic on this thread would stop the process.
            Lane::Passwords => {
                drop(self.passwords.send(Box::new(|| drop(catch_unwind(AssertUnwindSafe(task))))))
            }
            Lane::Blocking => drop(self.tasks.spawn_blocking(task)),
        }
    }

    fn spawn(&self, job: BoxFuture<'static, ()>) {
        self.tasks.spawn(job);
    }
}

fn on_threads<A>(name: &'static str, threads: usize, actor: impl Fn() -> A + Send + Sync + 'static) -> Addr<A>
where
    A: Actor<Context = SyncContext<A>>,
{
    let named = move || std::thread::Builder::new().name(name.to_owned());
    SyncArbiter::builder().stop_on_panic(true).start_with_thread_builder(threads, named, actor)
}

/// With every core busy on a report, a write would else wait out a time slice at each of its hops between threads.
fn give_way() {
    // Elsewhere this call would lower the whole process.
    #[cfg(target_os = "linux")]
    if let Err(error) = rustix::process::nice(19) {
        tracing::warn!(%error, "slow reads run at the usual priority");
    }
}

/// Tasks go to them by a channel, because actix would pass each message through one more thread. Those who send
/// bound the number that wait.
fn start_readers(name: &'static str, threads: usize, prepare: fn()) -> Sender<Task> {
    let (sender, tasks) = crossbeam_channel::unbounded();
    let readers = on_threads(name, threads, move || {
        prepare();
        Reader
    });
    (0..threads).for_each(|_| readers.do_send(Read(tasks.clone())));
    sender
}

fn start_writer(writer: Writer) -> Addr<Writer> {
    let writer = Mutex::new(Some(writer));
    on_threads("writer", 1, move || {
        writer.lock().ok().and_then(|mut it| it.take()).expect("the writer starts once")
    })
}

struct Serve;
struct Read(Receiver<Task>);

impl Message for Serve {
    type Result = Result<()>;
}

impl Message for Read {
    type Result = ();
}

impl Actor for Writer {
    type Context = SyncContext<Self>;
}

impl Handler<Serve> for Writer {
    type Result = Result<()>;

    fn handle(&mut self, _: Serve, _: &mut SyncContext<Self>) -> Result<()> {
        self.serve()
    }
}

struct Reader;

impl Actor for Reader {
    type Context = SyncContext<Self>;
}

impl Handler<Read> for Reader {
    type Result = ();

    fn handle(&mut self, Read(tasks): Read, _: &mut SyncContext<Self>) {
        tasks.into_iter().for_each(|task| task());
    }
}

/// Writes what the gates have noted. Looking a credential up needs no message: the directory is shared.
struct AuthActor(Arc<Service>);

impl Actor for AuthActor {
    type Context = Context<Self>;

    fn started(&mut self, context: &mut Context<Self>) {
        context.run_interval(TALLY_EVERY, |actor, context| {
            let service = actor.0.clone();
            context.wait(async move { service.write_tally().await }.into_actor(actor));
        });
    }
}

/// Drops the buckets of tokens that have gone quiet, and whatever else has lapsed in memory.
struct UpkeepActor(Arc<Service>);

impl Actor for UpkeepActor {
    type Context = Context<Self>;

    fn started(&mut self, context: &mut Context<Self>) {
        context.run_interval(SWEEP_EVERY, |actor, _| {
            actor.0.limiter.iter().for_each(|it| it.forget_full_buckets());
            let environment = actor.0.environment();
            environment.catalogue.upkeep(environment);
        });
    }
}

/// Releases memory once in each idle time. Otherwise a single import would leave the server large for good.
struct IdleActor {
    service: Arc<Service>,
    calls_seen: Option<u64>,
    has_released: bool,
}

impl Actor for IdleActor {
    type Context = Context<Self>;

    fn started(&mut self, context: &mut Context<Self>) {
        context.run_interval(QUIET, |actor, context| {
            let calls = actor.service.shared.metrics.calls.get();
            let is_idle = actor.calls_seen.replace(calls) == Some(calls);
            if !std::mem::replace(&mut actor.has_released, is_idle) && is_idle {
                let service = actor.service.clone();
                let release = async move {
                    if let Err(error) = service.release_memory().await {
                        tracing::warn!(%error, "memory was not released");
                    }
                };
                context.wait(release.into_actor(actor));
            }
        });
    }
}

/// One for each schedule, so that a slow feed delays no backup.
struct SchedulerActor {
    service: Arc<Service>,
    schedule: Schedule,
    scheduling: Arc<RwLock<()>>,
}

impl SchedulerActor {
    fn tick(&mut self, context: &mut Context<Self>) {
        let Ok(permit) = self.scheduling.clone().try_read_owned() else { return };
        let (service, schedule) = (self.service.clone(), self.schedule);
        let round = async move {
            let wait = scheduler::run_if_due(&service, schedule).await;
            drop(permit);
            wait
        };
        context.wait(round.into_actor(self).map(|wait, _, context| {
            context.run_later(wait, Self::tick);
        }));
    }
}

impl Actor for SchedulerActor {
    type Context = Context<Self>;

    fn started(&mut self, context: &mut Context<Self>) {
        self.tick(context);
    }
}
