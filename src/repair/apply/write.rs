//! The writes that add or change something.

use http::Method;
use serde_json::{Value, json};

use super::{Done, Writer, skipped};
use crate::client::{Call, Failure};
use crate::model::kinds::record::Record;
use crate::model::{MetadataOnly, ObjectRef, Resource, Text, annotation};
use crate::repair::restore::is_half_restored;
use crate::repair::{FIELD_MANAGER, Outcome, Step};

/// The answer to a patch of a Secret would hold its data.
const METADATA_ONLY: &str =
    "application/json;as=PartialObjectMetadata;g=meta.k8s.io;v=v1,application/json";

impl Writer<'_> {
    /// Returns the version that the write made.
    pub(super) fn send(&self, method: Method, path: String, body: &Value) -> Result<Text, Failure> {
        let manager = if method == Method::DELETE {
            ""
        } else {
            FIELD_MANAGER
        };
        let call = Call::write(method, path, body)
            .with("fieldManager", manager)
            .with("dryRun", if self.is_dry_run { "All" } else { "" });
        Ok(self
            .api
            .json::<MetadataOnly>(&call.accepting(METADATA_ONLY))?
            .metadata
            .resource_version)
    }

    /// Fails with 409 if the record is no longer at `version`, so that no acknowledgement is overwritten.
    pub(super) fn set_status(
        &self,
        namespace: Option<&str>,
        name: &str,
        version: &str,
        status: &Value,
    ) -> Result<(), Failure> {
        let path = format!(
            "{}/status",
            Record::kind_in(namespace)
                .resource()
                .object_path(namespace, name)
        );
        self.send(
            Method::PATCH,
            path,
            &json!({"metadata": {"resourceVersion": version}, "status": status}),
        )
        .map(drop)
    }

    pub(super) fn restore(&self, step: &Step, saved: &Value) -> Result<Done, Failure> {
        let kind = Record::kind_in(step.namespace.non_empty());
        let metadata = &saved["metadata"];
        let metadata = json!({"name": step.name, "labels": metadata["labels"], "annotations": metadata["annotations"]});
        let record = json!({"apiVersion": saved["apiVersion"], "kind": saved["kind"], "metadata": metadata, "spec": saved["spec"]});
        let version = match self.send(
            Method::POST,
            kind.resource().collection_path(step.namespace.non_empty()),
            &record,
        ) {
            Err(failure) if failure.is(409) => {
                let fresh = self.read_afresh([ObjectRef::new(
                    kind,
                    step.namespace.non_empty(),
                    &step.name,
                )])?;
                match fresh
                    .objects
                    .records()
                    .next()
                    .filter(|existing| is_half_restored(existing))
                {
                    Some(existing) => existing.metadata.resource_version.clone(),
                    None => return skipped("a record of that name exists again"),
                }
            }
            Err(failure) if failure.is(404) => {
                return Ok((
                    Outcome::Failed,
                    Some("its namespace or the CRD does not exist".into()),
                ));
            }
            outcome => outcome?,
        };
        // Status is a subresource, which a create drops.
        if saved["status"].is_null() || self.is_dry_run {
            return Ok((Outcome::Restored, None));
        }
        match self.set_status(
            step.namespace.non_empty(),
            &step.name,
            &version,
            &saved["status"],
        ) {
            Err(failure) if failure.is(404) || failure.is(409) => Ok((
                Outcome::Restored,
                Some("cloudcore has already acted on it".into()),
            )),
            Err(failure) if !failure.is_passing() => Ok((
                Outcome::Failed,
                Some(format!(
                    "created without its status, so it is wedged: {failure}"
                )),
            )),
            outcome => outcome.map(|()| (Outcome::Restored, None)),
        }
    }

    pub(super) fn reset(&self, step: &Step, version: &str) -> Result<Done, Failure> {
        match self.set_status(
            step.namespace.non_empty(),
            &step.name,
            version,
            &json!({"objectResourceVersion": "0"}),
        ) {
            Err(failure) if failure.is(404) || failure.is(409) => {
                skipped("the record has changed since the plan")
            }
            outcome => outcome.map(|()| (Outcome::Reset, None)),
        }
    }

    pub(super) fn annotate(
        &self,
        step: &Step,
        resource: &Resource,
        uid: &str,
    ) -> Result<Done, Failure> {
        // To the nanosecond, since the same value twice would make no new version. The UID is a precondition.
        let patch = json!({"metadata": {"uid": uid, "annotations": {annotation::RESYNC: jiff::Timestamp::now().to_string()}}});
        self.send(
            Method::PATCH,
            resource.object_path(step.namespace.non_empty(), &step.name),
            &patch,
        )
        .map(|_| (Outcome::Annotated, None))
    }
}
