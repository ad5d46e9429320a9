//! The commands for the browser itself that sessions send.

use std::collections::HashMap;
use std::sync::Arc;

use serde::Deserialize;
use serde_json::{Value, json};
use url::Url;

use super::Host;
use super::client::{Client, Command};
use super::holding::{TabFacts, Target};
use crate::backend::extension::relay::Relay;
use crate::codes;
use crate::error::Result;
use crate::json;
use crate::policy::{Pattern, Permission};

/// The permissions that extensions can give to sites, with the content setting of each.
const SETTINGS: [(&str, &str); 6] = [
    ("camera", "camera"),
    ("clipboard-read", "clipboard"),
    ("clipboard-write", "clipboard"),
    ("geolocation", "location"),
    ("microphone", "microphone"),
    ("notifications", "notifications"),
];

#[derive(Deserialize)]
#[serde(rename_all_fields = "camelCase")]
enum BrowserCommand {
    #[serde(rename = "Target.getTargets")]
    List {},
    #[serde(rename = "Target.createTarget")]
    Open {},
    #[serde(rename = "Target.attachToTarget")]
    Attach { target_id: String },
    #[serde(rename = "Target.detachFromTarget")]
    Detach { session_id: String },
    #[serde(rename = "Target.closeTarget")]
    Close { target_id: String },
    #[serde(rename = "Browser.cancelDownload")]
    CancelDownload { guid: String },
    #[serde(rename = "Browser.setPermission")]
    Grant { permission: Named, origin: Option<Url> },
    #[serde(rename = "Browser.resetPermissions")]
    Revoke {},
    #[serde(rename = "Storage.getCookies", alias = "Storage.setCookies", alias = "Storage.clearCookies")]
    Cookies {},
    #[serde(rename = "Tabshell.relay")]
    Relay(Relay),
}

#[derive(Deserialize)]
struct Named {
    name: String,
}

impl Host {
    pub(super) async fn answer(self: &Arc<Self>, client: &Arc<Client>, command: Command) {
        let asked = json::parse(&format!("{{{}:{}}}", Value::from(command.method.as_str()), command.params));
        let result = match asked {
            Err(_) => Err(codes::REFUSED.error(format!("Chrome does not let an extension use {}", command.method))),
            Ok(asked) => self.fulfil(client, asked, &command).await,
        };
        client.reply(command.id, result);
    }

    async fn fulfil(self: &Arc<Self>, client: &Arc<Client>, asked: BrowserCommand, command: &Command) -> Result<Value> {
        let touches_no_tab =
            matches!(asked, BrowserCommand::Relay(Relay::Name(_) | Relay::Fence(_) | Relay::HoldPopups(_)));
        if !touches_no_tab {
            self.state.lock().check_not_stopped()?;
        }
        match asked {
            BrowserCommand::List {} => return self.list().await,
            BrowserCommand::Open {} => return Ok(json!({ "targetId": self.open(client).await?.id })),
            BrowserCommand::Attach { target_id } => return self.attach(client, &target_id).await,
            BrowserCommand::Cookies {} => return self.in_any_tab(client, command).await,
            BrowserCommand::Detach { session_id } => {
                let tab = self.held_by(client, |hold| hold.session == session_id)?;
                self.release(tab).await;
            }
            BrowserCommand::Close { target_id } => {
                self.close(self.held_by(client, |hold| hold.target == target_id)?).await
            }
            BrowserCommand::CancelDownload { guid } => self.cancel_download(client, &guid),
            BrowserCommand::Grant { permission, origin } => self.grant(client, &permission.name, origin).await?,
            BrowserCommand::Revoke {} => self.revoke(client).await,
            BrowserCommand::Relay(Relay::HoldPopups(holds)) => {
                client.state.lock().holds_popups = holds;
                self.raise_rules().await?;
            }
            BrowserCommand::Relay(Relay::Fence(fence)) => {
                self.set_fence(client, fence.and(&client.requirements.fence())).await?;
            }
            BrowserCommand::Relay(Relay::History { text, from, to, most }) => {
                client.requirements.check(Permission::History, None)?;
                let search = json!([{ "text": text, "startTime": from, "endTime": to, "maxResults": most }]);
                return self.extension.call("history.search", search).await;
            }
            BrowserCommand::Relay(Relay::Step { target_id, step }) => {
                let tab = self.held_by(client, |hold| hold.target == target_id)?;
                let mut state = self.state.lock();
                state.holds.entry(tab).and_modify(|hold| hold.step = step);
                self.publish(&mut state);
            }
            BrowserCommand::Relay(Relay::ShownFile { target_id, url }) => {
                client.requirements.check(Permission::Access, Pattern::origin_of(&url).as_ref())?;
                let tab = self.held_by(client, |hold| hold.target == target_id)?;
                return self.extension.call("shownFile", json!([tab, url])).await;
            }
            BrowserCommand::Relay(Relay::UnlistDownload(guid)) => self.unlist_download(client, &guid),
            BrowserCommand::Relay(Relay::Name(name)) => self.name(client, name).await,
            BrowserCommand::Relay(Relay::Disown(target)) => {
                self.disown(self.held_by(client, |hold| hold.target == target)?).await?;
            }
            BrowserCommand::Relay(Relay::Shelter { target_id, shelter }) => {
                return Ok(self.shelter(self.held_by(client, |hold| hold.target == target_id)?, shelter).await?.into());
            }
            BrowserCommand::Relay(Relay::PutBehind(target)) => {
                self.put_dialog_behind(self.held_by(client, |hold| hold.target == target)?).await?;
            }
            BrowserCommand::Relay(Relay::Own { target_id, closes }) => {
                let tab = self.held_by(client, |hold| hold.target == target_id)?;
                tokio::try_join!(self.own(client, tab, closes), self.let_load(tab))?;
            }
        }
        Ok(json!({}))
    }

