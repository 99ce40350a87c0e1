//! The writer's mailbox. That of an actix sync actor is unbounded, cannot be looked into, and is fed through
//! another thread, so the writer has one of its own.

use changhe_catalogue::{Error, Result, Turn};
use rusqlite::Connection;
use tokio::sync::mpsc::error::TrySendError;
use tokio::sync::{mpsc, oneshot};

use super::Command;
use crate::rate_limit;
use crate::service::Answer;

const CAPACITY: usize = 1024;

/// `None` closes the queue.
type Orders = mpsc::Receiver<Option<Order>>;
type Chore = Box<dyn FnOnce(&Connection) -> Result<()> + Send>;

pub(crate) enum Work {
    Command(Box<Command>),
    /// The service's own bookkeeping, which has no caller and no audit row.
    Chore(Chore),
}

pub(super) struct Order {
    pub work: Work,
    pub turn: Turn,
    pub reply: oneshot::Sender<Result<Answer>>,
}

pub(crate) struct Queue {
    orders: mpsc::Sender<Option<Order>>,
}

pub(super) struct Inbox {
    orders: Orders,
    /// Taken from the queue, but due a batch of its own.
    held: Option<Order>,
}

pub(super) fn channel() -> (Queue, Inbox) {
    let (sender, receiver) = mpsc::channel(CAPACITY);
    (Queue { orders: sender }, Inbox { orders: receiver, held: None })
}

impl Queue {
    /// Returns once the work is committed. Once queued it runs, whether or not the caller still waits.
    pub async fn submit(&self, turn: Turn, work: Work) -> Result<Answer> {
        let (reply, answer) = oneshot::channel();
        self.orders.try_send(Some(Order { work, turn, reply })).map_err(|error| match error {
            TrySendError::Full(_) => rate_limit::queue_full(),
            TrySendError::Closed(_) => Error::internal("the writer has stopped"),
        })?;
        answer.await.map_err(Error::internal)?
    }

    /// Has the writer refuse further orders, finish the queued ones, and stop.
    pub async fn close(&self) {
        self.orders.send(None).await.ok();
    }

    pub fn is_full(&self) -> bool {
        self.orders.capacity() == 0
    }

    pub fn depth(&self) -> usize {
        CAPACITY - self.orders.capacity()
    }
}

impl Inbox {
    pub fn next(&mut self) -> Option<Order> {
        self.receive(|orders| orders.try_recv().ok())
    }

    fn receive(&mut self, mut from: impl FnMut(&mut Orders) -> Option<Option<Order>>) -> Option<Order> {
        while self.held.is_none() {
            self.held = from(&mut self.orders)?;
            if self.held.is_none() {
                self.orders.close();
            }
        }
        self.held.take()
    }

    pub fn len(&self) -> usize {
        self.orders.len()
    }

    pub fn next_shared(&mut self) -> Option<Order> {
        self.held = self.next();
        self.held.take_if(|order| order.turn == Turn::Shared)
    }

    /// Sleeps until there is an order. False once no more can come.
    pub fn wait(&mut self) -> bool {
        self.held = self.receive(Orders::blocking_recv);
        self.held.is_some()
    }
}
