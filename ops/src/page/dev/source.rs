//! `tab.dev.source`: reads and searches the files that a page was built from.

use std::collections::HashSet;
use std::sync::Arc;

use futures_util::future::join_all;
use url::Url;

use super::places::Places;
use crate::codes;
use crate::error::Result;
use crate::page::Driver;
use crate::source::{CallSite, Files, Listing, Script, is_library};
use crate::text::quote;

const LINES_SHOWN: usize = 200;
const AROUND_A_LINE: (usize, usize) = (30, 30);
const AROUND_A_MATCH: (usize, usize) = (2, 2);
const MOST_MATCHES: usize = 20;
const MOST_NAMES: usize = 300;
const MOST_UNLOADED: usize = 100;

impl Driver<'_> {
    pub async fn source(&self, query: Option<&str>, line: Option<usize>) -> Result<String> {
        self.tab.state.lock().sources.are_in_use = true;
        let mut places = self.all_sources().await;
        self.if_page_answers(self.add_unloaded(&mut places)).await;
        let files = Files::of(places.scripts());
        let Some(query) = query.filter(|query| !query.is_empty()) else {
            return Ok(files.names().take(MOST_NAMES).collect::<Vec<_>>().join("\n"));
        };
        // A place may be given as a report has it.
        let name = query.trim_end_matches(|it: char| it.is_ascii_digit() || it == ':');
        let line = line.or_else(|| query[name.len()..].split(':').nth(1)?.parse().ok());
        let is_named = |file: &&str| file.strip_suffix(name).is_some_and(|rest| rest.is_empty() || rest.ends_with('/'));
        let named: Vec<_> = files.names().filter(is_named).filter(|_| !name.is_empty()).collect();
        let (mut listing, mut rest) = (Listing::default(), String::new());
        match (&named[..], line) {
            ([file], Some(line)) if (1..=files.length_of(file)).contains(&line) => {
                listing.add_around(file, line, AROUND_A_LINE)
            }
            ([file], Some(line)) => {
                return Err(codes::BAD_ARGUMENT.error(format!(
                    "{} has {} lines, and no line {line}",
                    quote(file),
                    files.length_of(file)
                )));
            }
            ([file], None) => {
                listing.add(file, 1..=LINES_SHOWN);
                let length = files.length_of(file);
                rest.extend(
                    (length > LINES_SHOWN)
                        .then(|| format!("\n… of {length} lines. Pass a line's number for the rest.")),
                );
            }
            ([], _) => {
                // The browser names a header in lower case, however the source spells it.
                let wanted = query.to_lowercase();
                let matches: Vec<_> = files.lines_where(|line| line.to_lowercase().contains(&wanted)).collect();
                matches
                    .iter()
                    .take(MOST_MATCHES)
                    .for_each(|(file, line)| listing.add_around(file, *line, AROUND_A_MATCH));
                rest = match matches.len() {
                    0 => format!(
                        "None of {} files has that name or text. tab.dev.source() lists them.",
                        files.names().count()
                    ),
                    count if count > MOST_MATCHES => format!("\n… and {} more matches", count - MOST_MATCHES),
                    _ => rest,
                };
            }
            (several, _) => {
                rest = format!("Several files have that name:\n{}", several[..several.len().min(MOST_NAMES)].join("\n"))
            }
        }
        Ok((listing.write(&files) + &rest).trim_start().to_owned())
    }

    /// The page's scripts, with its HTML and its style sheets.
    pub(super) async fn all_sources(&self) -> Places {
        let served: Vec<_> = {
            let network = &self.tab.state.lock().network;
            let served = network.of_page().filter(|it| it.is_navigation || it.resource_type == "stylesheet");
            served.map(|it| CallSite { url: it.url.clone(), page: network.page, ..CallSite::default() }).collect()
        };
        self.places_with(served, true).await
    }

    /// Adds the modules that the page would import later, from the origins of the scripts that name them.
    async fn add_unloaded(&self, places: &mut Places) {
        let mut seen: HashSet<_> =
            places.scripts().map(|script| script.url.split('?').next().unwrap_or_default().to_owned()).collect();
        let mut named: Vec<_> = places.scripts().flat_map(Script::imports).collect();
        let mut room = MOST_UNLOADED;
        while !named.is_empty() {
            named.retain(|url| !is_library(url.as_str()) && seen.insert(url[..url::Position::AfterPath].to_owned()));
            named.truncate(room);
            room -= named.len();
            let loaded = join_all(named.drain(..).map(|url| self.load_module(url)).collect::<Vec<_>>()).await;
            for script in loaded.into_iter().flatten() {
                named.extend(script.imports());
                places.add(Arc::new(script));
            }
        }
    }

    async fn load_module(&self, url: Url) -> Option<Script> {
        let text = String::from_utf8(self.fetch_unseen(&url).await.ok()?).ok().filter(|text| !text.starts_with('<'))?;
        self.with_map(url.into(), text, (0, 0), None).await
    }
}
