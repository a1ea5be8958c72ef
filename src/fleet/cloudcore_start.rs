//! What would go wrong if cloudcore started now.
//!
//! cloudcore reads its settings and its Secrets only at its start. So even if cloudcore runs well,
//! its next restart can take the whole fleet offline.

use super::{CrdUse, Fleet, MissingPermission, PermissionUse};
use crate::kubeedge::fault::{Fault, ListenFault};
use crate::model::kinds::secret::{
    AUTHORITY_SECRET, CLOUDCORE_SECRETS, SECRET, SERVER_SECRET, STREAM_SECRET, TOKEN_SECRET,
};
use crate::model::settings::BadKey;
use crate::model::{HasMeta, ObjectRef};
use crate::snapshot::Lookup;

#[derive(Clone, Debug, PartialEq)]
pub enum StartObstacle {
    BadSetting(BadKey),
    /// cloudcore's log says that it exited because of its settings.
    DiedOfSettings,
    /// cloudcore would make a new certificate authority, which no node knows.
    AuthorityMissing,
    /// A Secret or a ConfigMap that cloudcore's pod mounts is missing.
    MountMissing(ObjectRef),
    CrashingDevice(ObjectRef),
    CrdMissing(String),
    PermissionMissing(MissingPermission),
}

impl Fleet<'_> {
    pub fn start_obstacles(&self) -> &[StartObstacle] {
        self.start_obstacles.get_or_init(|| {
            let mut obstacles = self.obstacles_in_settings();

            if self.authority_secret().is_absent() {
                obstacles.push(StartObstacle::AuthorityMissing);
            }
            obstacles.extend(
                self.missing_mounts()
                    .into_iter()
                    .map(StartObstacle::MountMissing),
            );

            let crashing = self
                .devices()
                .filter(|device| self.crashes_cloudcore(device));
            obstacles
                .extend(crashing.map(|device| StartObstacle::CrashingDevice(device.reference())));

            let crds = self.missing_crds().into_keys();
            let fatal = crds.filter(|name| self.use_of_crd(name) <= CrdUse::Authorization);
            obstacles.extend(fatal.map(StartObstacle::CrdMissing));

            // A restart changes nothing for impersonation, which is checked for each request.
            let mut permissions = self.missing_permissions();
            permissions.retain(|missing| {
                let needed_for = self.use_of_permission(missing);
                needed_for.is_needed() && needed_for != PermissionUse::Impersonation
            });
            obstacles.extend(
                permissions
                    .into_iter()
                    .map(StartObstacle::PermissionMissing),
            );
            obstacles
        })
    }

    /// Whether the Secret `casecret` exists. The Secret counts as absent only if some node depends
    /// on it.
    pub fn authority_secret(&self) -> Lookup<()> {
        let snapshot = self.snapshot;
        let find = |name| snapshot.find(&snapshot.cloudcore.secret(name));

        // A vendor's build may keep the Secret in the namespace of cloudcore's pods.
        let beside_pods = ObjectRef::new(
            &SECRET,
            Some(snapshot.cloudcore.namespace()),
            AUTHORITY_SECRET,
        );
        if find(AUTHORITY_SECRET).is_present() || snapshot.find(&beside_pods).is_present() {
            return Lookup::Present(());
        }

        let has_had_authority = snapshot.edge_nodes().next().is_some();
        if find(AUTHORITY_SECRET).is_absent()
            && has_had_authority
            && self.has_whole_list_of_secrets()
        {
            Lookup::Absent
        } else {
            Lookup::Unknown
        }
    }

    /// People save a few Secrets by name or by label, and such a file proves nothing absent. A whole
    /// list has Secrets of two of these three sorts: cloudcore's own, the chart's, and any other.
    fn has_whole_list_of_secrets(&self) -> bool {
        let snapshot = self.snapshot;
        let has = |name| snapshot.find(&snapshot.cloudcore.secret(name)).is_present();
        let mut all = snapshot.objects.of(&SECRET).iter();

        let has_own = [AUTHORITY_SECRET, SERVER_SECRET, TOKEN_SECRET]
            .into_iter()
            .any(has);
        let has_other = all.any(|secret| !CLOUDCORE_SECRETS.contains(&secret.name()));
        if snapshot.confirmed {
            return has_own || snapshot.cloudcore_pods().next().is_some();
        }
        [has_own, has(STREAM_SECRET), has_other]
            .into_iter()
            .filter(|has| *has)
            .count()
            >= 2
    }

    fn obstacles_in_settings(&self) -> Vec<StartObstacle> {
        let settings = self.snapshot.cloudcore_settings();
        let bad_keys = settings.into_iter().flat_map(|settings| &settings.bad_keys);
        let mut obstacles: Vec<_> = bad_keys.cloned().map(StartObstacle::BadSetting).collect();

        let deaths = self.logged(|fault| {
            matches!(
                fault,
                Fault::File(_) | Fault::Listen(ListenFault::NoAdvertiseAddress)
            )
        });
        if obstacles.is_empty() && deaths.iter().any(|logged| logged.is_from_cloudcore()) {
            obstacles.push(StartObstacle::DiedOfSettings);
        }
        obstacles
    }

    fn missing_mounts(&self) -> Vec<ObjectRef> {
        let installation = self.installation();
        let uses = installation
            .next_pod_spec()
            .into_iter()
            .flat_map(|spec| spec.config_uses());

        let mut missing: Vec<_> = uses
            .filter(|used| !used.optional && used.name != super::pod_trouble::ROOT_CA)
            .map(|used| ObjectRef::new(used.kind, Some(installation.namespace), used.name))
            .filter(|object| self.snapshot.find(object).is_absent())
            .collect();
        missing.sort();
        missing.dedup();

        if !self.has_whole_list_of_secrets() {
            missing.retain(|object| object.kind != SECRET);
        }
        missing
    }
}
