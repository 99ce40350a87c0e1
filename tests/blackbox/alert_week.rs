//! A week of prices against a loopback feed and webhook, with a restart in it, gives exactly the expected alerts.

use changhe_ledger::calendar::is_known_closed;
use changhe_ledger::instrument::Venue;
use changhe_market::Exchange;
use jiff::{Timestamp, ToSpan};

use crate::harness::*;

/// A US stock, since no fixed holiday there is longer than a day. So the last four of these days are fresh at any
/// time, even if the market closes once more during the test, and the first raises nothing.
fn last_five_trading_days() -> Vec<String> {
    let days = Exchange::UnitedStates.last_settled(Timestamp::now()).series(-1.day());
    let open = days.filter(|&day| !is_known_closed(Venue::UnitedStates, day));
    let mut days: Vec<_> = open.take(5).map(|day| day.to_string()).collect();
    days.reverse();
    days
}

#[test]
fn a_week_with_downtime_gives_each_crossing_once_and_in_order() {
    let (feeds, receiver, days) = (Feeds::start(), Receiver::start(), last_five_trading_days());
    let close = |day: usize, price: &str| drop(feeds.instrument("US:ACME").closes(&[(&days[day], price)]));
    feeds.instrument("OTHER:SPX").weekday_closes(&days[0], &days[4], "4000");
    close(0, "105");
    let mut home = Household::with_feeds(&feeds, "tencent");
    home.add_webhook(&receiver, "/week", "todos=false");
    home.ask("create_company name=Acme symbol=US:ACME");
    for plan in
        ["buy target_price=100", "sell target_price=110", "buy target_price=90", "sell target_price=120"]
    {
        home.ask(&format!("create_price_plan company_id=1 direction={plan}"));
    }
    let sent = || table(&receiver.bodies("/week"), "data.alert.date data.alert.plan_id data.alert.price");
    let expected =
        [(1, "1 100"), (2, "2 112"), (3, "1 89"), (3, "3 89")].map(|(day, it)| format!("{} {it}", days[day]));
    home.refresh();
    assert!(home.list("list_alerts", "id").is_empty());

    // The target is touched exactly, and a second refresh has nothing to add.
    close(1, "100");
    home.refresh();
    home.refresh();
    home.drained(1);
    assert_eq!(sent(), expected[..1]);

    // Two days pass while the server is down. The first reaches the plan to sell, and arms the plan to buy again.
    home.restart(|| {
        close(2, "112");
        close(3, "89");
    });
    home.refresh();
    home.drained(1);

    // The price stays below both targets, which is no news, before a restart or after it.
    close(4, "88");
    home.refresh();
    home.restart(|| {});
    home.refresh();
    assert_shows(&home.drained(1), "state=working last_error=null dropped_count=0");
    home.expect("get_company company_id=1", "company.price.value=88");

    let mut raised = home.list("list_alerts", "date plan_id price");
    raised.reverse();
    assert_eq!(sent(), raised);
    raised.sort();
    assert_eq!(raised, expected);
}

#[test]
fn days_that_arrive_after_the_latest_quote_are_still_seen_in_order() {
    let (feeds, days) = (Feeds::start(), last_five_trading_days());
    feeds.instrument("OTHER:SPX").weekday_closes(&days[0], &days[4], "4000");
    feeds.instrument("US:ACME").closes(&[(&days[1], "105")]);
    let home = Household::with_feeds(&feeds, "tencent");
    home.ask("create_company name=Acme symbol=US:ACME");
    home.ask("create_price_plan company_id=1 direction=buy target_price=100");
    home.refresh();

    feeds.instrument("US:ACME").closes(&[(&days[2], "99"), (&days[3], "104"), (&days[4], "98")]);
    feeds.fail_path("tencent", "kline", Fault::ErrorIn200);
    home.refresh();
    home.expect("get_company company_id=1", "company.price.value=98");
    feeds.recover("tencent");
    home.refresh();
    assert_eq!(home.list("list_alerts", "price"), ["98", "99"]);
}

/// A plan to buy at 100, whose latest price has come without the days before it.
fn waiting_for_history(feeds: &Feeds) -> Household {
    let days = last_five_trading_days();
    feeds.instrument("OTHER:SPX").weekday_closes(&days[0], &days[4], "4000");
    feeds.instrument("US:ACME").closes(&[(&days[1], "105")]);
    let home = Household::with_feeds(feeds, "tencent frankfurter");
    home.ask("create_company name=Acme symbol=US:ACME");
    home.ask("create_price_plan company_id=1 direction=buy target_price=100");
    home.refresh();
    feeds.instrument("US:ACME").closes(&[(&days[4], "101")]);
    feeds.fail_path("tencent", "kline", Fault::ErrorIn200);
    home.refresh();
    home.price("US:ACME", &format!("{} 98", days[4]));
    assert!(home.list("list_alerts", "price").is_empty());
    home
}

#[test]
fn a_plan_waits_for_no_history_that_nobody_has_asked_for_in_hours() {
    let feeds = Feeds::start();
    let mut home = waiting_for_history(&feeds);
    let file = home.server.data().join("changhe.db");
    // With the feeds on, a refresh could try again first. `set_feeds` would end the wait by itself.
    let hours_pass =
        "UPDATE fetches SET checked_at = strftime('%FT%TZ', checked_at, '-3 hours'); DELETE FROM feeds";
    home.restart(|| rusqlite::Connection::open(file).unwrap().execute_batch(hours_pass).unwrap());
    home.price("US:ACME", &format!("{} 97", last_five_trading_days()[4]));
    assert_eq!(home.list("list_alerts", "price"), ["97"]);
}

#[test]
fn a_plan_stops_waiting_for_history_when_the_feed_is_switched_off() {
    for left_on in ["", "frankfurter"] {
        let feeds = Feeds::start();
        let home = waiting_for_history(&feeds);
        home.set_feeds(left_on);
        assert_eq!(home.list("list_alerts", "price"), ["98"]);
    }
}

#[test]
fn a_feed_without_history_still_raises_alerts() {
    let (feeds, days) = (Feeds::start(), last_five_trading_days());
    feeds.instrument("US:ACME").closes(&[(&days[1], "105")]);
    let home = Household::with_feeds(&feeds, "sina");
    home.ask("create_company name=Acme symbol=US:ACME");
    home.ask("create_price_plan company_id=1 direction=buy target_price=100");
    home.refresh();
    feeds.instrument("US:ACME").closes(&[(&days[4], "98")]);
    assert!(home.refresh().to_string().contains("HISTORY_FEED_OFF"));
    assert_eq!(home.list("list_alerts", "price"), ["98"]);
}
