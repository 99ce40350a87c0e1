//! The way of a call: credential, rate, scope, maintenance, input, and then a reader, the writer or a job.

use std::future::ready;
use std::sync::Arc;

use changhe_catalogue::input::{self, RequestId};
use changhe_catalogue::{
    Access, Caller, Code, Credential, CredentialKind, Decoded, Digest, Entry, Environment, Error, Instant,
    Kind, Language, Operation, QueryFn, RegisteredTool, Result, Turn, digest, envelope, messages,
};
use changhe_store::instance::Instance;
use changhe_store::{WriteAheadLog, audit};
use rusqlite::Connection;
use tokio::sync::Semaphore;

use crate::auth::{self, Auth, Directory};
use crate::events::Events;
use crate::gate_watch::Watchers;
use crate::jobs::JobHost;
use crate::metrics::Metrics;
use crate::rate_limit::{Limiter, Purpose, queue_full};
use crate::readers::Readers;
use crate::tally::Tally;
use crate::throttle::Throttle;
use crate::writer::{Attempt, Command, Queue, Work};
use crate::{Callee, Executor, Lane, Writer, dynamic, jobs};

messages! {
    no_such_operation() =>
        "There is no such operation. get_capabilities lists those that you may call.",
        "没有这个操作。可通过 get_capabilities 查看可用操作。";
}

/// An operation's output as JSON, and the instance as the operation saw it.
pub(crate) struct Answer {
    pub data: String,
    pub instance: Arc<Instance>,
}

/// What the writer shares with the gates.
pub(crate) struct Shared {
    pub environment: Arc<Environment>,
    pub auth: Auth,
    pub tally: Tally,
    pub metrics: Metrics,
    pub events: Events,
    pub watchers: Watchers,
}

impl Shared {
    pub fn now(&self) -> Instant {
        Instant(self.environment.clock.now())
    }

    /// Counts a refusal at the gates.
    pub fn turn_away(&self, caller: &Caller, operation: &Operation, refusal: Error) -> Error {
        self.tally.refused(
            Some(&caller.credential),
            caller.entry,
            Some(operation.name),
            refusal.code(),
            self.now(),
        );
        refusal
    }
}

pub struct Service {
    pub(crate) shared: Arc<Shared>,
    pub(crate) executor: Box<dyn Executor>,
    pub(crate) limiter: Option<Limiter>,
    pub(crate) job_places: Arc<Semaphore>,
    pub(crate) throttle: Throttle,
    readers: Readers,
    pub(crate) queue: Queue,
}

impl Service {
    /// No write is answered until the caller runs the writer.
    pub fn new(
        environment: Environment,
        db: Connection,
        admin_key: Digest,
        executor: Box<dyn Executor>,
    ) -> Result<(Arc<Self>, Writer)> {
        let environment = Arc::new(environment);
        let auth = Auth::new(admin_key, Directory::load(&db, environment.catalogue)?);
        dynamic::publish(&db, &environment);
        let readers = Readers::open(environment.clone())?;
        let limiter = environment.settings.rate_limit.map(Limiter::new);
        let shared = Arc::new(Shared {
            environment,
            auth,
            tally: Tally::default(),
            metrics: Metrics::new(),
            events: Events::new(),
            watchers: Watchers::new(),
        });
        let (writer, queue) = Writer::new(db, shared.clone());
        let job_places = Arc::new(Semaphore::new(jobs::MAX_JOBS as usize));
        Ok((
            Arc::new(Self {
                shared,
                executor,
                limiter,
                job_places,
                throttle: Throttle::new(),
                readers,
                queue,
            }),
            writer,
        ))
    }

    pub fn environment(&self) -> &Environment {
        &self.shared.environment
    }

    /// Names the origin that links begin with. It is known only once the listener has its port.
    pub fn set_public_url(&self, url: String) {
        self.environment().public_url.get_or_init(|| url);
    }

    pub fn instance_id(&self) -> String {
        self.shared.auth.instance().id.clone()
    }

    /// Wraps `data`, which is JSON already, for a route that answers without an operation.
    pub fn envelope(&self, data: &str) -> Result<String> {
        envelope::success(data, &self.shared.auth.instance(), self.shared.now())
    }

    /// The credential with this secret, if it may come this way.
    pub(crate) fn find(&self, secret: Option<&str>, entry: Entry) -> Option<Arc<Credential>> {
        self.shared.auth.find(&digest(secret?)).filter(|credential| match credential.kind {
            CredentialKind::Web => entry == Entry::Web,
            CredentialKind::Token => entry != Entry::Web,
            // Its audience is the MCP endpoint.
            CredentialKind::OAuth => entry == Entry::Mcp,
            // The admin key is for the operator's own commands, never for an agent's context.
            CredentialKind::AdminKey => !matches!(entry, Entry::Web | Entry::Mcp),
        })
    }

