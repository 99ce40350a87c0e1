//! A seeded simulation of many agents, with faults, against an independent model.
//!
//! The real service and database run on one thread, and the seed decides everything that happens, so a seed
//! reproduces a failure. `SIM_SEED` runs that seed alone; `SIM_SEEDS` and `SIM_STEPS` make the run longer.
#![allow(clippy::unwrap_used)]

mod coverage;
mod difference;
mod feed;
#[path = "../support/feeds/mod.rs"]
mod feeds;
mod grants;
#[allow(dead_code)]
#[path = "../support/json.rs"]
mod json;
mod model;
mod outbox;
mod outbox_model;
mod paging;
#[path = "../support/receiver.rs"]
mod receiver;
mod rig;
mod site;
mod staged;
mod subjects;
mod workbench;
mod workload;
mod world;

use std::collections::BTreeMap;

use self::world::World;

fn setting(name: &str) -> Option<u64> {
    std::env::var(name).ok().map(|text| text.parse().unwrap())
}

/// Prints the seed when a run fails.
struct Running(u64, u64);

impl Drop for Running {
    fn drop(&mut self) {
        if std::thread::panicking() {
            eprintln!(
                "To repeat this failure: SIM_SEED={} SIM_STEPS={} cargo test --test simulator",
                self.0, self.1
            );
        }
    }
}

fn simulate(seed: u64, steps: u64) -> Vec<String> {
    let _running = Running(seed, steps);
    let mut world = World::new(seed);
    (0..steps).for_each(|_| world.step());
    let (outbox, grants) = (outbox::simulate(seed, steps / 5), grants::simulate(seed, steps / 10));
    [world.finish(), outbox, grants, workbench::simulate(seed, steps / 5)].concat()
}

#[test]
fn the_service_agrees_with_the_model() {
    let steps = setting("SIM_STEPS").unwrap_or(3000);
    if let Some(seed) = setting("SIM_SEED") {
        assert!(!simulate(seed, steps).is_empty());
        return;
    }
    let mut seen = BTreeMap::<String, u64>::new();
    let seeds = 1..=setting("SIM_SEEDS").unwrap_or(8);
    let threads = std::thread::available_parallelism().unwrap().get();
    for seeds in seeds.collect::<Vec<_>>().chunks(threads) {
        let runs: Vec<_> =
            seeds.iter().map(|&seed| std::thread::spawn(move || simulate(seed, steps))).collect();
        for event in runs.into_iter().flat_map(|run| run.join().unwrap()) {
            *seen.entry(event).or_default() += 1;
        }
    }
    println!("{seen:#?}\n{:?} calls", rig::CALLS);

    let missing: Vec<_> = coverage::wanted().filter(|case| !seen.contains_key(case)).collect();
    assert!(missing.is_empty(), "the workload never produced {missing:?}");
}

#[test]
fn a_seed_gives_the_same_history_every_time() {
    let history = simulate(1255, 600);
    assert_eq!(history, simulate(1255, 600));
    assert_ne!(history, simulate(1256, 600));
}
