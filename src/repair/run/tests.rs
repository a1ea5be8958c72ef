use std::borrow::Cow;
use std::cell::RefCell;
use std::path::Path;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use super::{DryRun, Repair};
use crate::collect::live::Reader;
use crate::collect::live::fake::FakeCluster;
use crate::error::{Error, Exit, Result};
use crate::fleet::Scope;
use crate::model::ObjectRef;
use crate::model::kinds::config_map::CONFIG_MAP;
use crate::repair::prune::Prune;
use crate::repair::resync::Resync;
use crate::repair::{Backup, Plan, Terminal};
use crate::snapshot::CloudcoreHints;
use crate::testing::Scene;

/// A caller that takes no care of its own. It notes each call, with the writes sent before it.
struct User<'a> {
    cluster: &'a FakeCluster,
    agrees: bool,
    interrupted: AtomicBool,
    calls: RefCell<Vec<String>>,
}

impl<'a> User<'a> {
    fn new(cluster: &'a FakeCluster, agrees: bool) -> Self {
        Self {
            cluster,
            agrees,
            interrupted: AtomicBool::new(false),
            calls: RefCell::default(),
        }
    }

    fn note(&self, call: &str) -> Result<()> {
        let writes = writes(self.cluster);
        self.calls.borrow_mut().push(format!("{call} {writes}"));
        Ok(())
    }
}

impl Terminal for User<'_> {
    fn show_plan(&self, _: &Plan) -> Result<()> {
        self.note("plan")
    }

    fn ask_for_consent(&self) -> Result<()> {
        self.note("ask")?;
        self.agrees.then_some(()).ok_or(Error::new("declined", ""))
    }

    fn show_backup(&self, _: usize, _: &str) -> Result<()> {
        self.note("backup")
    }

    fn catch_interrupt(&self) -> Result<&AtomicBool> {
        Ok(&self.interrupted)
    }

    fn show_result(&self, _: &Plan, _: bool) -> Result<()> {
        self.note("result")
    }

    fn say(&self, line: &str) {
        self.calls.borrow_mut().push(line.to_owned());
    }
}

fn writes(cluster: &FakeCluster) -> usize {
    cluster.requests("").len() - cluster.requests("GET").len()
}

fn with_record_of_deleted_node() -> Scene {
    Scene::healthy().record("gone", "ConfigMap", "settings", "10")
}

fn prune<'a>(cluster: &'a FakeCluster, backup: &Path) -> Repair<'a> {
    let reader = Reader::new(&cluster.client).keeping_whole_records();
    let read_plan = Prune::read_plan(&Scope::default());
    let snapshot = reader.read(&read_plan, CloudcoreHints::default()).unwrap();

    let prune = Prune {
        backup: Some(backup.to_owned()),
        ..Prune::default()
    };
    prune.prepare(Cow::Owned(snapshot), Some(reader)).unwrap()
}

#[test]
fn consent_and_the_backup_come_before_the_first_write() {
    let directory = tempfile::tempdir().unwrap();
    let backup = directory.path().join("backup.json");
    let cluster = FakeCluster::new(|_| with_record_of_deleted_node());
    let user = User::new(&cluster, true);

    prune(&cluster, &backup).run(DryRun::None, &user).unwrap();

    assert_eq!(
        user.calls.take(),
        ["plan 0", "ask 0", "backup 0", "result 1"]
    );
    assert_eq!(Backup::read(&backup).unwrap().into_records().count(), 1);
}

#[test]
fn nothing_is_written_without_consent_or_without_a_backup() {
    let directory = tempfile::tempdir().unwrap();
    let cluster = FakeCluster::new(|_| with_record_of_deleted_node());

    for (agrees, backup, cause) in [
        (false, "backup.json", "declined"),
        (true, "missing/backup.json", "cannot write the backup"),
    ] {
        let repair = prune(&cluster, &directory.path().join(backup));
        let error = repair
            .run(DryRun::None, &User::new(&cluster, agrees))
            .unwrap_err();

        assert!(error.to_string().starts_with(cause), "{error}");
        assert_eq!(writes(&cluster), 0);
    }
}

#[test]
fn a_prune_confirms_the_snapshot_that_it_is_given() {
    let cluster = FakeCluster::new(|_| Scene::healthy());
    // On this release, an ObjectSync of an old UID is deleted only if it is still there later.
    let stale = Scene::healthy()
        .release("edge-a", "v1.12.0")
        .record_of_uid("edge-a", "ConfigMap", "settings", "old", "10")
        .snapshot();
    let has_work = |reader| {
        let prune = Prune {
            settle: Duration::from_secs(5),
            ..Prune::default()
        };
        let repair = prune.prepare(Cow::Borrowed(&stale), reader);
        repair.unwrap().has_work()
    };

    assert!(has_work(None));
    assert!(!has_work(Some(Reader::new(&cluster.client))));
}

#[test]
fn a_resync_that_no_node_acknowledges_fails_after_its_wait() {
    let wedged = || Scene::healthy().record("edge-a", "ConfigMap", "settings", "");
    let cluster = FakeCluster::new(move |_| wedged());
    let user = User::new(&cluster, true);

    let object = ObjectRef::new(&CONFIG_MAP, Some("plant"), "settings");
    let repair = Resync::Object(&object).prepare(
        Cow::Owned(wedged().snapshot()),
        Some(&cluster.client),
        &Scope::default(),
        Some(Duration::from_secs(60)),
    );

    assert_eq!(repair.run(DryRun::None, &user).unwrap(), Exit::Findings);
    assert_eq!(
        user.calls.take().last().unwrap(),
        "Gave up waiting for edge-a."
    );
}
