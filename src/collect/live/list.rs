//! One list, page by page, parsed while it arrives.

use kube::api::ListParams;
use serde_json::Value;

use super::{Query, Reader};
use crate::client::{Request, RequestError};
use crate::collect::input::{Input, Stop};
use crate::collect::{json, protobuf};
use crate::model::kinds::pod::POD;
use crate::model::{InvalidObject, Kind, Meta, ObjectRef, Text};
use crate::progress::{Silent, Task};
use crate::snapshot::{Objects, ReadFailure, Snapshot};

pub(super) const PAGE_SIZE: u32 = 500;
/// A list that has expired this often between its pages is requested in one piece.
const PAGED_ATTEMPTS: usize = 2;

const METADATA_ONLY: &str = "application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1";
/// Accepts whole objects too, because some aggregated APIs cannot send metadata alone. Never used
/// for Secrets and ConfigMaps.
const METADATA_IF_POSSIBLE: &str =
    "application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1,application/json";

/// The result of a list, or of one of its pages.
#[derive(Clone, Default)]
pub struct Listing {
    pub objects: Objects,
    pub resource_version: Option<Text>,
    invalid: Vec<InvalidObject>,
}

struct Page {
    listing: Listing,
    continue_token: Option<Text>,
}

impl Reader<'_> {
    /// Lists the objects, sorted. If any object cannot be parsed, the whole list fails.
    pub fn fetch(&self, query: &Query) -> Result<Listing, RequestError> {
        let mut listing = self.list(query, &Silent, &|_| true)?;
        if !listing.invalid.is_empty() {
            return Err(RequestError::InvalidResponse);
        }

        listing.objects.sort();
        Ok(listing)
    }

    /// Lists the objects, and keeps those that pass `keep`. Advances `task` for every object.
    pub(super) fn list(
        &self,
        query: &Query,
        task: &dyn Task,
        keep: &dyn Fn(&Meta) -> bool,
    ) -> Result<Listing, RequestError> {
        let Some(follower) = self.follower.filter(|_| query.cached) else {
            return self.list_from_server(query, task, keep);
        };
        let fetch = |query: &Query| self.list_from_server(query, task, &|_| true);
        let mut listing = follower.list(query, fetch)?;
        listing.objects.retain(|_, meta| keep(meta));
        Ok(listing)
    }

    fn list_from_server(
        &self,
        query: &Query,
        task: &dyn Task,
        keep: &dyn Fn(&Meta) -> bool,
    ) -> Result<Listing, RequestError> {
        for _ in 0..PAGED_ATTEMPTS {
            match self.list_pages(query, Some(PAGE_SIZE), task, keep) {
                // The server no longer has the version of the pages read so far, so start again.
                Err(error) if error.is_expired() => {}
                result => return result,
            }
        }
        self.list_pages(query, None, task, keep)
    }

    fn list_pages(
        &self,
        query: &Query,
        page_size: Option<u32>,
        task: &dyn Task,
        keep: &dyn Fn(&Meta) -> bool,
    ) -> Result<Listing, RequestError> {
        let mut listing = Listing::default();
        let mut token = None;

        loop {
            let request = self.page_request(query, page_size, token.as_deref())?;
            let mut page = self.client.stream(&request, |body| {
                self.parse_page(query.kind(), &mut Input::new(body), task)
            })?;

            page.listing.objects.retain(|_, meta| keep(meta));
            listing.objects.merge(page.listing.objects);
            listing.invalid.append(&mut page.listing.invalid);
            listing.resource_version = page.listing.resource_version;

            if page.continue_token.is_none() {
                return Ok(listing);
            }
            // A server that repeats its token would be followed for ever.
            if page.continue_token == token {
                return Err(RequestError::InvalidResponse);
            }
            token = page.continue_token;
        }
    }

    fn page_request(
        &self,
        query: &Query,
        page_size: Option<u32>,
        token: Option<&str>,
    ) -> Result<Request, RequestError> {
        let params = ListParams {
            field_selector: query.field_selector(),
            label_selector: query.label_selector(),
            limit: page_size,
            continue_token: token.map(String::from),
            ..ListParams::default()
        };
        let mut request = Request::list(&query.path(), &params, self.deadline)?;

        if query.cached && token.is_none() {
            request = request.allowing_cache();
        }

        if query.metadata_only {
            request = request.accept(if query.kind().is_core() {
                METADATA_ONLY
            } else {
                METADATA_IF_POSSIBLE
            });
        } else if *query.kind() == POD {
            request = request.accept(protobuf::ACCEPT);
        }
        Ok(request)
    }

    fn parse_page(
        &self,
        kind: &Kind,
        input: &mut Input,
        task: &dyn Task,
    ) -> Result<Page, RequestError> {
        let mut listing = Listing::default();
        if *kind == POD && protobuf::is_next(input) {
            let pods = listing.objects.of_mut(&POD);
            let head = protobuf::pod_list(input, |pod| {
                task.advance();
                match pod {
                    Ok(pod) => _ = pods.push(pod),
                    Err(invalid) => listing.invalid.push(invalid),
                }
            })?;
            listing.resource_version = head.resource_version;
            return Ok(Page {
                listing,
                continue_token: head.continue_token,
            });
        }

        let keeps_json = self.keeps_whole_records && kind.is_record();
        let mut on_item = |item: &[u8]| {
            task.advance();
            let added = if keeps_json {
                listing.objects.add_whole_record(item)
            } else {
                listing.objects.add(kind, item).map(drop)
            };

            // An object of the wrong shape is only left out. Broken JSON fails the whole list.
            if let Err(invalid @ InvalidObject::Shape { .. }) = added {
                listing.invalid.push(invalid);
                return Ok(());
            }
            added
        };

        let document = json::document(input, &mut |_, item| on_item(item))?;

        // Reading to the end also lets the connection be used again.
        let has_trailing_data = input.next_visible().is_some();
        if has_trailing_data || !document.is_list || !document.type_meta.kind.ends_with("List") {
            return Err(RequestError::InvalidResponse);
        }

        let head: Value =
            serde_json::from_slice(&document.head).map_err(|_| RequestError::InvalidResponse)?;
        let field = |name: &str| head["metadata"][name].as_str().and_then(Text::optional);
        listing.resource_version = field("resourceVersion");

        Ok(Page {
            listing,
            continue_token: field("continue"),
        })
    }
}

