use std::collections::BTreeMap;

use serde::Deserialize;

use super::reader::Reader;
use super::{list, repair};
use crate::cli::{GlobalFlags, RestoreArgs, SourceFlags};
use crate::collect::live::{self, Needs, Refresh};
use crate::error::{Error, Exit, Result};
use crate::fleet::{Classifier, Fleet};
use crate::model::HasMeta;
use crate::model::kinds::record::{OBJECT_SYNC, Record};
use crate::repair::Backup;
use crate::repair::apply::Writer;
use crate::repair::restore::{self, Candidate};

pub fn run(args: &RestoreArgs, global: &GlobalFlags) -> Result<Exit> {
    let backup = Backup::read(&args.backup)?;
    let source = SourceFlags {
        nodes: args.nodes.clone(),
        ..SourceFlags::default()
    };
    let mut reader = Reader::open(&source, global)?;
    let cluster = repair::cluster_id(reader.live_for("a restore")?)?;
    if !cluster.is_same_as(&backup.cluster) {
        let origin = format!(
            "context {}, server {}",
            backup.cluster.context, backup.cluster.server
        );
        return Err(Error::new(
            format!(
                "{} is a backup of another cluster ({origin})",
                args.backup.display()
            ),
            "choose that cluster with --context",
        ));
    }
    let mut snapshot = reader.read(&Needs {
        records: true,
        consistent: true,
        whole_records: true,
        ..Needs::default()
    })?;
    list::require(&snapshot, &OBJECT_SYNC, true)?;
    let (api, scope) = (reader.live_for("a restore")?, &reader.scope);

    let existing = snapshot.objects.clone();
    snapshot.objects.retain_records(|_| false);
    let mut candidates = BTreeMap::new();
    for (record, saved) in backup
        .items
        .into_iter()
        .filter_map(|saved| Some((Record::deserialize(&saved).ok()?, saved)))
    {
        if scope.nodes.contains(record.node()) && scope.namespaces.includes(record.namespace()) {
            let existing = existing.record(&record.reference()).cloned();
            candidates.insert(record.reference(), Candidate { saved, existing });
            snapshot.objects.of_mut(record.kind()).push(record);
        }
    }
    snapshot.objects.sort();
    // Only the warnings need the objects, and the record of a node that is gone can bring no fault back.
    live::learn_record_kinds(api, &mut snapshot);
    let classifier = Classifier::new(&snapshot);
    let of_live_nodes = snapshot
        .objects
        .records()
        .map(|record| classifier.assess(record))
        .filter(|each| !each.node.is_absent());
    let targets = of_live_nodes
        .filter_map(|each| each.resolved_object())
        .collect();
    Refresh::new(api).run(&mut snapshot, &targets);

    let mut plan = restore::plan(&Fleet::new(&snapshot), candidates);
    repair::conduct(
        &mut plan,
        &args.repair,
        Some(Writer::new(api, &snapshot)),
        |_| Ok(()),
    )
}
