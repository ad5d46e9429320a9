//! A script or a style sheet, with its source map.

use std::sync::LazyLock;

use base64::prelude::{BASE64_STANDARD, Engine};
use percent_encoding::percent_decode_str;
use regex::Regex;
use sourcemap::{DecodedMap, SourceMap, SourceView, Token};
use url::Url;

use super::names::{source_name, within_packages};
use super::place::excerpt;
use super::{CallSite, Place, is_library};

/// A minifier's names are shorter, and are found in any source by chance.
const SHORTEST_OWN_NAME: usize = 3;

const LONGEST_WRITTEN_LINE: usize = 200;

pub struct Script {
    pub url: String,
    text: SourceView,
    /// The line and the column at which an inline script starts in its document.
    start: (u32, u32),
    map: Option<Map>,
    /// Why a map that it names cannot be used.
    pub map_failure: Option<String>,
    /// Roughly the bytes that it holds.
    pub size: usize,
}

struct Map {
    tokens: SourceMap,
    /// Each source's name, and whether it is a library's.
    sources: Vec<(String, bool)>,
}

/// Where a script's map is.
pub enum MapLink {
    Inline(Vec<u8>),
    At(Url),
}

impl MapLink {
    /// The map that a script names: in `declared`, which the browser may have read from a header, or in its last comment.
    pub fn find(url: &str, text: &str, declared: Option<&str>) -> Option<Self> {
        let in_comment = || {
            let (before, rest) = text.rsplit_once("# sourceMappingURL=")?;
            let link = rest.split_whitespace().next()?.trim_end_matches("*/");
            // One that is followed by code is part of a string.
            let is_last = rest.lines().skip(1).all(|line| line.trim().len() < 2 || line.starts_with("//"));
            (is_last && (before.ends_with("//") || before.ends_with("/*"))).then_some(link)
        };
        let link = declared.or_else(in_comment)?;
        let Some(data) = link.strip_prefix("data:") else {
            return Url::parse(link).or_else(|_| Url::parse(url)?.join(link)).ok().map(Self::At);
        };
        let (kind, content) = data.split_once(',')?;
        let content: Vec<_> = percent_decode_str(content).collect();
        Some(Self::Inline(if kind.ends_with(";base64") { BASE64_STANDARD.decode(content).ok()? } else { content }))
    }
}

impl Script {
    pub fn new(url: String, text: String, start: (u32, u32)) -> Self {
        Self { url, size: text.len(), text: SourceView::from_string(text), start, map: None, map_failure: None }
    }

    /// `base` is the address of the map, or of the script that holds it.
    pub fn with_map(self, json: &[u8], base: &str) -> Self {
        let tokens = sourcemap::decode_slice(json).and_then(|map| match map {
            DecodedMap::Regular(map) => Ok(map),
            DecodedMap::Index(index) => index.flatten(),
            DecodedMap::Hermes(map) => Ok(SourceMap::clone(&map)),
        });
        let Ok(tokens) = tokens else { return self.without_map("its source map is not valid") };
        let ignored: std::collections::HashSet<_> = tokens.ignore_list().map(|index| *index as usize).collect();
        let describe = |(index, source): (usize, &str)| {
            (within_packages(&source_name(source, base)).to_owned(), is_library(source) || ignored.contains(&index))
        };
        let sources = tokens.sources().enumerate().map(describe).collect();
        let size = self.size + json.len() + tokens.get_token_count() as usize * size_of::<sourcemap::RawToken>();
        Self { map: Some(Map { tokens, sources }), size, ..self }
    }

    /// Where a build that does not link to its maps, as with Vite's "hidden", would have put this script's.
    pub fn unlinked_map(&self) -> Option<Url> {
        let is_minified = self.text.source().lines().take(20).any(|line| line.len() > LONGEST_WRITTEN_LINE);
        let mut url = Url::parse(&self.url)
            .ok()
            .filter(|url| is_minified && url.path().ends_with("js") && url.scheme().starts_with("http"))?;
        url.set_path(&format!("{}.map", url.path()));
        Some(url)
    }

