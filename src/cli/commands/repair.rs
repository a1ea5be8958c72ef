//! What the three repairs share: show the plan, ask, carry it out, and say what came of it.

use serde_json::Value;

use crate::cli::terminal;
use crate::cli::{DryRun, Format, RepairFlags};
use crate::client::{Api, Call};
use crate::error::{Error, Exit, Result};
use crate::model::Text;
use crate::model::kinds::metadata_only::NAMESPACE;
use crate::output;
use crate::repair::apply::Writer;
use crate::repair::{ClusterId, Plan};

pub fn cluster_id(api: &Api) -> Result<ClusterId> {
    let server = api.target.server();
    let uid = match api.json::<Value>(&Call::get(
        NAMESPACE.resource().object_path(None, "kube-system"),
    )) {
        Ok(namespace) => namespace["metadata"]["uid"].as_str().map(Text::from),
        Err(failure) if failure.is(403) || failure.is(404) => None,
        Err(failure) => return Err(failure.fatal(&server)),
    };
    Ok(ClusterId {
        uid,
        server: server.into(),
        context: api.target.origin.label.as_str().into(),
    })
}

/// `writer` is `None` for files, from which a repair can only be planned. `prepare` runs once the user has agreed.
pub fn conduct(
    plan: &mut Plan,
    flags: &RepairFlags,
    writer: Option<Writer>,
    prepare: impl FnOnce(&mut Plan) -> Result<()>,
) -> Result<Exit> {
    if writer.is_none()
        && plan.has_work()
        && flags.dry_run != DryRun::Client
        && (flags.yes || flags.dry_run == DryRun::Server)
    {
        return Err(Error::new(
            "with -f or --demo a repair can only be planned",
            "use --dry-run, or run it on the cluster",
        ));
    }
    plan.server = writer.as_ref().map(Writer::server);
    plan.dry_run = writer.is_none() || flags.dry_run != DryRun::None;
    let (is_for_people, is_wide) = (
        matches!(flags.output, Format::Table | Format::Wide),
        flags.output == Format::Wide,
    );
    if is_for_people {
        terminal::print(output::plan::plan(plan, is_wide))?;
    } else if !plan.dry_run {
        terminal::say_styled(&output::plan::plan(plan, is_wide));
    }
    let writer = writer.filter(|_| plan.has_work() && flags.dry_run != DryRun::Client);
    if let Some(mut writer) = writer {
        writer.is_dry_run = plan.dry_run;
        if !plan.dry_run {
            ask(flags)?;
            prepare(plan)?;
        }
        writer.apply(plan)?;
        if is_for_people {
            terminal::print(output::plan::outcome(plan, is_wide))?;
        }
    }
    if plan.dry_run && plan.has_work() {
        terminal::say("This is only a plan: nothing was changed.");
    }
    match flags.output {
        Format::Json => terminal::print(output::json(plan))?,
        Format::Yaml => terminal::print(output::yaml(plan))?,
        Format::Table | Format::Wide => {}
    }
    Ok(plan.exit())
}

fn ask(flags: &RepairFlags) -> Result<()> {
    match if flags.yes {
        Some(true)
    } else {
        terminal::confirm("\nGo ahead?")
    } {
        Some(true) => Ok(()),
        Some(false) => Err(Error::new(
            "the plan was declined, and nothing was changed",
            "answer y to carry it out",
        )),
        None => Err(Error::new(
            "there is no terminal to ask on, so nothing was changed",
            "add --yes to go ahead, or --dry-run to see only the plan",
        )),
    }
}
