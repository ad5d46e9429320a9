//! A report's findings and the code around them, as text that fits a budget.

use std::fmt::Write;

use super::findings::{Finding, Kind};
use super::vitals::Vitals;
use crate::source::{Detail, Files, Listing, Place, write_stack};
use crate::text::shortened;

const MOST_TOKENS: usize = 950;
/// From the fullest form of a finding to the shortest: the length of its text, its frames, and those with code.
const FORMS: [(usize, usize, usize); 4] = [(700, 4, 3), (400, 3, 2), (260, 2, 1), (160, 1, 1)];
/// From most code to least: the lines before and after a finding's first place, those around its other places, and
/// whether what the first uses is defined too.
const LISTINGS: [(Around, Around, bool); 6] = [
    ((18, 8), (5, 3), true),
    ((10, 5), (3, 2), true),
    ((6, 3), (2, 1), true),
    ((4, 2), (0, 0), true),
    ((3, 2), (0, 0), false),
    ((1, 1), (0, 0), false),
];
const MOST_LISTED_FINDINGS: usize = 4;
const MOST_LISTED_PLACES: usize = 3;

type Around = (usize, usize);

pub(super) fn summary(vitals: &Vitals, refused: usize, dropped: usize) -> String {
    let measured: Vec<_> = vitals.named().map(|(name, vital, unit)| format!("{name} {}{unit}", vital.value)).collect();
    let left_out = (refused > 0).then(|| format!(". Requests that the policy keeps out of this report: {refused}"));
    let dropped = (dropped > 0).then(|| format!(". Errors that the log had no room for: {dropped}"));
    measured.join(", ") + &left_out.unwrap_or_default() + &dropped.unwrap_or_default()
}

/// Findings come first, and code takes the room that is left.
pub(super) fn write_report(findings: &[Finding], summary: &str, files: &Files<'_>) -> String {
    let write = |count: usize, form| {
        let mut text = format!("{} problem{}:", findings.len(), if findings.len() == 1 { "" } else { "s" });
        findings[..count].iter().for_each(|finding| write_finding(&mut text, finding, form));
        if count < findings.len() {
            let _ = write!(
                text,
                "\n… {} more: see tab.dev.logs() and tab.dev.network({{ failed: true }})",
                findings.len() - count
            );
        }
        format!("{text}\nVitals: {summary}")
    };
    let fits = |text: &String| estimate_tokens(text) <= MOST_TOKENS;
    let most = findings.len().min(MOST_TOKENS / 10);
    let fewer = (0..most).rev().map(|count| (count, FORMS[FORMS.len() - 1]));
    let forms = FORMS.into_iter().map(|form| (most, form)).chain(fewer);
    let text = forms.map(|(count, form)| write(count, form)).find(fits).unwrap_or_default();
    LISTINGS
        .into_iter()
        .map(|form| text.clone() + &listing(findings, files, form).write(files))
        .find(fits)
        .unwrap_or(text)
}

fn listing(findings: &[Finding], files: &Files<'_>, (first, others, defines): (Around, Around, bool)) -> Listing {
    let mut listing = Listing::default();
    for finding in findings.iter().take(MOST_LISTED_FINDINGS) {
        let places =
            finding.found.iter().chain(&finding.stack).filter_map(|place| Some((&place.file, files.line_of(place)?)));
        for (index, (file, line)) in places.take(MOST_LISTED_PLACES).enumerate() {
            match index {
                0 => listing.add_around(file, line, first),
                _ if others != (0, 0) => listing.add_around(file, line, others),
                _ => {}
            }
            if defines && (index == 0 || others != (0, 0)) {
                files.definitions(file, line).into_iter().for_each(|(file, lines)| listing.add(file, lines));
            }
        }
    }
    listing
}

fn write_finding(text: &mut String, finding: &Finding, (length, frames, lines_of_code): (usize, usize, usize)) {
    let times = if finding.count > 1 { format!("({}×) ", finding.count) } else { String::new() };
    let _ = write!(text, "\n- {times}{}", shortened(&finding.text, length));
    // A line of a library tells little, least of all where the sources have been searched.
    let stack: &[Place] = if finding.has_own_frame() || (finding.found.is_empty() && finding.kind < Kind::Warning) {
        &finding.stack
    } else {
        &[]
    };
    write_stack(text, stack, "  ", Detail { frames, lines_of_code, counts_folded: false });
    for place in finding.found.iter().take(frames) {
        let _ = write!(text, "\n  see {place}{}", place.annotation());
    }
}

/// On the high side: a word is a token for every five letters, and anything else is one for each byte or two.
fn estimate_tokens(text: &str) -> usize {
    let class =
        |byte: &u8| (byte.is_ascii_lowercase(), byte.is_ascii_digit(), byte.is_ascii_punctuation(), *byte == b' ');
    let runs = text.as_bytes().chunk_by(|one, other| class(one) == class(other));
    let cost = |run: &[u8]| match run[0] {
        b' ' => usize::from(run.len() > 1),
        b'a'..=b'z' => run.len().div_ceil(5),
        _ => run.len().div_ceil(2),
    };
    runs.map(cost).sum()
}
