//! Every change to a history is planned here, and then applied. A preview is the plan alone, so it cannot
//! disagree with the write.

use changhe_catalogue::prelude::*;
use changhe_ledger::Place;
use changhe_ledger::replay::Position;

use super::facts::{EntryKind, Facts, Owner};
use super::replays::Replays;
use super::rows::{self, Stored};
use super::rules;
use super::versions::{self, Fate};
use crate::activity::{Author, Deed};
use crate::holdings::rows::Holdings;
use crate::shared::Gap;
use crate::{accounts, holdings, plans};

pub enum Change {
    Add(Facts),
    Correct(Box<Stored>, Facts),
    Delete(Stored),
    /// Like a deletion, but it keeps no version to bring back.
    Erase(Stored),
    Reinstate(Stored),
}

/// One change, as the entry that leaves the book and the one that enters it.
pub(super) struct Step {
    act: Act,
    /// After a deletion, the entry as it was.
    pub entry: Stored,
}

enum Act {
    Enter,
    Replace(Box<Stored>),
    Delete,
    Erase,
}

impl Step {
    pub fn old_entry(&self) -> Option<&Stored> {
        match &self.act {
            Act::Enter => None,
            Act::Replace(old) => Some(old),
            Act::Delete | Act::Erase => Some(&self.entry),
        }
    }

    pub fn new_entry(&self) -> Option<&Stored> {
        matches!(self.act, Act::Enter | Act::Replace(_)).then_some(&self.entry)
    }

    fn apply(&mut self, tx: &Transaction) -> Result<()> {
        let Self { act, entry } = self;
        match act {
            Act::Enter if entry.created_in.is_some() => versions::note_reinstated(tx.db, entry.id)?,
            Act::Enter => entry.created_in = Some(tx.write_id),
            Act::Replace(old) => {
                if (old.facts.owner, old.facts.kind) != (entry.facts.owner, entry.facts.kind) {
                    plans::periods::release(tx.db, entry.id)?;
                }
                versions::retire(tx, old.id, Fate::Corrected)?;
            }
            Act::Delete => return versions::retire(tx, entry.id, Fate::Deleted),
            Act::Erase => return rows::delete(tx.db, entry.id),
        }
        rows::insert(tx, entry)
    }
}

/// A refusal, and the change that is to blame for it.
pub struct Refused {
    pub index: usize,
    /// The entry at which a replay stopped.
    pub stopped_at: Option<i64>,
    pub error: Error,
}

impl Refused {
    pub fn in_list(self, list: &str) -> Error {
        self.error.in_row(list, self.index)
    }
}

pub struct Plan {
    /// As they were before it.
    pub holdings: Holdings,
    steps: Vec<Step>,
    replays: Replays,
    saved_in: Option<i64>,
}

impl Plan {
    /// `holdings` are those that the caller has read already.
    pub fn one(snapshot: &Snapshot, holdings: Holdings, change: Change) -> Result<Self> {
        Self::many(snapshot, holdings, vec![change])?.map_err(|refused| refused.error)
    }

    /// However many the changes, each holding that they reach is replayed once.
    pub fn many(
        snapshot: &Snapshot,
        mut holdings: Holdings,
        changes: impl IntoIterator<Item = Change>,
    ) -> Result<Result<Self, Refused>> {
        let changes = changes.into_iter();
        let db = snapshot.db;
        let mut next_id = rows::next_id(db)?;
        let most = changes.size_hint().1.unwrap_or_default();
        if next_id > Place::MAX_ID - most as i64 {
            return Err(Error::internal("the entries' ids have run out"));
        }
        let mut steps = Vec::with_capacity(most);
        for (index, change) in changes.enumerate() {
            let step = match change {
                Change::Add(facts) => {
                    let entry = Stored {
                        id: next_id,
                        facts,
                        created_in: None,
                        author: Author::of(snapshot),
                        corrected: false,
                    };
                    next_id += 1;
                    Step { act: Act::Enter, entry }
                }
                Change::Correct(old, facts) => {
                    let entry = Stored { facts, corrected: true, ..(*old).clone() };
                    Step { act: Act::Replace(old), entry }
                }
                Change::Delete(entry) => Step { act: Act::Delete, entry },
                Change::Erase(entry) => Step { act: Act::Erase, entry },
                Change::Reinstate(entry) => {
                    Step { act: Act::Enter, entry: Stored { corrected: true, ..entry } }
                }
            };
            match admit(db, &mut holdings, &step) {
                Err(error) if error.is_refusal() => {
                    return Ok(Err(Refused { index, stopped_at: None, error }));
                }
                admitted => admitted?,
            }
            steps.push(step);
        }
        let replays = Replays::run(db, &mut holdings, &steps)?;
        Ok(replays.map(|replays| Self { holdings, steps, replays, saved_in: None }))
    }

    pub fn apply(&mut self, tx: &Transaction) -> Result<()> {
        self.apply_counting(tx, |_| {})
    }

