//! Backups, and the two operations that replace the household's data: restore and clear.

mod replace;
mod retention;
pub mod transfer;

use changhe_catalogue::input::Word;
use changhe_catalogue::prelude::*;
use changhe_catalogue::{Environment, Schedule, When};
use changhe_store::backup::{self, Copy, Kind};

pub fn subject() -> Subject {
    let operations = vec![
        Operation::job("create_backup", create_backup).cli("backups add").example("").about(
            "Take a backup while the server works on. It is checked and replayed before it gets its name in the \
             data folder's backups/. It is kept until you delete it.",
        ),
        Operation::job("rotate_backups", rotate_backups).destructive().cli("backups rotate").example("").about(
            "Take a daily backup, and thin the older daily ones. It keeps 7 days, 4 weeks and 12 months, and \
             touches no other kind. The scheduler runs it at 03:00.",
        ),
        Operation::query("list_backups", list_backups)
            .cli("backups list")
            .example("")
            .columns(&["name", "kind", "created_at", "size_bytes"])
            .about("List the files in the data folder's backups/, newest first. Copy a backup there to restore it."),
        Operation::job("delete_backup", delete_backup)
            .destructive()
            .cli("backups delete <name>")
            .example("changhe-20261023T190000Z-001-manual.db")
            .about("Delete a backup's file for good. The live data is untouched."),
        Operation::job("restore_backup", replace::restore_backup)
            .destructive()
            .cli("backups restore <name>")
            .example("changhe-20261023T190000Z-001-daily.db --confirm INSTANCE_ID")
            .about(
                "Replace the household's data with a backup's. It takes a safety backup first and starts a new data \
                 generation. Users, tokens, revocations and the audit log stay as they are now.",
            ),
        Operation::job("clear_data", replace::clear_data).destructive().cli("data clear").example("--confirm INSTANCE_ID").about(
            "Remove all the household's records. It takes a safety backup first and starts a new data generation. \
             Users, tokens, receipts and the audit log stay.",
        ),
    ];
    Subject {
        nouns: &[
            ("backups", "Take, list, restore and delete backups"),
            ("data", "Start the household afresh"),
        ],
        operations,
        schedules: vec![Schedule {
            operation: "rotate_backups",
            when: When::DailyAt(jiff::civil::time(3, 0, 0, 0)),
        }],
        ..Subject::default()
    }
}

#[derive(Serialize, JsonSchema)]
struct Backup {
    name: String,
    /// manual, daily, safety, unverified, upgrade or uploaded. Null for a file with a name of your own.
    kind: Option<&'static str>,
    created_at: Instant,
    size_bytes: u64,
}

impl From<backup::Backup> for Backup {
    fn from(file: backup::Backup) -> Self {
        Self {
            name: file.name,
            kind: file.kind.map(Kind::name),
            created_at: Instant(file.taken_at),
            size_bytes: file.bytes,
        }
    }
}

#[derive(Serialize, JsonSchema)]
struct Taken {
    backup: Backup,
}

#[derive(Serialize, JsonSchema)]
struct Rotated {
    backup: Backup,
    removed: Vec<String>,
}

#[derive(Serialize, JsonSchema)]
struct Deleted {
    deleted: Backup,
}

input! {
    struct WhichBackup {
        /// A name from list_backups.
        name: Word,
    }

    struct ListBackups {
        page: Page<(i64, String)>,
    }
}

messages! {
    no_backup() => "There is no such backup. list_backups shows them.", "该备份不存在。可通过 list_backups 查看。";
    foreign() => "it is not a Changhe database", "它不是长禾的数据库";
    newer(found: usize, supported: usize) =>
        "it has format {found} and this version reads up to {supported}, so install a newer Changhe",
        "它的格式版本是 {found}，当前程序最高支持 {supported}，请先升级长禾";
    damaged(finding: &str) => "it is damaged ({finding})", "它已损坏（{finding}）";
    live_file_broken(finding: &str) =>
        "The database file is damaged ({finding}), and cannot be copied or mended in place. Stop the server, put a good \
         backup in its place, and start with --recovered.",
        "数据库文件已损坏（{finding}），无法复制或就地修复。请停止服务，用完好的备份替换它，再以 --recovered 启动。";
    not_taken(flaw: &str) =>
        "The live data fails its checks, so no backup was made: {flaw}. Run verify_ledger, and restore a good backup.",
        "当前数据未通过校验，没有生成备份：{flaw}。请运行 verify_ledger，并恢复一份完好的备份。";
}

