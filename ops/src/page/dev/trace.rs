//! The events of a trace, less what is not of this tab or is of a refused site.

use std::borrow::Cow;
use std::collections::{HashMap, HashSet};

use regex::Captures;
use serde::Deserialize;
use serde_json::value::RawValue;
use serde_json::{Value, json};

use super::ADDRESS;
use crate::error::Result;
use crate::page::Driver;
use crate::policy::refusal;
use crate::tab::profiling::TIMELINE;
use crate::text::without_tokens;
use crate::{codes, json};

pub(super) const STARTED: &str = "TracingStartedInBrowser";

#[derive(Deserialize)]
pub(super) struct TraceEvent<'a> {
    #[serde(borrow, default)]
    pub name: Cow<'a, str>,
    #[serde(default)]
    pub pid: i64,
    #[serde(default)]
    pub tid: i64,
    /// In microseconds, like `dur`.
    #[serde(default)]
    pub ts: f64,
    #[serde(default)]
    pub dur: f64,
    #[serde(default)]
    pub id: Value,
    #[serde(borrow)]
    args: Option<&'a RawValue>,
}

impl TraceEvent<'_> {
    pub fn args(&self) -> Value {
        self.args.and_then(|args| json::parse(args.get()).ok()).unwrap_or_default()
    }

    /// The frames that it shows in a process, as `TracingStartedInBrowser` lists them.
    fn frames(&self) -> Vec<Value> {
        let mut data = match &*self.name {
            STARTED | "FrameCommittedInBrowser" | "CommitLoad" => self.args()["data"].take(),
            _ => return Vec::new(),
        };
        let Some(fields) = data.as_object_mut() else { return Vec::new() };
        fields.entry("processId").or_insert(self.pid.into());
        data["frames"].as_array().cloned().unwrap_or_else(|| vec![data])
    }
}

fn edited(event: &str, list: &str, edit: impl FnOnce(&mut Vec<Value>)) -> Cow<'static, str> {
    let mut event: Value = json::parse(event).unwrap_or_default();
    if let Some(list) = event.pointer_mut(list).and_then(Value::as_array_mut) {
        edit(list);
    }
    event.to_string().into()
}

/// The ids of the frames that an event's JSON names.
fn frames_named_in(text: &str) -> impl Iterator<Item = &str> {
    text.split("\"frame\":\"").skip(1).filter_map(|rest| rest.split('"').next()).filter(|id| !id.is_empty())
}

