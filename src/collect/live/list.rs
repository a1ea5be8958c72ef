//! One list request, page by page, parsed while it arrives.

use std::sync::atomic::{AtomicUsize, Ordering};

use serde_json::Value;

use crate::client::{Api, Call, Failure};
use crate::collect::input::{Input, Stop};
use crate::collect::json;
use crate::model::{InvalidObject, Kind, Meta, ObjectRef, Resource, Text};
use crate::snapshot::{Objects, ReadFailure, Snapshot};

pub const PAGE: usize = 500;
const METADATA_ONLY: &str = "application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1";
/// Some aggregated APIs cannot send metadata alone. Secrets and ConfigMaps never come this way.
const METADATA_IF_POSSIBLE: &str =
    "application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1,application/json";

/// One object is asked for as a list too: that needs only the `list` right, and no 404 has to be interpreted.
#[derive(Clone)]
pub struct Query {
    pub resource: Resource,
    pub namespace: Text,
    pub(super) name: Option<Text>,
    pub(super) fields: Vec<String>,
    pub(super) labels: String,
    /// The server may answer from its cache, which is several times faster and may be a little old.
    pub(super) cached: bool,
    pub(super) whole: bool,
    pub(super) keeps_originals: bool,
    /// Nothing is lost if it fails.
    pub(super) optional: bool,
}

#[derive(Default)]
pub struct Listing {
    pub objects: Objects,
    pub resource_version: String,
    odd: Vec<InvalidObject>,
}

fn escaped(value: &str) -> String {
    value
        .replace('\\', "\\\\")
        .replace(',', "\\,")
        .replace('=', "\\=")
}

impl Query {
    pub fn new(resource: Resource, namespace: Option<&str>) -> Self {
        Self {
            namespace: if resource.namespaced {
                namespace.unwrap_or_default()
            } else {
                ""
            }
            .into(),
            whole: !crate::model::registry::is_metadata_only(&resource.kind),
            resource,
            name: None,
            fields: Vec::new(),
            labels: String::new(),
            cached: false,
            keeps_originals: false,
            optional: false,
        }
    }

    pub(super) fn selecting(mut self, fields: &str) -> Self {
        self.fields.push(fields.into());
        self
    }

    pub fn named(self, name: &str) -> Self {
        Self {
            name: Some(name.into()),
            ..self.selecting(&format!("metadata.name={}", escaped(name)))
        }
    }

    pub fn only_names(self) -> Self {
        Self {
            whole: false,
            cached: true,
            ..self
        }
    }

    pub fn on_node(self, node: &str) -> Self {
        self.selecting(&format!("spec.nodeName={}", escaped(node)))
    }

    pub(super) fn is_unfiltered(&self) -> bool {
        self.fields.is_empty() && self.labels.is_empty()
    }

    pub(super) fn call(&self) -> Call {
        let call = Call::get(self.resource.collection_path(self.namespace.non_empty()));
        call.with("fieldSelector", &self.fields.join(","))
            .with("labelSelector", &self.labels)
    }

    /// The objects, sorted. One that cannot be read fails the whole.
    pub fn fetch(&self, api: &Api) -> Result<Listing, Failure> {
        let mut listing = self.run(api, &AtomicUsize::new(0), &|_| true)?;
        listing.objects.sort();
        if listing.odd.is_empty() {
            Ok(listing)
        } else {
            Err(Failure::Garbled)
        }
    }

    pub(super) fn run(
        &self,
        api: &Api,
        progress: &AtomicUsize,
        keep: &dyn Fn(&Meta) -> bool,
    ) -> Result<Listing, Failure> {
        let (mut listing, mut token, mut restarts) = (Listing::default(), String::new(), 0);
        loop {
            // A list that keeps expiring is asked for in one piece.
            let mut call = self.call().with(
                "limit",
                &if restarts < 2 {
                    PAGE.to_string()
                } else {
                    String::new()
                },
            );
            call = call.with("continue", &token).with(
                "resourceVersion",
                if self.cached && token.is_empty() {
                    "0"
                } else {
                    ""
                },
            );
            if !self.whole {
                call = call.accepting(if self.resource.kind.group.is_empty() {
                    METADATA_ONLY
                } else {
                    METADATA_IF_POSSIBLE
                });
            }
            let (mut page, next) = match api
                .stream(&call, |body| self.page(&mut Input::new(body), progress))
            {
                // The pages so far are of a version that the server has forgotten.
                Err(failure) if failure.is(410) && restarts < 2 => {
                    (listing, token, restarts) = (Listing::default(), String::new(), restarts + 1);
                    continue;
                }
                outcome => outcome?,
            };
            page.objects.retain(|_, meta| keep(meta));
            listing.objects.merge(page.objects);
            listing.odd.append(&mut page.odd);
            if next.is_empty() {
                return Ok(Listing {
                    resource_version: page.resource_version,
                    ..listing
                });
            } else if next == token {
                return Err(Failure::Garbled);
            }
            token = next;
        }
    }

    fn page(
        &self,
        input: &mut Input,
        progress: &AtomicUsize,
    ) -> Result<(Listing, String), Failure> {
        let (mut page, kind) = (Listing::default(), &self.resource.kind);
        let keeps_original = self.keeps_originals && kind.is_record();
        let document = json::document(input, &mut |_, item| {
            progress.fetch_add(1, Ordering::Relaxed);
            match if keeps_original {
                page.objects.add_whole_record(item)
            } else {
                page.objects.add(kind, item).map(drop)
            } {
                Err(odd @ InvalidObject::Shape { .. }) => page.odd.push(odd),
                Err(syntax) => return Err(syntax),
                Ok(_) => {}
            }
            Ok(())
        });
        let document = document.map_err(Failure::from)?;
        // Reading to the end lets the connection be used again.
        let has_more = input.next_visible().is_some();
        if has_more || !document.is_list || !document.type_meta.kind.ends_with("List") {
            return Err(Failure::Garbled);
        }
        let head: Value = serde_json::from_slice(&document.head).map_err(|_| Failure::Garbled)?;
        let field = |name: &str| {
            head["metadata"][name]
                .as_str()
                .unwrap_or_default()
                .to_owned()
        };
        page.resource_version = field("resourceVersion");
        Ok((page, field("continue")))
    }
}

impl From<Stop> for Failure {
    fn from(stop: Stop) -> Self {
        match stop {
            Stop::Io(error) => error.into(),
            Stop::CutShort => Self::CutShort,
            Stop::Syntax { .. } | Stop::Limit { .. } => Self::Garbled,
        }
    }
}

impl Listing {
    /// False if an object had no readable name, so that any name might be its.
    pub(super) fn is_complete(&self) -> bool {
        self.odd
            .iter()
            .all(|odd| matches!(odd, InvalidObject::Shape { name: Some(_), .. }))
    }

    pub(super) fn report_odd_objects(&self, kind: &Kind, snapshot: &mut Snapshot) {
        for odd in &self.odd {
            if let InvalidObject::Shape {
                namespace,
                name: Some(name),
                ..
            } = odd
            {
                snapshot.coverage.mark_unreadable(&ObjectRef::new(
                    kind,
                    namespace.as_deref(),
                    name,
                ));
            }
        }
        if !self.odd.is_empty() {
            snapshot.add_failure(ReadFailure::InvalidObjects {
                kind: kind.clone(),
                count: self.odd.len(),
            });
        }
    }
}