impl WhichBackup {
    fn find(&self, environment: &Environment) -> Result<backup::Backup> {
        backup::find(&environment.settings.folder, self.name.as_str())?
            .ok_or_else(|| Error::new(Code::NotFound, no_backup()))
    }
}

/// Opens a copy if it passes SQLite's checks and every subject's; the inner error says what it fails.
fn examine(environment: &Environment, copy: &Copy) -> Result<Result<Connection, Message>> {
    use changhe_store::Error::{Damaged, Foreign, Newer};
    let db = match copy.open_migrated() {
        Ok(db) => db,
        Err(Foreign) => return Ok(Err(foreign())),
        Err(Newer { found, supported }) => return Ok(Err(newer(found, supported))),
        Err(Damaged(finding)) => return Ok(Err(damaged(&finding))),
        Err(other) => return Err(other.into()),
    };
    Ok(match environment.catalogue.problems(&db)?.first() {
        Some(problem) => Err(problem.inside(damaged)),
        None => Ok(db),
    })
}

fn copy_of_live(environment: &Environment) -> Result<Copy> {
    Copy::of_live(&environment.settings.folder).map_err(|error| match error {
        changhe_store::Error::Damaged(finding) => Error::new(Code::Validation, live_file_broken(&finding)),
        other => other.into(),
    })
}

fn take(environment: &Environment, kind: Kind) -> Result<backup::Backup> {
    let copy = {
        let _reading = environment.long_reads.begin();
        copy_of_live(environment)?
    };
    if let Err(flaw) = examine(environment, &copy)? {
        return Err(Error::new(Code::Validation, flaw.inside(not_taken)));
    }
    Ok(copy.keep(kind, environment.clock.now())?)
}

async fn create_backup(job: Job, _: NoInput) -> Result<Taken> {
    let backup = job.block(|environment| take(environment, Kind::Manual)).await?;
    Ok(Taken { backup: backup.into() })
}

async fn rotate_backups(job: Job, _: NoInput) -> Result<Rotated> {
    job.block(|environment| {
        // The new one first: old backups are never thinned on a day when none could be made.
        let backup = take(environment, Kind::Daily)?.into();
        let folder = &environment.settings.folder;
        let dailies: Vec<_> =
            backup::list(folder)?.into_iter().filter(|file| file.kind == Some(Kind::Daily)).collect();
        let days: Vec<_> = dailies.iter().map(|file| environment.date_at(file.taken_at)).collect();
        let mut removed = Vec::new();
        for (file, _) in dailies.into_iter().zip(retention::keep(&days)).filter(|(_, keep)| !keep) {
            backup::remove(folder, &file)?;
            removed.push(file.name);
        }
        Ok(Rotated { backup, removed })
    })
    .await
}

async fn delete_backup(job: Job, which: WhichBackup) -> Result<Deleted> {
    job.block(move |environment| {
        let file = which.find(environment)?;
        backup::remove(&environment.settings.folder, &file)?;
        Ok(Deleted { deleted: file.into() })
    })
    .await
}

fn list_backups(snapshot: &Snapshot, ListBackups { page }: ListBackups) -> Result<List<Backup>> {
    let key = |file: &backup::Backup| (file.taken_at.as_microsecond(), file.name.clone());
    let mut files = backup::list(&snapshot.environment.settings.folder)?;
    files.retain(|file| page.after.as_ref().is_none_or(|after| key(file) < *after));
    page.list(files, key, |file| Ok(file.into()))
}
