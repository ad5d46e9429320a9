//! The CPU samples of a trace, each charged to the function of the author's that was running or had called a library.

use std::collections::HashMap;

use serde::Deserialize;

use super::places::Places;
use super::trace::TraceEvent;
use crate::source::CallSite;

/// Time that no function is to blame for.
const NO_FUNCTION: [&str; 3] = ["(root)", "(idle)", "(program)"];

/// How many samples each line and column has had.
type Positions = HashMap<(i64, i64), usize>;

#[derive(Default)]
pub(super) struct Samples {
    /// Each function as it was called, with the index of its caller. A caller comes first.
    nodes: Vec<(CallSite, Option<usize>)>,
    all: Vec<Sample>,
}

struct Sample {
    thread: (i64, i64),
    /// In microseconds, like `length`.
    time: f64,
    length: f64,
    node: usize,
    /// Where in the function it was, counted from 1. It is 0 if unknown.
    position: (i64, i64),
}

/// A function, with the time of the library functions that it has called.
pub(super) struct Charge<'a> {
    pub function: &'a CallSite,
    pub microseconds: f64,
    /// The position within it that has had most of its own samples.
    pub hottest: Option<CallSite>,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
struct Chunk {
    cpu_profile: Nodes,
    time_deltas: Vec<f64>,
    lines: Vec<i64>,
    columns: Vec<i64>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Nodes {
    nodes: Vec<Node>,
    samples: Vec<u64>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Node {
    id: u64,
    parent: Option<u64>,
    call_frame: CallSite,
}

/// One thread's profile, which comes in chunks.
#[derive(Default)]
struct Profile {
    thread: (i64, i64),
    time: f64,
    indexes: HashMap<u64, usize>,
}

impl Samples {
    pub fn read(events: &[TraceEvent<'_>], page: u64) -> Self {
        let key = |event: &TraceEvent| (event.pid, event.id.to_string());
        let start = |it: &TraceEvent| Profile { thread: (it.pid, it.tid), time: it.ts, ..Profile::default() };
        let mut profiles: HashMap<_, _> =
            events.iter().filter(|it| it.name == "Profile").map(|it| (key(it), start(it))).collect();
        let mut chunks: Vec<_> = events.iter().filter(|event| event.name == "ProfileChunk").collect();
        chunks.sort_by(|one, other| one.ts.total_cmp(&other.ts));
        let mut samples = Self::default();
        for event in chunks {
            if let (Some(profile), Ok(chunk)) =
                (profiles.get_mut(&key(event)), serde_json::from_value(event.args()["data"].take()))
            {
                samples.add(profile, chunk, page);
            }
        }
        samples
    }

    fn add(&mut self, profile: &mut Profile, Chunk { cpu_profile, time_deltas, lines, columns }: Chunk, page: u64) {
        for Node { id, parent, call_frame } in cpu_profile.nodes {
            self.nodes.push((CallSite { page, ..call_frame }, parent.and_then(|id| profile.indexes.get(&id).copied())));
            profile.indexes.insert(id, self.nodes.len() - 1);
        }
        for (index, (id, length)) in cpu_profile.samples.iter().zip(time_deltas).enumerate() {
            profile.time += length;
            let position = (lines.get(index).copied().unwrap_or(0), columns.get(index).copied().unwrap_or(0));
            if let Some(&node) = profile.indexes.get(id) {
                self.all.push(Sample { thread: profile.thread, time: profile.time, length, node, position });
            }
        }
    }

    pub fn sites(&self) -> Vec<CallSite> {
        self.nodes.iter().map(|(site, _)| site.clone()).collect()
    }

    /// For each node, the one that its time is charged to. Where the author's code is not on the stack, that is the
    /// innermost function with an address.
    pub fn payers(&self, places: &Places) -> Vec<usize> {
        let mut payers: Vec<(usize, bool)> = Vec::new();
        for (index, (site, caller)) in self.nodes.iter().enumerate() {
            let has_address = !site.url.is_empty();
            payers.push(match caller.map(|caller| payers[caller]) {
                _ if has_address && !places.is_library(site) => (index, true),
                Some((payer, is_own)) if is_own || (!has_address && !self.nodes[payer].0.url.is_empty()) => {
                    (payer, is_own)
                }
                _ => (index, false),
            });
        }
        payers.into_iter().map(|(payer, _)| payer).collect()
    }

    /// The author's functions that have called `function` on its commonest way, innermost first.
    pub fn callers(&self, function: &CallSite, payers: &[usize], places: &Places) -> Vec<&CallSite> {
        let mut counts: HashMap<usize, usize> = HashMap::new();
        for payer in self.all.iter().map(|sample| payers[sample.node]).filter(|payer| self.nodes[*payer].0 == *function)
        {
            *counts.entry(payer).or_default() += 1;
        }
        let commonest = counts.into_iter().max_by_key(|(node, count)| (*count, *node)).map(|(node, _)| node);
        let stack = std::iter::successors(commonest, |node| self.nodes[*node].1).map(|node| &self.nodes[node].0);
        let mut callers: Vec<_> =
            stack.filter(|site| *site != function && !site.url.is_empty() && !places.is_library(site)).collect();
        callers.dedup();
        callers
    }

    /// The costliest first, during one task or throughout.
    pub fn charges(&self, payers: &[usize], task: Option<&TraceEvent<'_>>) -> Vec<Charge<'_>> {
        let is_during = |it: &&Sample| {
            task.is_none_or(|task| {
                it.thread == (task.pid, task.tid) && (task.ts..=task.ts + task.dur).contains(&it.time)
            })
        };
        let mut totals: HashMap<&CallSite, (f64, Positions)> = HashMap::new();
        for sample in self.all.iter().filter(is_during) {
            let (total, positions) = totals.entry(&self.nodes[payers[sample.node]].0).or_default();
            *total += sample.length;
            if payers[sample.node] == sample.node && sample.position.0 > 0 && sample.position.1 > 0 {
                *positions.entry(sample.position).or_default() += 1;
            }
        }
        // Code without an address is ours, or an `evaluate` of the script's.
        totals.retain(|site, _| {
            !site.url.is_empty()
                || (site.function_name.starts_with('(') && !NO_FUNCTION.contains(&&*site.function_name))
        });
        let charges = totals.into_iter().map(|(function, (microseconds, positions))| {
            let hottest = positions.into_iter().max_by_key(|(position, count)| (*count, *position));
            let hottest = hottest.map(|((line, column), _)| CallSite {
                line_number: line - 1,
                column_number: column - 1,
                ..function.clone()
            });
            Charge { function, microseconds, hottest }
        });
        let mut charges: Vec<_> = charges.collect();
        charges.sort_by(|one, other| other.microseconds.total_cmp(&one.microseconds));
        charges
    }
}
