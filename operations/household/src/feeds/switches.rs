//! Which providers may be contacted, and how each has fared.

use changhe_catalogue::Area;
use changhe_catalogue::prelude::*;
use changhe_market::{Market, Provider};

use super::reasons::Reason;

choice! {
    pub enum Feed {
        Tencent = "tencent",
        Sina = "sina",
        Eastmoney = "eastmoney",
        Yahoo = "yahoo",
        Frankfurter = "frankfurter",
        Binance = "binance",
        Polymarket = "polymarket",
    }
}

impl From<Provider> for Feed {
    fn from(provider: Provider) -> Self {
        Self::ALL[provider as usize]
    }
}

input! {
    pub struct SetFeeds {
        /// Every provider that is to be on. The others go off.
        enabled: Vec<Feed>,
    }
}

#[derive(Serialize, JsonSchema)]
pub struct Switched {
    enabled: Vec<Feed>,
    /// What this reveals, and to whom.
    warnings: Vec<Notice>,
}

messages! {
    reveals(names: &str) =>
        "This reveals to {names} which symbols the household holds, watches and searches for, roughly since when, and \
         this server's address. Quantities and amounts are never sent. Most feeds are unofficial, and may change or refuse.",
        "{names} 将得知家庭持有、关注和搜索的代码、大致的起始日期以及本服务器的地址。数量和金额不会发送。多数行情源并非官方接口，可能随时变更或拒绝访问。";
    pub all_off() =>
        "No feed is on, so none was asked. The administrator switches them on in the settings, or with `changhe admin feeds set`.",
        "没有开启任何行情源，因此未发起请求。管理员可在设置中开启，或运行 `changhe admin feeds set`。";
}

pub fn set_feeds(tx: &mut Transaction, input: SetFeeds) -> Result<Switched> {
    let before = enabled(tx.db)?;
    for feed in Feed::ALL {
        let sql =
            "INSERT INTO feeds (provider, enabled) VALUES (?1, ?2) ON CONFLICT DO UPDATE SET enabled = ?2";
        tx.db.run(sql, (feed, input.enabled.contains(feed)))?;
    }
    let after = enabled(tx.db)?;
    if after.iter().any(|provider| !before.contains(provider)) {
        super::fetches::make_all_due(tx.db)?;
    } else if after != before {
        // Prices may be waiting for earlier days that only the feed which is now off could give.
        tx.environment.catalogue.after_prices(tx, &super::fetches::forget_failures(tx.db)?)?;
    }
    tx.changed(Area::Assets);
    let names: Vec<_> = after.iter().map(|it| it.name()).collect();
    let warning = (!names.is_empty()).then(|| tx.notice("REVEALS_SYMBOLS", reveals(&names.join(", "))));
    Ok(Switched { enabled: after.into_iter().map(Feed::from).collect(), warnings: Vec::from_iter(warning) })
}

pub fn enabled(db: &Connection) -> Result<Vec<Provider>> {
    let mut providers: Vec<Provider> =
        db.all("SELECT provider FROM feeds WHERE enabled", [], |row| row.parsed(0))?;
    providers.sort();
    Ok(providers)
}

/// Read anew before each request, so that switching a feed off holds for a refresh that is under way.
pub async fn enabled_now(job: &Job) -> Result<Vec<Provider>> {
    job.read(|snapshot| enabled(snapshot.db)).await
}

#[derive(Default)]
pub struct Record {
    pub last_success: Option<Instant>,
    pub last_error: Option<(Instant, Reason)>,
}

/// What this process has seen, or else what an earlier one stored.
pub fn record(db: &Connection, market: &Market, provider: Provider) -> Result<Record> {
    let sql = "SELECT last_success_at, last_error_at, last_error FROM feeds WHERE provider = ?";
    let stored = db.one(sql, [provider.name()], |row| {
        Ok(Record {
            last_success: row.parsed_or_null(0)?,
            last_error: row.parsed_or_null(1)?.zip(row.parsed_or_null(2)?),
        })
    })?;
    let (stored, live) = (stored.unwrap_or_default(), market.health(provider));
    Ok(Record {
        last_success: live.last_success.map(Instant).or(stored.last_success),
        last_error: live
            .last_error
            .map(|(at, cause)| (Instant(at), Reason::of_cause(&cause)))
            .or(stored.last_error),
    })
}

pub fn keep_records(db: &Connection, market: &Market) -> Result<()> {
    for provider in Provider::ALL {
        let Record { last_success, last_error } = record(db, market, provider)?;
        let (at, reason) = last_error.map(|(at, reason)| (at, reason.to_string())).unzip();
        let sql =
            "UPDATE feeds SET (last_success_at, last_error_at, last_error) = (?, ?, ?) WHERE provider = ?";
        db.run(sql, (last_success, at, reason, provider.name()))?;
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_words_are_the_providers_names() {
        assert_eq!(Provider::ALL.map(|it| Feed::from(it).as_str()), Provider::NAMES);
    }
}
