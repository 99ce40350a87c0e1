//! Replays what a plan's changes reach, and no more.
//!
//! Each holding starts from its last known state before the earliest change, so an append reads nothing. A
//! conversion after that point may now carry another cost, so its destination is reached too, and so on.

use std::collections::{BTreeMap, HashMap, HashSet};

use changhe_catalogue::prelude::*;
use changhe_ledger::Place;
use changhe_ledger::replay::{self, Carried, Entry, Leg, Movement, Position, Refusal};

use super::facts::EntryKind;
use super::history::{self, State};
use super::plan::{Refused, Step};
use super::rows::{self, Stored};
use super::rules;
use crate::holdings;
use crate::holdings::rows::{Holdings, Valuation};
use crate::shared::Gap;

messages! {
    far_from_ratio(date: Date, stated: Figure, computed: Figure) =>
        "The split of {date} is set to result in {stated} units, but its ratio gives {computed}. Correct it if it is wrong.",
        "{date} 的拆分记录指定结果为 {stated} 份，而按比例应为 {computed} 份。如有误请更正该记录。";
}

/// One holding's replay.
pub(super) struct Track {
    pub holding_id: i64,
    pub state: State,
    opening_date: Option<Date>,
    /// Stored checkpoints from here on are out of date.
    rewound_to: Option<Place>,
    checkpoints: Vec<State>,
    /// False for a destination whose conversions turned out to carry what they did before.
    changed: bool,
}

#[derive(Default)]
pub(super) struct Replays {
    tracks: Vec<Track>,
    carried: Vec<(i64, Carried)>,
    /// By the id of a changed sale. `None` where its cost is unknown.
    pub realized: HashMap<i64, Option<Decimal>>,
    pub warnings: Vec<Gap>,
}

impl Replays {
    pub fn run(db: &Connection, holdings: &mut Holdings, steps: &[Step]) -> Result<Result<Self, Refused>> {
        let mut starts = earliest_changes(steps);
        let named: HashSet<_> = starts.keys().copied().collect();
        follow_conversions(db, holdings, &mut starts)?;

        let leaving: HashSet<_> = steps.iter().filter_map(|step| Some(step.old_entry()?.id)).collect();
        let (mut replays, mut legs) = (Self::default(), Vec::new());
        for (index, (&holding_id, &from)) in starts.iter().enumerate() {
            let holding = &holdings[holding_id];
            let rewound_to =
                (holding.valuation == Valuation::Units && from <= holding.state.last).then_some(from);
            let state = history::state_before(db, holding, rewound_to.unwrap_or(Place::END))?;
            if rewound_to.is_some() {
                let kept = history::entries(db, holding_id, state.last, Place::END)?.into_iter();
                legs.extend(
                    kept.filter(|it| !leaving.contains(&it.place.id()))
                        .map(|entry| Leg { holding: index, entry }),
                );
            }
            let (opening_date, changed) = (holding.opening_date, named.contains(&holding_id));
            replays.tracks.push(Track {
                holding_id,
                state,
                opening_date,
                rewound_to,
                checkpoints: Vec::new(),
                changed,
            });
        }
        for step in steps {
            legs.extend(step.new_entry().into_iter().flat_map(|entry| replays.legs_of(entry)));
        }
        Ok(replays
            .move_openings(steps, &legs)
            .and_then(|()| replays.fold(steps, &mut legs))
            .map(|()| replays))
    }

    /// The tracks are in order of id, and every changed holding has one.
    fn index_of(&self, holding_id: i64) -> usize {
        self.tracks.partition_point(|track| track.holding_id < holding_id)
    }

    fn legs_of(&self, entry @ Stored { facts, .. }: &Stored) -> impl Iterator<Item = Leg> + use<> {
        let arriving = facts.to_quantity.or(facts.figures.quantity);
        let arrival = arriving.map(|quantity| Movement::ConvertIn { quantity, carried: Carried::default() });
        let sides =
            [(facts.owner.holding_id(), facts.figures.movement(facts.kind)), (facts.to_holding_id, arrival)];
        let leg = |(holding_id, movement): (Option<i64>, Option<Movement>)| {
            Some(Leg {
                holding: self.index_of(holding_id?),
                entry: Entry { place: entry.place(), movement: movement? },
            })
        };
        sides.map(leg).into_iter().flatten()
    }

    /// An opening comes before everything else in its holding.
    fn move_openings(&mut self, steps: &[Step], legs: &[Leg]) -> Result<(), Refused> {
        let mut firsts = vec![None::<Place>; self.tracks.len()];
        for Leg { holding, entry } in
            legs.iter().filter(|leg| !matches!(leg.entry.movement, Movement::Opening { .. }))
        {
            firsts[*holding] = Some(firsts[*holding].map_or(entry.place, |first| first.min(entry.place)));
        }
        for (index, step) in
            steps.iter().enumerate().filter(|(_, step)| step.entry.facts.kind == EntryKind::Opening)
        {
            let (track, date) =
                (self.index_of(step.entry.facts.owner.id()), step.new_entry().map(|it| it.facts.date));
            self.tracks[track].opening_date = date;
            if let Some(first) = firsts[track].map(Place::date)
                && date.is_some_and(|opening| first <= opening)
            {
                return Err(Refused {
                    index,
                    stopped_at: None,
                    error: Error::field("date", rules::not_before_entries(first)),
                });
            }
        }
        Ok(())
    }