    /// Every tab, most recently used first. None is attached to or woken.
    async fn list(&self) -> Result<Value> {
        #[derive(Deserialize)]
        struct Group {
            id: i64,
            title: Option<String>,
        }
        let (mut tabs, targets, groups) = tokio::try_join!(
            self.extension.call::<Vec<TabFacts>>("tabs.query", json!([{}])),
            self.targets(),
            self.extension.call::<Vec<Group>>("tabGroups.query", json!([{}])),
        )?;
        tabs.retain(|tab| !super::cover::is_cover(tab));
        tabs.sort_by(|one, other| other.last_accessed.total_cmp(&one.last_accessed));
        let targets: HashMap<_, _> = targets.into_iter().map(|Target { id, tab_id }| (tab_id, id)).collect();
        let describe = |tab: TabFacts| {
            let group = groups.iter().find(|group| group.id == tab.group_id);
            Some(json!({
                "targetId": targets.get(&Some(tab.id))?,
                "type": "page",
                "title": tab.title,
                "url": tab.address(),
                "tabGroup": group.and_then(|group| group.title.as_ref()),
                "lastOpened": tab.last_accessed,
            }))
        };
        Ok(json!({ "targetInfos": tabs.into_iter().filter_map(describe).collect::<Vec<_>>() }))
    }

    /// An extension reaches the whole cookie jar only through a tab.
    async fn in_any_tab(self: &Arc<Self>, client: &Arc<Client>, command: &Command) -> Result<Value> {
        client.requirements.check(Permission::Cookies, None)?;
        let send = async |tab| {
            let args = (json!({ "tabId": tab }), &command.method, &command.params);
            self.extension.call::<Option<Value>>("debugger.sendCommand", args).await.map(|it| it.unwrap_or(json!({})))
        };
        if let Ok(tab) = self.held_by(client, |hold| hold.is_attached) {
            return send(tab).await;
        }
        let spare = self.open(client).await?.tab_id.unwrap_or_default();
        let result = async { self.attach_debugger(spare).await.and(send(spare).await) }.await;
        self.close(spare).await;
        result
    }

    async fn grant(&self, client: &Client, permission: &str, origin: Option<Url>) -> Result<()> {
        let (_, setting) = SETTINGS.iter().find(|(name, _)| *name == permission).ok_or_else(|| {
            codes::REFUSED.error(format!("Chrome does not let an extension grant the permission {permission:?}"))
        })?;
        if origin.is_none() && ["camera", "microphone"].contains(setting) {
            let message = format!("Chrome lets an extension grant the permission {permission:?} only to one origin");
            return Err(codes::REFUSED.error(message).with_hint("Pass { origin } to grantPermissions()."));
        }
        client.state.lock().has_granted_permissions = true;
        // A pattern without a port stands for every port.
        let only = |url: Url| {
            let (host, port) = (url.host_str().unwrap_or_default(), url.port_or_known_default().unwrap_or_default());
            format!("{}://{host}:{port}/*", url.scheme())
        };
        let sites = origin.map_or_else(|| "<all_urls>".to_owned(), only);
        let rule = json!([{ "primaryPattern": sites, "setting": "allow" }]);
        self.extension.call(&format!("contentSettings.{setting}.set"), rule).await
    }

    /// This clears the extension's own layer of settings, and leaves the user's as they were.
    pub(super) async fn revoke(&self, client: &Client) {
        if std::mem::take(&mut client.state.lock().has_granted_permissions) {
            for (_, setting) in SETTINGS {
                // A browser that lacks one of them has none of it to clear.
                let _ = self.extension.call::<()>(&format!("contentSettings.{setting}.clear"), json!([{}])).await;
            }
        }
    }
}
