//! `skills.list()` and `skills.run()`. A skill that a cell calls gets a session of its own, within its caller's rights.

use std::path::Path;

use serde_json::{Map, Value, json};
use tabshell_ops::{Error, NoticeKind, Ops, Result};

use super::{Library, Skill, entry_cell, keep_evidence, take_result};
use crate::{Failure, SessionBuilder, codes};

const DEEPEST_NESTING: usize = 4;

pub fn list(ops: &Ops) -> Result<String> {
    let skills: Vec<_> = Library::usual(ops.files().working_folder()).list().into_iter().flatten().collect();
    serde_json::to_string(&skills).map_err(|cause| codes::BAD_SKILL.error(cause.to_string()))
}

pub async fn run(name: String, input: Map<String, Value>, settings: &SessionBuilder, ops: &Ops) -> Result<String> {
    let by_path = || match ops.files().readable(Path::new(&name))? {
        folder if folder.exists() => Skill::load(&folder),
        _ => Err(codes::NO_SKILL.error(format!("there is no skill {name:?}"))),
    };
    let skill = Library::usual(ops.files().working_folder()).find(&name).unwrap_or_else(by_path)?;
    Ok(run_confined(&skill, input, settings.clone(), ops).await?.to_string())
}

async fn run_confined(
    skill: &Skill,
    input: Map<String, Value>,
    mut settings: SessionBuilder,
    ops: &Ops,
) -> Result<Value> {
    if settings.skills.len() >= DEEPEST_NESTING {
        return Err(codes::BAD_SKILL.error(format!("skills may call each other only {DEEPEST_NESTING} deep")));
    }
    let mut cell = entry_cell(&skill.entry, skill.inputs.complete(input)?)?;
    cell.title = Some(format!("Skill {}", skill.name));
    // The caller is still using it.
    settings.lender = None;
    // A skill has only the rights that it declares, and the time that its caller has left.
    (settings.additions, settings.timeout) = Default::default();
    let approver = ops.approver();
    let mut settings = skill.confine(settings, Some(&*approver)).await?;
    let logins = ops.lend_logins(&skill.sites).await?;
    settings.borrowed_logins = Some(logins.clone());
    let session = settings.build()?;
    cell.approver = Some(approver);
    ops.journal().decision("noted", &format!("the script called the skill {}", skill.name));
    let mut ended = session.run(cell).await;
    let result = take_result(&mut ended);
    keep_evidence(&session, &mut ended).await;
    ended.notices.extend(session.close().await);
    // The skill has done its work, so this must not make it look as if it had not.
    if let Some(logins) = &logins
        && let Err(error) = ops.take_back_logins(logins).await
    {
        ops.notify(NoticeKind::Browser, format!("The profile did not get the skill's changes: {}", error.message));
    }
    // Other notices speak of tabs that the caller never had.
    let is_wanted = |kind| kind == NoticeKind::Policy || (kind == NoticeKind::Browser && logins.is_some());
    for notice in ended.notices.iter().filter(|notice| is_wanted(notice.kind)) {
        ops.notify(notice.kind, format!("In the skill {}: {}", skill.name, notice.text));
    }
    let error = ended.failure.map(|Failure { error, location, .. }| {
        let place = location.map(|at| format!(" at {}:{}", at.source, at.line)).unwrap_or_default();
        Error { message: format!("the skill {} failed{place}: {}", skill.name, error.message), ..error }
    });
    let mut reply = json!({ "output": ended.output, "error": error });
    if let Some(result) = result {
        reply["result"] = result;
    }
    Ok(reply)
}