    /// `reached` is told how many changes are done.
    pub fn apply_counting(&mut self, tx: &Transaction, reached: impl Fn(usize)) -> Result<()> {
        for (done, step) in self.steps.iter_mut().enumerate() {
            reached(done);
            step.apply(tx)?;
        }
        self.saved_in = Some(tx.write_id);
        self.replays.save(tx)
    }

    /// Applies a plan of one change, and logs it as the write's activity.
    pub fn save(mut self, tx: &mut Transaction) -> Result<Self> {
        self.apply(tx)?;
        self.deed(tx.db)?.log(tx)?;
        let owner = self.entry().facts.owner.holding_id();
        for track in self.replays.changed().filter(|track| Some(track.holding_id) != owner) {
            tx.touch(holdings::rows::RECORD.name, track.holding_id);
        }
        Ok(self)
    }

    /// Describes the first change.
    pub fn deed(&self, db: &Connection) -> Result<Deed> {
        let entry @ Stored { facts, .. } = self.entry();
        let deed = Deed {
            kind: Some(facts.kind.as_str()),
            date: Some(facts.date),
            quantity: facts.figures.quantity,
            ..Deed::new(entry.record_type(), entry.id).of_money(facts.figures.amount, facts.currency)
        };
        Ok(match facts.owner {
            Owner::Holding(id) => deed.in_holding(&self.holdings[id]),
            Owner::Account(id) => deed.in_account(&accounts::rows::find(db, id)?),
        })
    }

    /// The entry of the first change. There is always one.
    pub fn entry(&self) -> &Stored {
        &self.steps[0].entry
    }

    pub fn entries(&self) -> impl Iterator<Item = &Stored> {
        self.steps.iter().map(|step| &step.entry)
    }

    /// What an entry realises where it falls in the history.
    pub fn realized(&self, entry: &Stored) -> Option<Figure> {
        let gain = self.replays.realized.get(&entry.id).copied().unwrap_or(Some(Decimal::ZERO));
        gain.map(|gain| Figure::money(gain, entry.facts.currency))
    }

    pub fn warnings(&self) -> impl Iterator<Item = Gap> {
        self.replays.warnings.iter().cloned()
    }

    /// What each holding that it changes comes to.
    pub fn positions(&self) -> impl Iterator<Item = (i64, Position)> {
        self.replays.changed().map(|track| (track.holding_id, track.state.position))
    }

    /// Every unit holding whose state the plan changes.
    pub fn effects(&self) -> impl Iterator<Item = HoldingEffect> {
        self.replays.changed().filter(|track| self.holdings[track.holding_id].instrument.is_some()).map(
            |track| {
                let holding = &self.holdings[track.holding_id];
                let show = |position: &Position| Standing {
                    quantity: Figure::exact(position.quantity),
                    cost: position.if_known(Figure::money(position.cost, holding.currency)),
                    unit_cost: position.unit_cost().map(Figure::scaled),
                };
                HoldingEffect {
                    holding_id: holding.id,
                    before: show(&holding.state.position),
                    after: show(&track.state.position),
                    state_version: self.saved_in.unwrap_or(holding.state_version),
                }
            },
        )
    }

    /// `None` unless the first change is to a unit holding.
    pub fn effect(&self) -> Option<Effect> {
        let owner = self.entry().facts.owner.holding_id()?;
        let mut also_changed: Vec<_> = self.effects().collect();
        let own = also_changed.extract_if(.., |effect| effect.holding_id == owner).next()?;
        Some(Effect { before: own.before, after: own.after, state_version: own.state_version, also_changed })
    }
}

fn admit(db: &Connection, holdings: &mut Holdings, step: &Step) -> Result<()> {
    if let Some(old) = step.old_entry() {
        rules::ensure_active(db, holdings, &old.facts)?;
    }
    let Some(Stored { id, facts, .. }) = step.new_entry() else { return Ok(()) };
    let is_new = step.old_entry().is_none_or(|old| !old.facts.holding_ids().eq(facts.holding_ids()));
    rules::admit(db, holdings, *id, facts, is_new && facts.kind != EntryKind::Opening)
}

#[derive(Serialize, JsonSchema)]
pub struct Effect {
    /// The holding as it is now, without this write.
    before: Standing,
    /// The holding as it is now, with this write.
    after: Standing,
    state_version: i64,
    /// Other holdings that it reaches: through a conversion, or as the one that a correction takes a trade from.
    also_changed: Vec<HoldingEffect>,
}

#[derive(Serialize, JsonSchema)]
pub struct HoldingEffect {
    pub holding_id: i64,
    before: Standing,
    after: Standing,
    state_version: i64,
}

#[derive(Serialize, JsonSchema)]
struct Standing {
    quantity: Figure,
    /// Null while an opening lacks its cost.
    cost: Option<Figure>,
    /// Null at zero quantity.
    unit_cost: Option<Figure>,
}