    pub fn authenticate(&self, secret: Option<&str>, entry: Entry, language: Language) -> Result<Caller> {
        let Shared { environment, tally, metrics, .. } = &*self.shared;
        let now = self.shared.now();
        let found = self.find(secret, entry);
        let credential = auth::valid(found.clone(), entry, environment).inspect_err(|refusal| {
            tally.refused(found.as_deref(), entry, None, refusal.code(), now);
            metrics.refused(refusal.code());
        })?;
        if let Some(token_id) = credential.token_id {
            tally.used(token_id, now);
        }
        Ok(Caller { credential, entry, language })
    }

    /// The server itself, with the administrator's rights.
    pub fn system(&self) -> Caller {
        Caller {
            credential: self.shared.auth.admin_key.clone(),
            entry: Entry::System,
            language: Language::English,
        }
    }

    pub fn operation(&self, name: &str) -> Result<&'static Operation> {
        self.environment().catalogue.find(name).ok_or_else(|| Error::new(Code::NotFound, no_such_operation()))
    }

    /// An operation or a dynamic tool.
    pub fn callee(&self, name: &str) -> Result<Callee> {
        self.operation(name).map(|operation| Callee { operation, tool: None }).or_else(|unknown| {
            let tool = self.environment().dynamic_tools.find(name).ok_or(unknown)?;
            Ok(Callee { operation: tool.operation, tool: Some(tool) })
        })
    }

    /// Returns the envelope of a success. `body` is awaited only once the gates have let the call through.
    pub async fn call<B: AsRef<[u8]>>(
        self: &Arc<Self>,
        caller: &Caller,
        callee: Callee,
        body: impl Future<Output = Result<B>>,
    ) -> Result<String> {
        let (operation, tool) = (callee.operation, callee.tool.as_deref());
        let started = std::time::Instant::now();
        let mut request_id = None;
        let result = async {
            self.admit_as(caller, operation, tool)?;
            let answer = match self.decode(&callee, body.await, &mut request_id) {
                Ok(decoded) => {
                    let answer = self.dispatch(caller.clone(), operation, decoded).await;
                    answer.map_err(|error| callee.in_own_terms(error))?
                }
                Err(refusal) if operation.read_only => return Err(refusal),
                Err(refusal) => {
                    self.audit(caller, operation, request_id.clone(), refusal.code().as_str()).await;
                    return Err(refusal);
                }
            };
            envelope::success(&answer.data, &answer.instance, self.shared.now())
        }
        .await;

        let failure = result.as_ref().err();
        self.shared.metrics.calls.inc();
        failure.inspect(|error| self.shared.metrics.refused(error.code()));
        tracing::info!(
            operation = %operation.name,
            tool = tool.map(|tool| tracing::field::display(&tool.name)),
            user_id = caller.credential.user_id,
            token_id = caller.credential.token_id,
            entry = %caller.entry,
            request_id = request_id.as_ref().map(|id| tracing::field::display(id.as_str())),
            outcome = %failure.map_or("ok", |error| error.code().as_str()),
            error_id = failure.and_then(|error| error.details().get("error_id")?.as_str()),
            micros = started.elapsed().as_micros() as u64,
        );
        result
    }

    /// For callers inside the process.
    pub async fn call_named(self: &Arc<Self>, caller: &Caller, name: &str, body: &str) -> Result<String> {
        self.call(caller, self.callee(name)?, ready(Ok(body))).await
    }

    pub(crate) fn admit(&self, caller: &Caller, operation: &Operation) -> Result<()> {
        self.admit_as(caller, operation, None)
    }

    fn admit_as(&self, caller: &Caller, operation: &Operation, tool: Option<&RegisteredTool>) -> Result<()> {
        self.within_rate(caller, operation.access)
            .and_then(|()| tool.map_or(Ok(()), |tool| tool.permit(&caller.credential)))
            .and_then(|()| self.shared.auth.permit(&caller.credential, operation))
            .map_err(|refusal| self.shared.turn_away(caller, operation, refusal))
            .and_then(|()| self.has_room_for(operation))
    }

    /// Spares an overloaded server the decoding of a write that the queue would refuse.
    fn has_room_for(&self, operation: &Operation) -> Result<()> {
        if operation.kind == Kind::Command && self.queue.is_full() { Err(queue_full()) } else { Ok(()) }
    }

    pub(crate) fn within_rate(&self, caller: &Caller, access: Access) -> Result<()> {
        let purpose = match (caller.entry, access) {
            (Entry::Cli, Access::AnyCredential) => Purpose::CliGreeting,
            (Entry::Web, _) => Purpose::Web,
            _ => Purpose::Work,
        };
        self.limiter.as_ref().map_or(Ok(()), |limiter| limiter.check(&caller.credential, purpose))
    }

    /// Finds the request id even in input that it refuses, for the log and the audit row.
    fn decode(
        &self,
        Callee { operation, tool }: &Callee,
        body: Result<impl AsRef<[u8]>>,
        request_id: &mut Option<RequestId>,
    ) -> Result<Decoded> {
        let body = body?;
        if body.as_ref().len() > operation.body_limit {
            return Err(Error::too_large(operation.body_limit));
        }
        let arguments = input::parse_object(body.as_ref())?;
        *request_id = arguments.get("request_id").and_then(|id| id.as_str()?.parse().ok());
        let today = self.environment().today();
        match tool {
            Some(tool) => tool.decode(arguments, today),
            None => operation.decode(&arguments, today),
        }
    }

    pub(crate) async fn dispatch(
        self: &Arc<Self>,
        caller: Caller,
        operation: &'static Operation,
        decoded: Decoded,
    ) -> Result<Answer> {
        use changhe_catalogue::Work::{Command as Write, Job, Prepared, Query};
        match decoded.work {
            Query(query) => {
                if operation.shows_gate_notes {
                    self.write_tally().await;
                }
                self.read(caller, operation.slow, query).await
            }
            Write(run) => {
                let command = Command { caller, operation, request: decoded.request, run };
                self.write(Turn::Shared, Work::Command(Box::new(command))).await
            }
            Prepared(prepare) => {
                let job = JobHost::new(self, caller.clone(), operation, Lane::Blocking).job();
                // A refusal goes to the writer too, since a stored receipt comes before it.
                let run = job.read(prepare).await.unwrap_or_else(|refusal| Box::new(|_| Err(refusal)));
                let command = Command { caller, operation, request: decoded.request, run };
                self.write(Turn::Alone, Work::Command(Box::new(command))).await
            }
            Job(job) => {
                let data = jobs::run(self, caller, operation, job).await?;
                Ok(Answer { data, instance: self.shared.auth.instance() })
            }
        }
    }

    pub(crate) async fn read(&self, caller: Caller, slow: bool, query: QueryFn) -> Result<Answer> {
        self.readers.query(&*self.executor, slow, caller, query).await
    }

    pub(crate) async fn write(&self, turn: Turn, work: Work) -> Result<Answer> {
        self.queue.submit(turn, work).await
    }

    pub(crate) async fn chore(
        &self,
        chore: impl FnOnce(&Connection) -> Result<()> + Send + 'static,
    ) -> Result<()> {
        self.write(Turn::Shared, Work::Chore(Box::new(chore))).await.map(drop)
    }

    /// Logs an outcome that no command logged. The caller gets that outcome even if this row cannot be written.
    pub(crate) async fn audit(
        &self,
        caller: &Caller,
        operation: &'static Operation,
        request_id: Option<RequestId>,
        outcome: &'static str,
    ) {
        let (caller, at) = (caller.clone(), self.shared.now());
        let logged = self.chore(move |db| {
            let request_id = request_id.as_ref().map(RequestId::as_str);
            let user_id = caller.credential.user_id;
            Attempt { caller: &caller, user_id, operation, request_id, at }.log(
                db,
                audit::next_id(db)?,
                outcome,
                &[],
            )
        });
        if let Err(error) = logged.await {
            tracing::warn!(%error, operation = operation.name, outcome, "an audit row was not written");
        }
    }

    /// Writes what the gates have noted since the last time.
    pub(crate) async fn write_tally(&self) {
        let Some(notes) = self.shared.tally.take().map(Arc::new) else { return };
        let (to_write, credentials) = (notes.clone(), self.environment().catalogue.credentials);
        if self.chore(move |db| to_write.write(db, credentials)).await.is_err() {
            self.shared.tally.put_back(&notes);
        }
    }

    /// Gives back the pages that SQLite and the allocator have kept from earlier work.
    pub(crate) async fn release_memory(&self) -> Result<()> {
        self.readers.release_memory()?;
        self.chore(|db| {
            changhe_store::release_memory(db)?;
            // Each thread has pages that only it can give back.
            mimalloc::collect(true);
            Ok(())
        })
        .await?;
        mimalloc::collect(true);
        Ok(())
    }

    /// In the OpenMetrics text format.
    pub fn metrics(&self) -> Result<String> {
        let metrics = &self.shared.metrics;
        metrics.queue_depth.set(self.queue.depth() as i64);
        metrics.wal_bytes.set(WriteAheadLog::of(&self.environment().settings.folder).bytes() as i64);
        metrics.render()
    }
}
