//! Accessors that give `""` for "none". They go when their last caller has moved to `Option`.

use super::kinds::pod::Pod;
use super::kinds::record::Record;
use super::{Kind, ObjectRef};

impl Pod {
    #[deprecated = "use node_name"]
    pub fn node(&self) -> &str {
        self.node_name().unwrap_or_default()
    }
}

impl Record {
    #[deprecated = "use node_name"]
    pub fn node(&self) -> &str {
        self.node_name().unwrap_or_default()
    }

    #[deprecated = "use object_uid"]
    pub fn uid_or_empty(&self) -> &str {
        self.object_uid().unwrap_or_default()
    }
}

impl ObjectRef {
    #[deprecated = "use new with a Kind"]
    pub fn spelled(kind: &str, namespace: Option<&str>, name: &str) -> Self {
        Self::new(&Kind::named(kind), namespace, name)
    }
}