    /// The modules of its own origin that it imports, now or later.
    pub fn imports(&self) -> Vec<Url> {
        static IMPORT: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(
                r#"(?:import ?\(?|from) ?["'`](\.{0,2}/[^"'`$ \n]+\.(?:m?[jt]sx?|vue|svelte)(?:\?[^"'` \n]*)?)["'`]"#,
            )
            .expect("a valid pattern")
        });
        let Ok(base) = Url::parse(&self.url) else { return Vec::new() };
        let named = IMPORT.captures_iter(self.text.source()).filter_map(|found| base.join(&found[1]).ok());
        named.filter(|url| url.origin() == base.origin()).collect()
    }

    pub fn without_map(self, reason: &str) -> Self {
        Self { map_failure: Some(reason.to_owned()), ..self }
    }

    /// Quicker than [`Self::place`].
    pub fn is_library_at(&self, site: &CallSite) -> bool {
        match self.position(site).and_then(|at| self.token(at)) {
            Some((_, (_, is_library))) => *is_library,
            // What a bundler adds has no source.
            None => self.map.is_some() || is_library(&self.url) || self.only_evaluates_modules(),
        }
    }

    pub fn place(&self, site: &CallSite) -> Place {
        let unmapped = Place { is_library: self.is_library_at(site), ..Place::unmapped(site) };
        let Some((line, column)) = self.position(site) else { return unmapped };
        if let Some((token, (file, is_library))) = self.token((line, column)) {
            let (line, column) = token.get_src();
            return Place {
                function: self.original_name(token, &site.function_name),
                file: file.clone(),
                line: line.checked_add(1),
                column: column.checked_add(1),
                code: token.get_source_view().and_then(|source| excerpt(source.get_line(line)?, column)),
                is_library: *is_library,
                caveat: None,
            };
        }
        let code = self.text.get_line(line).and_then(|text| excerpt(text, column));
        let (line, column) = (line + self.start.0, if line == 0 { column + self.start.1 } else { column });
        Place { line: Some(line + 1), column: Some(column + 1), code, caveat: self.caveat(), ..unmapped }
    }

    /// The name and the text of each file that its author wrote, with the number of its first line from 0.
    pub(super) fn own_files(&self) -> Vec<(&str, &str, u32)> {
        let Some(Map { tokens, sources }) = &self.map else {
            let is_own = !is_library(&self.url) && !self.only_evaluates_modules();
            return Vec::from_iter(is_own.then(|| (self.url.as_str(), self.text.source(), self.start.0)));
        };
        let own = sources.iter().zip(tokens.source_contents()).filter(|((_, is_library), _)| !is_library);
        own.filter_map(|((name, _), text)| Some((name.as_str(), text?, 0))).collect()
    }

    pub(super) fn caveat(&self) -> Option<String> {
        let is_rewritten = self.map.is_none() && self.url.starts_with("webpack");
        let reason = self.map_failure.as_deref().or(is_rewritten.then_some("no source map"))?;
        Some(format!("line of the built code: {reason}"))
    }

    /// In development webpack wraps each module in an `eval`, which makes it a script of its own.
    fn only_evaluates_modules(&self) -> bool {
        let text = self.text.source();
        text[..text.floor_char_boundary(200)].contains("devtool has been used")
    }

    /// The line and the column within the script's own text.
    fn position(&self, site: &CallSite) -> Option<(u32, u32)> {
        if let Some(offset) = site.offset {
            let before = self.text.source().encode_utf16().take(offset as usize);
            return Some(
                before.fold((0, 0), |(line, column), unit| if unit == 10 { (line + 1, 0) } else { (line, column + 1) }),
            );
        }
        let number = |number: i64| i32::try_from(number).ok().and_then(|number| u32::try_from(number).ok());
        let (line, column) = (number(site.line_number)?.checked_sub(self.start.0)?, number(site.column_number.max(0))?);
        Some((line, if line == 0 { column.saturating_sub(self.start.1) } else { column }))
    }

    /// The nearest mapping on the same line. One from an earlier line is of other code.
    fn token(&self, (line, column): (u32, u32)) -> Option<(Token<'_>, &(String, bool))> {
        let Map { tokens, sources } = self.map.as_ref()?;
        let is_on_line = |token: &Token| token.get_dst_line() == line;
        let first_of_line = || {
            let (mut low, mut high) = (0, tokens.get_token_count() as usize);
            while low < high {
                let middle = low.midpoint(high);
                (low, high) =
                    if tokens.get_token(middle)?.get_dst_line() < line { (middle + 1, high) } else { (low, middle) };
            }
            tokens.get_token(low).filter(is_on_line)
        };
        // The crate's search assumes that what it finds is on the line.
        let first = first_of_line()?;
        let token = if first.get_dst_col() < column { tokens.lookup_token(line, column)? } else { first };
        Some((token, sources.get(token.get_src_id() as usize)?))
    }

    /// Empty where a minifier's name cannot be undone.
    fn original_name(&self, token: Token<'_>, name: &str) -> String {
        let last = name.rsplit([' ', '.']).next().unwrap_or(name);
        let is_in_source = || token.get_source_view().is_none_or(|source| source.source().contains(last));
        if last.len() >= SHORTEST_OWN_NAME && last != "eval" && is_in_source() {
            return name.to_owned();
        }
        self.text.get_original_function_name(token, last).unwrap_or_default().to_owned()
    }
}

