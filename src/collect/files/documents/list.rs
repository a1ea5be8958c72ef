//! Lists: the type of their items, and what a whole list shows to be absent.

use std::mem;

use serde_json::Value;

use super::{Documents, Position, head_of};
use crate::collect::files::captures::Capture;
use crate::collect::files::place::{ExpectedList, Layout, Role};
use crate::collect::json::{Document, TypeMeta};
use crate::model::kinds::pod::POD;
use crate::model::{Namespaces, ObjectRef, Text};
use crate::snapshot::FileProblem;

impl Documents<'_> {
    /// The type of a list item. It comes from the item itself, or else from the list's kind, or
    /// else from the file's path.
    pub(super) fn type_of_item(&self, list: &TypeMeta, item: &[u8]) -> Option<TypeMeta> {
        let own = TypeMeta::of(item);
        if own.has_kind() {
            return Some(own);
        }

        if let Some(kind) = list.kind.strip_suffix("List").and_then(Text::optional) {
            return Some(TypeMeta {
                api_version: list.api_version.clone(),
                kind,
            });
        }

        let Role::List(ExpectedList { resource, .. }) = &self.place.role else {
            return None;
        };
        Some(TypeMeta {
            api_version: resource.api_version.clone(),
            kind: resource.kind.name.clone(),
        })
    }

    pub(super) fn end_list(&mut self, document: &Document) {
        let is_one_page = has_next_page(document);
        if is_one_page {
            self.gathered
                .add_problem(&self.place.name, FileProblem::OnePageOfList);
        }

        // This function gets every JSON array, including arrays that hold no API objects.
        let is_api_list = document.type_meta.is_list() || !self.in_list.is_empty();
        for item in mem::take(&mut self.untyped_items) {
            if let Some(type_meta) = self.type_of_item(&document.type_meta, &item) {
                // The syntax was checked when the item was put aside.
                let _ = self.add_object(&type_meta, &item, Position::InList);
            } else if is_api_list {
                self.leave_out_item_without_kind(&item);
            }
        }

        if is_api_list || matches!(self.place.role, Role::List(_)) {
            self.has_list = true;
        }

        let tally = mem::take(&mut self.in_list);
        let objects = mem::take(&mut self.list_items);
        let coverage = tally.coverage(&self.gathered.snapshot.catalog, 1);
        if tally.looks_like_a_dump() && !is_one_page {
            self.gathered
                .captures
                .push(Capture::of_dump(&self.place.name, objects, coverage));
            return;
        }

        self.gathered.has_unconfirmed_objects |= is_api_list;
        self.gathered.snapshot.objects.merge(objects);
        if is_one_page {
            return;
        }
        self.gathered.snapshot.coverage.merge(coverage);
        if let Role::List(expected) = &self.place.role
            && tally.fits(expected)
        {
            self.mark_listed_by_path(expected);
        }
    }

    /// Marks as listed the kind and namespace that the file's path names. This works even for an
    /// empty list.
    fn mark_listed_by_path(&mut self, list: &ExpectedList) {
        let kind = &list.resource.kind;
        let namespaces = Namespaces::around(list.namespace.as_deref());
        self.gathered
            .snapshot
            .coverage
            .mark_listed(kind, namespaces);

        if list.layout == Layout::SupportBundle
            && *kind == POD
            && let Some(namespace) = &list.namespace
        {
            self.gathered.bundle.namespaces.insert(namespace.clone());
        }
    }

    /// Leaves out an item that has no kind. The item could be of any kind in its list, so for each
    /// of these kinds an object with the item's name counts as unreadable, not as absent.
    fn leave_out_item_without_kind(&mut self, item: &[u8]) {
        const REASON: &str = "it has no kind";

        let item: Value = serde_json::from_slice(item).unwrap_or(Value::Null);
        let metadata = |field: &str| item["metadata"][field].as_str().and_then(Text::optional);
        let namespace = metadata("namespace");
        let Some(name) = metadata("name") else {
            self.leave_out("an item", REASON);
            return;
        };

        for kind in self.in_list.kinds() {
            let object = ObjectRef::new(kind, namespace.as_deref(), &name);
            self.gathered.snapshot.coverage.mark_unreadable(&object);
        }
        self.leave_out(&name, REASON);
    }
}

fn has_next_page(list: &Document) -> bool {
    head_of(list)["metadata"]["continue"]
        .as_str()
        .is_some_and(|token| !token.is_empty())
}
