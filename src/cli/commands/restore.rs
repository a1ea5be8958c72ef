use std::collections::BTreeMap;

use serde::Deserialize;

use super::reader::Reader;
use super::{list, repair};
use crate::cli::{GlobalFlags, RestoreArgs, SourceFlags};
use crate::collect::live::{self, Needs, Refresh};
use crate::error::{Error, Exit, Result};
use crate::fleet::Classifier;
use crate::fleet::Fleet;
use crate::model::{HasMeta, Record, kind};
use crate::repair::Backup;
use crate::repair::apply::Writer;
use crate::repair::restore::{self, Candidate};
use crate::snapshot::Key;

pub fn run(args: &RestoreArgs, global: &GlobalFlags) -> Result<Exit> {
    let backup = Backup::read(&args.backup)?;
    let source = SourceFlags { nodes: args.nodes.clone(), ..SourceFlags::default() };
    let mut reader = Reader::open(&source, global)?;
    let cluster = repair::cluster_id(reader.live_for("a restore")?)?;
    if !cluster.is_same_as(&backup.cluster) {
        let origin = format!("context {}, server {}", backup.cluster.context, backup.cluster.server);
        return Err(Error::new(
            format!("{} is a backup of another cluster ({origin})", args.backup.display()),
            "choose that cluster with --context",
        ));
    }
    let mut snapshot =
        reader.read(&Needs { records: true, consistent: true, whole_records: true, ..Needs::default() })?;
    list::require(&snapshot, &kind::OBJECT_SYNC, true)?;
    let (api, scope) = (reader.live_for("a restore")?, &reader.scope);

    let existing = std::mem::take(&mut snapshot.objects.records);
    let mut candidates = BTreeMap::new();
    for (record, saved) in backup.items.into_iter().filter_map(|saved| Some((Record::deserialize(&saved).ok()?, saved)))
    {
        if scope.has_node(record.node()) && scope.has_namespace(record.namespace()) {
            let existing = existing.get(record.namespace(), record.name()).cloned();
            candidates
                .insert(Key::new(record.kind(), record.namespace(), record.name()), Candidate { saved, existing });
            snapshot.objects.records.push(record);
        }
    }
    snapshot.objects.seal();
    // Only the warnings need the objects, and the record of a node that is gone can bring no fault back.
    live::learn_record_kinds(api, &mut snapshot);
    let classifier = Classifier::new(&snapshot);
    let of_live_nodes =
        snapshot.objects.records.iter().map(|record| classifier.assess(record)).filter(|each| !each.node.is_absent());
    let targets = of_live_nodes.filter_map(|each| each.target_key()).collect();
    Refresh::new(api).run(&mut snapshot, &targets);

    let mut plan = restore::plan(&Fleet::new(&snapshot), candidates);
    repair::conduct(&mut plan, &args.repair, Some(Writer::new(api, &snapshot)), |_| Ok(()))
}
