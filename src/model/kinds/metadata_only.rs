//! Kinds of which only the metadata is used. They are registered so that they need no discovery.

use crate::model::MetadataOnly;
use crate::model::registry::{ApiNames, register_kind};

register_kind!(NAMESPACE: MetadataOnly = ApiNames {
    group: "",
    version: "v1",
    kind: "Namespace",
    short_names: &["ns"],
    namespaced: false,
});

register_kind!(SERVICE: MetadataOnly = ApiNames {
    group: "",
    version: "v1",
    kind: "Service",
    short_names: &["svc"],
    namespaced: true,
});

register_kind!(ENDPOINTS: MetadataOnly = ApiNames {
    group: "",
    version: "v1",
    kind: "Endpoints",
    short_names: &["ep"],
    namespaced: true,
});

register_kind!(SERVICE_ACCOUNT: MetadataOnly = ApiNames {
    group: "",
    version: "v1",
    kind: "ServiceAccount",
    short_names: &["sa"],
    namespaced: true,
});

register_kind!(PERSISTENT_VOLUME_CLAIM: MetadataOnly = ApiNames {
    group: "",
    version: "v1",
    kind: "PersistentVolumeClaim",
    short_names: &["pvc"],
    namespaced: true,
});

register_kind!(PERSISTENT_VOLUME: MetadataOnly = ApiNames {
    group: "",
    version: "v1",
    kind: "PersistentVolume",
    short_names: &["pv"],
    namespaced: false,
});

register_kind!(CERTIFICATE_SIGNING_REQUEST: MetadataOnly = ApiNames {
    group: "certificates.k8s.io",
    version: "v1",
    kind: "CertificateSigningRequest",
    short_names: &["csr"],
    namespaced: false,
});

register_kind!(VOLUME_ATTACHMENT: MetadataOnly = ApiNames {
    group: "storage.k8s.io",
    version: "v1",
    kind: "VolumeAttachment",
    short_names: &[],
    namespaced: false,
});

register_kind!(CUSTOM_RESOURCE_DEFINITION: MetadataOnly = ApiNames {
    group: "apiextensions.k8s.io",
    version: "v1",
    kind: "CustomResourceDefinition",
    short_names: &["crd"],
    namespaced: false,
});