impl Driver<'_> {
    /// The JSON text of each event that scripts may have. The browser traces more processes than the tab's.
    pub(super) fn permitted_events<'a>(&self, trace: &'a str) -> Result<Vec<Cow<'a, str>>> {
        #[derive(Deserialize)]
        #[serde(rename_all = "camelCase")]
        struct File<'a> {
            #[serde(borrow)]
            trace_events: Vec<&'a RawValue>,
        }
        let file: File = serde_json::from_str(trace)
            .map_err(|cause| codes::GARBLED.error(format!("the trace cannot be read: {cause}")))?;
        let events: Vec<_> = file
            .trace_events
            .iter()
            .filter_map(|it| Some((it.get(), serde_json::from_str::<TraceEvent>(it.get()).ok()?)))
            .collect();
        let has_start = events.iter().any(|(_, event)| event.name == STARTED);
        let start = (!has_start).then(|| self.start_event(&events));
        let told = events.iter().flat_map(|(_, event)| event.frames());
        let told = told
            .chain(start.iter().flat_map(|it| it["args"]["data"]["frames"].as_array().cloned().unwrap_or_default()));
        let (frames, processes) = self.permitted_frames(told)?;
        let is_open = self.browser.policy.is_open();
        let permitted = events.into_iter().filter_map(|(text, event)| {
            let is_of_tab = processes.contains(&event.pid)
                || ["FrameCommittedInBrowser", "thread_name", "process_name"].contains(&&*event.name);
            let names_refused = || !is_open && ADDRESS.find_iter(text).any(|url| self.is_refused_address(url.as_str()));
            match &*event.name {
                STARTED => Some(edited(text, "/args/data/frames", |listed| {
                    listed.retain(|frame| frame["frame"].as_str().is_some_and(|id| frames.contains(id)));
                })),
                _ if !is_of_tab || frames_named_in(text).any(|id| !frames.contains(id)) => None,
                "ProfileChunk" if names_refused() => Some(edited(text, "/args/data/cpuProfile/nodes", |nodes| {
                    let is_refused = |node: &&mut Value| {
                        node["callFrame"]["url"].as_str().is_some_and(|url| self.is_refused_address(url))
                    };
                    nodes
                        .iter_mut()
                        .filter(is_refused)
                        .for_each(|node| node["callFrame"] = json!({ "functionName": "(refused)", "scriptId": 0 }));
                })),
                _ => (!names_refused()).then_some(text.into()),
            }
        });
        Ok(start.map(|start| start.to_string().into()).into_iter().chain(permitted).collect())
    }

    /// The tab's frames that have shown no refused page, and their processes.
    fn permitted_frames(&self, told: impl Iterator<Item = Value>) -> Result<(HashSet<String>, HashSet<i64>)> {
        let (refused, allowed): (Vec<_>, Vec<_>) =
            told.partition(|it| self.is_refused_address(it["url"].as_str().unwrap_or_default()));
        if refused.iter().any(|frame| frame["frame"] == self.tab.main_frame) {
            return Err(refusal(codes::DENIED, "the tab showed a refused page during the profile"));
        }
        let state = self.tab.state.lock();
        let is_permitted = |id: &String| {
            (*id == self.tab.main_frame || state.frame_history.contains(id))
                && refused.iter().all(|frame| frame["frame"] != *id)
                && state.frames.get(id).is_none_or(|frame| !frame.is_refused(&self.browser.policy))
        };
        let placed =
            allowed.iter().filter_map(|it| Some((it["frame"].as_str()?.to_owned(), it["processId"].as_i64()?)));
        Ok(placed.filter(|(id, _)| is_permitted(id)).unzip())
    }

    /// An extension gets no events of the browser's own process, and DevTools finds the page by this one.
    fn start_event(&self, events: &[(&str, TraceEvent<'_>)]) -> Value {
        let mut processes = HashMap::new();
        for (text, event) in events {
            frames_named_in(text).for_each(|id| _ = processes.entry(id).or_insert(event.pid));
        }
        let state = self.tab.state.lock();
        let frames = state.frames.iter().filter_map(|frame| {
            let (process, is_main) = (processes.get(&*frame.id)?, frame.parent.is_none());
            Some(json!({ "frame": frame.id, "parent": frame.parent, "url": frame.url, "name": "", "processId": process, "isInPrimaryMainFrame": is_main, "isOutermostMainFrame": is_main }))
        });
        let time = events.iter().map(|(_, event)| event.ts).filter(|time| *time > 0.0).reduce(f64::min);
        let args = json!({ "data": { "frames": frames.collect::<Vec<_>>(), "persistentIds": true } });
        json!({ "name": STARTED, "cat": TIMELINE, "ph": "I", "s": "t", "pid": 0, "tid": 0, "ts": time.unwrap_or(0.0), "args": args })
    }

    /// A trace is passed around, so it holds no typed secret and no token.
    pub(super) fn trace_file(&self, events: &[Cow<'_, str>]) -> Result<String> {
        let file = format!("{{\"traceEvents\":[\n{}\n]}}", events.join(",\n"));
        let file = ADDRESS.replace_all(&file, |found: &Captures| without_tokens(&found[0])).into_owned();
        self.browser.services.secrets.redact_json(file, || crate::secrets::Source::Anywhere)
    }
}
