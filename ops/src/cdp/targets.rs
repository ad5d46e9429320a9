//! Listing the browser's targets, and being attached to new ones.

use serde::Deserialize;

use super::events::TargetInfo;
use super::{CdpSession, target};
use crate::error::Result;

/// The reply to `Target.getTargetInfo`.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Found {
    pub target_info: TargetInfo,
}

/// Makes the browser attach us to each new target of these kinds, and hold it until we let it run.
pub fn auto_attach(kinds: &[&str]) -> target::SetAutoAttachParams {
    target::SetAutoAttachParams {
        flatten: Some(true),
        filter: Some(filter(kinds)),
        ..target::SetAutoAttachParams::new(true, true)
    }
}

pub fn filter(kinds: &[&str]) -> target::TargetFilter {
    let entries = kinds.iter().map(|kind| target::FilterEntry { r#type: Some((*kind).into()), exclude: None });
    target::TargetFilter::new(entries.collect::<Vec<_>>())
}

/// Asks at once.
pub fn list(
    root: &CdpSession,
    filter: Option<target::TargetFilter>,
) -> impl Future<Output = Result<Vec<TargetInfo>>> + use<> {
    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct Targets {
        target_infos: Vec<TargetInfo>,
    }
    let reply = root.send(target::GetTargetsParams { filter });
    async { Ok(reply.read::<Targets>().await?.target_infos) }
}
