//! `changhe serve`: opens the data folder, starts the actors and the listener, and stops them in order.

mod demo;
mod invitation;
mod log;
pub mod options;

use std::cell::Cell;
use std::ffi::c_long;
use std::io::Write;
use std::net::TcpListener;
use std::rc::Rc;
use std::sync::Arc;

use actix::System;
use anyhow::{Context, Result, bail, ensure};
use changhe_actors::Runtime;
use changhe_catalogue::{Clock, SystemClock, VERSION, digest, new_secret};
use changhe_http::Site;
use changhe_market::Market;
use changhe_research::Courier;
use changhe_store::{DataFolder, instance};
use secrecy::ExposeSecret;
use tracing::instrument::WithSubscriber;
use tracing::subscriber::NoSubscriber;

use self::options::Options;

/// How long the allocator keeps memory that was freed. With its own second, each stage of an import adds to the last.
const KEEP_FREED_MILLISECONDS: c_long = 10;

pub fn run(mut options: Options) -> Result<()> {
    mimalloc::option_set(mimalloc::sys::mi_option_purge_delay, KEEP_FREED_MILLISECONDS);
    let _log = log::start(options.log);
    let needs_folder = options.demo && !options.folder_was_named;
    let temporary =
        needs_folder.then(|| tempfile::Builder::new().prefix("changhe-demo-").tempdir()).transpose()?;
    if let Some(folder) = &temporary {
        options.settings.folder = DataFolder::new(folder.path().join("data"));
    }

    // The system stops by itself only when the writer or a reader has died.
    let (system, outcome) = (System::new(), Rc::new(Cell::new(None)));
    let finished = outcome.clone();
    system.runtime().spawn(async move {
        // A task of its own, so that a panic in it ends the process too.
        finished.set(Some(actix::spawn(serve(options)).await.unwrap_or_else(|panic| Err(panic.into()))));
        System::current().stop();
    });
    system.run_with_code()?;
    outcome.take().unwrap_or_else(|| bail!("a database thread died; every acknowledged write is on disk"))
}

async fn serve(options: Options) -> Result<()> {
    let stop = stop_signal()?;
    let folder = options.settings.folder.clone();
    let in_folder = || format!("cannot use the data folder {}", folder.path().display());
    let _claim = folder.claim().with_context(in_folder)?;
    let listener =
        TcpListener::bind(&options.listen).with_context(|| format!("cannot listen on {}", options.listen))?;

    let is_new = !folder.database().try_exists()?;
    ensure!(
        !(options.recovered && is_new),
        "--recovered found no database at {}",
        folder.database().display()
    );
    if options.recovered {
        folder.check_database().with_context(in_folder)?;
    }
    if options.demo && folder.holds_real_data().with_context(in_folder)? {
        bail!("{} holds real data; --demo needs an empty folder, or none", folder.path().display());
    }
    let mut db = changhe_store::open_for_writing(&folder, SystemClock.now()).with_context(in_folder)?;
    if options.demo {
        instance::set_demo(&db, true)?;
    }
    if options.recovered {
        instance::recover(&mut db, SystemClock.now())?;
        tracing::warn!(
            "recovered: all tokens are suspended until `changhe admin tokens confirm ID`, and every member needs a new link from `changhe admin users invite`"
        );
    }

    let admin_key = new_secret("changhe_admin")?;
    let market = Arc::new(Market::new(options.feed_addresses, || SystemClock.now()));
    let environment = crate::environment(options.settings, Arc::new(SystemClock), market.clone());
    let runtime = Runtime::start(environment, db, digest(admin_key.expose_secret()))?;
    let site = Site {
        listen: listener.local_addr()?,
        public_url: options.public_url,
        trusted_proxies: options.trusted_proxies,
    };
    let url = site.local_url();
    runtime.service.set_public_url(site.url());
    let greeting = if options.demo {
        // Only a temporary data folder has room beside it for a connector's files.
        let files = (!options.folder_was_named).then(|| folder.path().with_file_name("files"));
        // Its hundreds of log lines would bury the greeting.
        demo::prepare(&runtime.service, &url, files.as_deref()).with_subscriber(NoSubscriber::new()).await?
    } else {
        greeting(&url, &folder)
    };
    let greeting = greeting + &invitation::for_administrator(&runtime.service, options.demo).await;

    let server = changhe_http::serve(runtime.service.clone(), site, listener)?;
    let (handle, service) = (server.handle(), runtime.service.clone());
    actix::spawn(async move {
        stop.await;
        market.stop();
        service.environment().service().map(Courier::stop).ok();
        changhe_workbench::stop(service.environment());
        service.end_subscriptions();
        handle.stop(true).await;
    });
    // A closed standard output is no reason to stop.
    std::io::stdout().write_all(greeting.as_bytes()).ok();
    folder.announce(&serde_json::json!({"url": url, "admin_key": admin_key.expose_secret()}).to_string())?;
    tracing::info!(version = VERSION, url, "listening");

    let served = server.await;
    std::fs::remove_file(folder.server_file()).ok();
    runtime.stop().await?;
    tracing::info!("stopped");
    Ok(served?)
}

fn greeting(url: &str, folder: &DataFolder) -> String {
    let folder = folder.path().display();
    format!(
        "Changhe {VERSION} is listening on {url}, with its data in {folder}\nUsers and tokens: changhe admin --help\n"
    )
}

#[cfg(unix)]
fn stop_signal() -> std::io::Result<impl Future<Output = ()>> {
    use tokio::signal::unix::{SignalKind, signal};
    // Once handled, a file-size limit is an error that a write reports, not the end of the process.
    const SIGXFSZ: i32 = 25;
    drop(signal(SignalKind::from_raw(SIGXFSZ))?);
    let (mut terminate, mut interrupt) = (signal(SignalKind::terminate())?, signal(SignalKind::interrupt())?);
    Ok(async move {
        tokio::select! { _ = terminate.recv() => {}, _ = interrupt.recv() => {} }
    })
}

#[cfg(not(unix))]
fn stop_signal() -> std::io::Result<impl Future<Output = ()>> {
    Ok(async { drop(tokio::signal::ctrl_c().await) })
}