#[cfg(test)]
mod tests {
    use sourcemap::SourceMapBuilder;

    use super::*;

    fn site(line: u32, column: u32) -> CallSite {
        CallSite { line_number: line.into(), column_number: column.into(), ..CallSite::default() }
    }

    #[test]
    fn a_position_takes_the_nearest_mapping_of_its_own_line() {
        let mut random = fastrand::Rng::with_seed(24);
        for _ in 0..crate::fuzz_rounds(200) {
            let mut mappings: Vec<_> = (0..random.usize(..20)).map(|_| (random.u32(..8), random.u32(..30))).collect();
            mappings.sort_unstable();
            mappings.dedup();
            let (mut builder, mut json) = (SourceMapBuilder::new(None), Vec::new());
            for (index, (line, column)) in mappings.iter().enumerate() {
                builder.add(*line, *column, index as u32, 0, Some("a.ts"), None, false);
            }
            builder.into_sourcemap().to_writer(&mut json).unwrap();
            let script =
                Script::new("http://a.test/a.js".into(), "é\n".repeat(8), (0, 0)).with_map(&json, "http://a.test/");
            let (line, column) = (random.u32(..9), random.u32(..35));
            let nearest = mappings.iter().rposition(|it| it.0 == line && it.1 <= column);
            let expected = nearest.or(mappings.iter().position(|it| it.0 == line));
            let place = script.place(&site(line, column));
            assert_eq!((place.file == "a.ts").then(|| place.line.unwrap() as usize - 1), expected);
        }
    }

    #[test]
    fn a_map_is_found_only_in_a_last_comment() {
        let find = |text| match MapLink::find("http://a.test/js/a.js", text, None) {
            Some(MapLink::At(url)) => url.to_string(),
            Some(MapLink::Inline(json)) => String::from_utf8(json).unwrap(),
            None => String::new(),
        };
        assert_eq!(find("a()\n//# sourceMappingURL=a.js.map\n"), "http://a.test/js/a.js.map");
        assert_eq!(find("a{}\n/*# sourceMappingURL=data:application/json;base64,e30= */"), "{}");
        assert_eq!(find("//# sourceMappingURL=data:application/json,%7B%7D\n//# sourceURL=a"), "{}");
        assert_eq!(find("eval('//# sourceMappingURL=a.map');\nmore();"), "");
    }
}