impl Listing {
    /// The version from which a watch can go on. `None` if an object could not be understood,
    /// because only a new list shows when that is over.
    pub(super) fn version_to_watch(&self) -> Option<Text> {
        self.resource_version
            .clone()
            .filter(|_| self.invalid.is_empty())
    }

    /// Whether the list can show that an object is absent. False if an object had no readable name,
    /// because that object could have any name.
    pub(super) fn is_complete(&self) -> bool {
        self.invalid
            .iter()
            .all(|invalid| matches!(invalid, InvalidObject::Shape { name: Some(_), .. }))
    }

    /// Adds the objects, and marks those that could not be understood as unknown.
    ///
    /// Mark the coverage first: marking an object as requested forgets that it was unreadable.
    pub(super) fn add_to(self, snapshot: &mut Snapshot, kind: &Kind) {
        for invalid in &self.invalid {
            if let InvalidObject::Shape {
                namespace,
                name: Some(name),
                ..
            } = invalid
            {
                snapshot.coverage.mark_unreadable(&ObjectRef::new(
                    kind,
                    namespace.as_deref(),
                    name,
                ));
            }
        }
        if !self.invalid.is_empty() {
            snapshot.add_failure(ReadFailure::InvalidObjects {
                kind: kind.clone(),
                count: self.invalid.len(),
            });
        }

        snapshot.objects.merge(self.objects);
    }
}

impl From<Stop> for RequestError {
    fn from(stop: Stop) -> Self {
        match stop {
            Stop::Io(error) => error.into(),
            Stop::CutShort => Self::Truncated,
            Stop::Syntax { .. } | Stop::Limit { .. } => Self::InvalidResponse,
        }
    }
}
