//! Moments that no workload reaches by chance, set up by hand.

use std::cell::RefCell;
use std::thread;

use changhe_catalogue::{Error, Instant, Snapshot};
use rusqlite::Connection;
use serde_json::json;

use crate::rig::ADMIN_KEY;
use crate::site::Site;

#[test]
fn a_full_queue_refuses_writes_unread_and_answers_reads() {
    let mut site = Site::new();
    let account = |number| {
        json!({"name": format!("account {number}"), "type": "brokerage", "purpose": "investment", "record_mode": "holdings",
               "currency": "CNY", "request_id": format!("request-{number:04}")})
    };
    let mut queued: Vec<_> =
        (0..1024).map(|it| site.start(ADMIN_KEY, "create_account", &account(it))).collect();
    assert!(queued.iter_mut().all(|call| site.advance(call).is_none()));

    for arguments in [account(1024), json!("no object")] {
        let refusal = site.advance(&mut site.start(ADMIN_KEY, "create_account", &arguments)).unwrap();
        assert_eq!(refusal["error"]["code"], "RATE_LIMITED");
    }
    assert_eq!(site.peek("list_accounts", json!({}))["items"], json!([]));

    site.drain();
    assert!(queued.iter_mut().all(|call| site.advance(call).unwrap()["data"]["status"] == "saved"));
    assert_eq!(site.administer("create_account", account(1024))["replayed"], false);
}

#[test]
fn work_that_two_threads_share_is_taken_in_order_up_to_its_first_error() {
    let service = Site::new().service();
    let [db, twin] = [(); 2].map(|()| RefCell::new(Connection::open_in_memory().unwrap()));
    let instance = &changhe_store::instance::Instance {
        id: String::new(),
        generation: String::new(),
        maintenance: false,
        demo: false,
    };
    let (db, caller, environment) = (&*db.borrow(), &service.system(), service.environment());
    let own_thread = thread::current().id();
    let taken = |twin, failing| {
        let snapshot =
            Snapshot { db, twin, instance, caller, environment, now: Instant(environment.clock.now()) };
        let work = |_: &Snapshot, &item: &i32| match item == failing {
            true => Err(Error::storage("injected")),
            false => Ok(if thread::current().id() == own_thread { item } else { -item }),
        };
        let mut taken = Vec::new();
        let outcome = snapshot.work_through(&Vec::from_iter(1..=12), work, |_, result| taken.push(result));
        (outcome.is_ok(), taken)
    };

    assert_eq!(taken(None, 0), (true, Vec::from_iter(1..=12)));
    assert_eq!(taken(Some(&twin), 0), (true, vec![1, -2, 3, -4, 5, -6, 7, -8, 9, -10, 11, -12]));
    assert_eq!(taken(Some(&twin), 3), (false, vec![1, -2]));
    assert_eq!(taken(Some(&twin), 4), (false, vec![1, -2, 3]));
}
