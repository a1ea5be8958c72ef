//! Reading a cluster: lists side by side, from the server's cache, and then consistent reads of whatever looks wrong.

mod discovery;
mod list;
mod logs;
mod needs;
mod refresh;
mod watch;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Instant;

use k8s_openapi::apimachinery::pkg::version::Info;

pub use discovery::{learn_record_kinds, resolve_typed};
pub use needs::{Needs, Pods, Targets};
pub use refresh::Refresh;
pub use watch::watch;

use self::list::Listing;
pub use self::list::Query;
use crate::cli::terminal;
use crate::client::{Api, Call, Failure};
use crate::error::Result;
use crate::fleet::Classifier;
use crate::model::kinds::config_map::CONFIG_MAP;
use crate::model::kinds::event::EVENT;
use crate::model::kinds::lease::{LEASE, NODE_LEASE_NAMESPACE};
use crate::model::kinds::node::NODE;
use crate::model::kinds::pod::POD;
use crate::model::kinds::record::{CLUSTER_OBJECT_SYNC, OBJECT_SYNC};
use crate::model::kinds::workload::WORKLOADS;
use crate::model::{HasMeta, Kind, Namespaces, ObjectRef, Resource, Text, Time};
use crate::parallel;
use crate::snapshot::{Cause, CloudcoreHints, GapReason, ReadFailure, Snapshot};

/// kube speaks HTTP/1.1, so each list in progress is a connection of its own.
const CONNECTIONS: usize = 8;

pub fn read(api: &Api, needs: &Needs, cloudcore: CloudcoreHints) -> Result<Snapshot> {
    let progress = AtomicUsize::new(0);
    let status = || {
        format!(
            "Reading {}: {} objects",
            api.target.origin.label,
            progress.load(Ordering::Relaxed)
        )
    };
    let snapshot = Snapshot {
        cloudcore,
        origin: api.target.origin.clone(),
        confirmed: true,
        ..Snapshot::default()
    };
    let mut reader = Reader {
        api,
        needs,
        progress: &progress,
        snapshot,
        first_failure: None,
        has_answer: false,
    };
    // The last fifth of the time is kept for confirming, without which nothing that was read could be reported.
    let deadline = api.deadline();
    api.set_deadline(deadline - deadline.saturating_duration_since(Instant::now()) / 5);
    let outcome = terminal::with_progress(status, || reader.read());
    api.set_deadline(deadline);
    outcome.map_err(|failure| failure.fatal(&api.target.server()))?;
    Ok(reader.snapshot)
}

fn cause(failure: &Failure) -> Cause {
    if failure.is(403) {
        Cause::Forbidden
    } else {
        Cause::Other(failure.to_string().into())
    }
}

struct Reader<'a> {
    api: &'a Api,
    needs: &'a Needs,
    progress: &'a AtomicUsize,
    snapshot: Snapshot,
    first_failure: Option<Failure>,
    has_answer: bool,
}