    fn fold(&mut self, steps: &[Step], legs: &mut [Leg]) -> Result<(), Refused> {
        let arrival = |leg: &Leg| {
            matches!(leg.entry.movement, Movement::ConvertIn { .. }).then_some((leg.entry.place, leg.entry))
        };
        let arrivals_before: HashMap<_, _> = legs.iter().filter_map(arrival).collect();
        let sales = steps.iter().filter(|step| step.entry.facts.kind == EntryKind::Sell);
        self.realized = sales.map(|step| (step.entry.id, Some(Decimal::ZERO))).collect();
        let mut positions: Vec<_> = self.tracks.iter().map(|track| track.state.position).collect();
        let replayed = replay::replay(&mut positions, legs, |Leg { holding, entry }, before, after| {
            let track = &mut self.tracks[*holding];
            track.state = track.state.after(entry, *after);
            if track.state.is_checkpoint() && track.rewound_to.is_none_or(|from| from <= entry.place) {
                track.checkpoints.push(track.state);
            }
            match entry.movement {
                Movement::ConvertOut { .. } => {
                    self.carried.push((entry.place.id(), Carried::between(before, after)))
                }
                Movement::ConvertIn { .. } => {
                    track.changed |= arrivals_before.get(&entry.place) != Some(entry)
                }
                Movement::Split { .. } if track.rewound_to.is_none_or(|from| from <= entry.place) => {
                    self.warnings.extend(split_warning(entry, before))
                }
                Movement::Sell { .. } => {
                    self.realized.entry(entry.place.id()).and_modify(|gain| {
                        *gain = after.if_known(after.realized_gain - before.realized_gain)
                    });
                }
                _ => {}
            }
        });
        replayed.map_err(|(track, refusal)| blame(steps, self.tracks[track].holding_id, refusal))
    }

    pub fn changed(&self) -> impl Iterator<Item = &Track> {
        self.tracks.iter().filter(|track| track.changed)
    }

    pub fn save(&self, tx: &Transaction) -> Result<()> {
        for &(id, carried) in &self.carried {
            rows::save_carried(tx.db, id, carried)?;
        }
        for Track { holding_id, state, opening_date, rewound_to, checkpoints, .. } in self.changed() {
            if let Some(from) = *rewound_to {
                history::drop_checkpoints(tx.db, *holding_id, from)?;
            }
            checkpoints
                .iter()
                .try_for_each(|checkpoint| history::add_checkpoint(tx.db, *holding_id, checkpoint))?;
            holdings::rows::save_state(tx, *holding_id, state, *opening_date)?;
        }
        Ok(())
    }
}

/// Notes a change at `place`, and says whether it is the holding's earliest so far.
fn reach(starts: &mut BTreeMap<i64, Place>, holding_id: i64, place: Place) -> bool {
    let start = starts.entry(holding_id).or_insert(Place::END);
    place < std::mem::replace(start, place.min(*start))
}

fn earliest_changes(steps: &[Step]) -> BTreeMap<i64, Place> {
    let mut starts = BTreeMap::new();
    for entry in steps.iter().flat_map(|step| step.old_entry().into_iter().chain(step.new_entry())) {
        let place = if entry.facts.kind == EntryKind::Opening { Place::START } else { entry.place() };
        for holding_id in entry.facts.holding_ids() {
            reach(&mut starts, holding_id, place);
        }
    }
    starts
}

fn follow_conversions(
    db: &Connection,
    holdings: &mut Holdings,
    starts: &mut BTreeMap<i64, Place>,
) -> Result<()> {
    let mut pending: Vec<_> = starts.keys().copied().collect();
    while let Some(source) = pending.pop() {
        if holdings.get(db, source)?.state.last < starts[&source] {
            continue;
        }
        let sql = "SELECT to_holding_id, min(place) FROM entries WHERE kind = 'convert' AND place >= ? AND +holding_id = ?
                   GROUP BY +to_holding_id";
        for (destination, place) in
            db.all(sql, (starts[&source].0, source), |row| Ok((row.get(0)?, row.get(1)?)))?
        {
            if reach(starts, destination, Place(place)) {
                pending.push(destination);
            }
        }
    }
    Ok(())
}

/// A stated result swallows whatever is later backdated before it, so a gap of more than a rounded unit is told.
fn split_warning(entry: &Entry, before: &Position) -> Option<Gap> {
    let Movement::Split { ratio, resulting } = entry.movement else { return None };
    let (stated, computed) = (resulting?, ratio.applied_to(before.quantity)?);
    let message = || far_from_ratio(entry.place.date(), Figure::exact(stated), Figure::exact(computed));
    ((stated - computed).abs() > Decimal::ONE).then(|| ("SPLIT_RESULT_DIFFERS", message()))
}

/// The change that failed; or, if it starved a stored entry, the last sale before that.
fn blame(steps: &[Step], holding_id: i64, refusal: Refusal) -> Refused {
    let suspects = steps.iter().map(|step| &step.entry).enumerate();
    let suspects = suspects
        .filter(|(_, it)| it.facts.holding_ids().any(|id| id == holding_id) && it.place() <= refusal.place);
    let likeliest = suspects
        .max_by_key(|(_, it)| (it.place() == refusal.place, it.facts.kind == EntryKind::Sell, it.place()));
    Refused {
        index: likeliest.map_or(0, |(index, _)| index),
        stopped_at: Some(refusal.place.id()),
        error: rules::refuse(holding_id, refusal),
    }
}