impl Reader<'_> {
    fn read(&mut self) -> Result<(), Failure> {
        match self.api.json::<Info>(&Call::get("/version")) {
            Ok(info) => {
                self.snapshot.kubernetes_version =
                    Text::from(info.git_version).non_empty().map(Text::from)
            }
            Err(
                failure @ (Failure::Unreachable(_)
                | Failure::Tls(_)
                | Failure::Credentials(_)
                | Failure::TimedOut),
            ) => return Err(failure),
            Err(failure) if failure.is(401) => return Err(failure),
            Err(_) => {}
        }
        let started = self.api.now();
        self.needs
            .resources
            .iter()
            .for_each(|resource| self.snapshot.catalog.learn(resource.clone()));

        let (records, others) = (self.record_queries(), self.other_queries());
        if self.needs.consistent {
            // An object that is read after its record cannot seem to be gone just because it is new.
            self.run(records);
            self.run(others);
        } else {
            self.run(records.into_iter().chain(others).collect());
        }
        if let Some(failure) = self.first_failure.take().filter(|_| !self.has_answer) {
            return Err(failure);
        }
        self.snapshot.now = started
            .or_else(|| self.api.now())
            .unwrap_or_else(Time::local_now);
        self.read_targets();
        if self.needs.cloudcore_logs {
            logs::read(self.api, &mut self.snapshot);
        }
        Ok(())
    }

    fn query(&self, kind: &Kind, namespace: &str) -> Query {
        let resource = self
            .snapshot
            .catalog
            .get(kind)
            .cloned()
            .unwrap_or_else(|| Resource::guess("v1", kind.clone(), true));
        Query {
            cached: !self.needs.consistent,
            keeps_originals: self.needs.whole_records,
            ..Query::new(resource, Some(namespace))
        }
    }

    fn record_queries(&self) -> Vec<Query> {
        let is_scoped = !self.needs.namespace.is_empty();
        let cluster_records = Query {
            optional: is_scoped && self.needs.consistent,
            ..self.query(&CLUSTER_OBJECT_SYNC, "")
        };
        if self.needs.records {
            vec![
                self.query(&OBJECT_SYNC, &self.needs.namespace),
                cluster_records,
            ]
        } else {
            Vec::new()
        }
    }

    fn other_queries(&self) -> Vec<Query> {
        let (needs, cloudcore) = (self.needs, self.snapshot.cloudcore.namespace());
        let namespace = needs.namespace.as_str();
        let mut queries = if needs.pods == Pods::None {
            Vec::new()
        } else {
            self.pod_queries()
        };
        let has_cloudcore_pods = queries
            .iter()
            .any(|pods| pods.is_unfiltered() && ["", cloudcore].contains(&namespace));
        queries.push(self.query(&NODE, ""));
        if needs.leases {
            queries.push(self.query(&LEASE, NODE_LEASE_NAMESPACE));
        }
        if needs.events {
            queries.push(self.query(&EVENT, namespace));
            // Kubernetes files the events of nodes under `default`.
            if !["", "default"].contains(&namespace) {
                queries.push(Query {
                    optional: true,
                    ..self
                        .query(&EVENT, "default")
                        .selecting("involvedObject.kind=Node")
                });
            }
        }
        let unread = needs.lists.iter().filter(|kind| **kind != NODE);
        queries.extend(unread.map(|kind| self.query(kind, namespace)));
        if needs.workloads {
            queries.extend(WORKLOADS.map(|kind| self.query(kind, namespace)));
        }
        if needs.records && !has_cloudcore_pods {
            let pods = self.query(&POD, cloudcore);
            queries.push(Query {
                labels: "kubeedge=cloudcore".into(),
                optional: !needs.cloudcore_config,
                ..pods
            });
        }
        if needs.cloudcore_config {
            queries.push(Query {
                whole: true,
                ..self.query(&CONFIG_MAP, cloudcore).named("cloudcore")
            });
            queries.push(self.query(&CONFIG_MAP, cloudcore).named("tunnelport"));
        }
        queries
    }

    fn pod_queries(&self) -> Vec<Query> {
        let mut pods = self.query(&POD, &self.needs.namespace);
        if self.needs.pods == Pods::Placed {
            pods = pods.selecting("spec.nodeName!=,status.phase!=Succeeded,status.phase!=Failed");
        }
        if !self.needs.selects_pods_by_node() {
            return vec![pods];
        }
        self.needs
            .nodes
            .iter()
            .map(|node| pods.clone().on_node(node))
            .collect()
    }

    fn read_targets(&mut self) {
        if self.needs.targets == Targets::None {
            return;
        }
        discovery::learn_record_kinds(self.api, &mut self.snapshot);
        let mut namespaces = BTreeMap::<Kind, BTreeSet<Text>>::new();
        for key in self.unknown_targets() {
            namespaces
                .entry(key.kind)
                .or_default()
                .insert(key.namespace.unwrap_or_default());
        }
        for pod in self
            .snapshot
            .objects
            .pods()
            .iter()
            .filter(|_| self.needs.used_by_pods)
        {
            for used in pod.spec.config_uses().into_iter() {
                namespaces
                    .entry(used.kind.clone())
                    .or_default()
                    .insert(pod.metadata.namespace.clone().unwrap_or_default());
            }
        }
        let mut queries = Vec::new();
        for (kind, namespaces) in &namespaces {
            let only = namespaces
                .first()
                .filter(|_| namespaces.len() == 1)
                .map(Text::as_str);
            match *kind == POD {
                true if self.needs.pods != Pods::None => {}
                true if self.needs.selects_pods_by_node() => queries.extend(self.pod_queries()),
                _ if self
                    .snapshot
                    .coverage
                    .known_gap(kind, &Namespaces::All)
                    .is_some() => {}
                _ => queries.push(self.query(kind, only.unwrap_or(&self.needs.namespace))),
            }
        }
        self.run(queries);
        // A record's pod is not always on the record's node, so a selection cannot show that it is gone.
        if namespaces.contains_key(&POD)
            && !self
                .snapshot
                .coverage
                .known_gap(&POD, &Namespaces::All)
                .is_some()
        {
            let missing = self
                .unknown_targets()
                .into_iter()
                .filter(|key| key.kind == POD)
                .collect();
            Refresh::new(self.api).run(&mut self.snapshot, &missing);
        }
    }

    fn unknown_targets(&self) -> BTreeSet<ObjectRef> {
        let classifier = Classifier::new(&self.snapshot);
        let is_wanted = |key: &ObjectRef| !matches!(&self.needs.targets, Targets::Of(kinds) if !kinds.contains(&key.kind));
        let records = self.snapshot.objects.records();
        let assessments = records
            .filter(|record| self.needs.wants_node(record.node()))
            .map(|record| classifier.assess(record));
        assessments
            .filter(|each| each.target.is_unknown())
            .filter_map(|each| each.resolved_object())
            .filter(is_wanted)
            .collect()
    }

    fn run(&mut self, queries: Vec<Query>) {
        let outcomes = parallel::map(&queries, CONNECTIONS, |query| {
            query.run(self.api, self.progress, &|_| true)
        });
        for (query, outcome) in queries.iter().zip(outcomes) {
            match outcome {
                Ok(listing) => self.accept(query, listing),
                Err(failure) => self.reject(query, failure),
            }
        }
        self.snapshot.objects.sort();
    }

    fn accept(&mut self, query: &Query, listing: Listing) {
        self.has_answer = true;
        let (snapshot, kind) = (&mut self.snapshot, &query.resource.kind);
        if let Some(name) = query.name.as_ref().filter(|_| listing.is_complete()) {
            snapshot.coverage.mark_requested(&ObjectRef::new(
                kind,
                query.namespace.non_empty(),
                name,
            ));
        } else if query.is_unfiltered() && listing.is_complete() {
            snapshot
                .coverage
                .mark_listed(kind, Namespaces::around(query.namespace.non_empty()));
        } else if query.name.is_none() && query.labels.is_empty() {
            snapshot
                .coverage
                .mark_filtered(kind, Namespaces::around(query.namespace.non_empty()));
        }
        // After the covering, which would forget that an object could not be read.
        listing.report_odd_objects(kind, snapshot);
        if let Some(config_map) = listing
            .objects
            .of(&CONFIG_MAP)
            .first()
            .filter(|_| query.whole)
        {
            snapshot.cloudcore.settings = config_map.cloudcore_settings;
        }
        snapshot.objects.merge(listing.objects);
    }

    fn reject(&mut self, query: &Query, failure: Failure) {
        let (snapshot, kind) = (&mut self.snapshot, &query.resource.kind);
        if query.optional {
            return;
        }
        if failure.is(404) && !kind.group.is_empty() {
            snapshot
                .coverage
                .mark_gap(kind, Namespaces::All, GapReason::NotServed);
            if *kind == OBJECT_SYNC {
                snapshot.notes.push(
                    "KubeEdge's CRDs are not installed here, so only nodes and pods were checked."
                        .into(),
                );
            }
            return;
        }
        // A failed look at cloudcore's namespace says nothing of the same kind elsewhere.
        if query.name.is_none() && query.labels.is_empty() {
            snapshot.add_failure(ReadFailure::List {
                kind: kind.clone(),
                namespaces: Namespaces::around(query.namespace.non_empty()),
                cause: cause(&failure),
            });
        } else {
            snapshot.add_failure(ReadFailure::Selection {
                kind: kind.clone(),
                namespace: query.namespace.clone(),
                cause: cause(&failure),
            });
        }
        self.first_failure.get_or_insert(failure);
    }
}
