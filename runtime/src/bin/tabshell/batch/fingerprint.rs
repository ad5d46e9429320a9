//! What a batch's record knows of a row's values: hashes, by which it recognises them without holding them.

use std::collections::{BTreeMap, BTreeSet};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::LazyLock;

use indexmap::IndexSet;
use regex::Regex;
use serde::{Deserialize, Serialize, Serializer};
use serde_json::{Map, Value};
use sha2::{Digest, Sha256};
use tabshell::trust::sha256;

use super::results::text_of;

const MONTHS: [&str; 12] = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"];

/// Those of many rows, packed.
#[derive(Default)]
pub struct FingerprintTable {
    columns: IndexSet<String>,
    /// Row after row, each in the order of its columns' names.
    cells: Vec<Cell>,
    /// Where each row ends in `cells`.
    ends: Vec<u32>,
}

#[derive(Clone, Copy)]
#[repr(Rust, packed)]
struct Cell {
    column: u32,
    value: (u64, u64),
    is_iso_date: bool,
}

/// One row's, by column. An empty value has none.
#[derive(Clone, Copy)]
pub struct Fingerprints<'a> {
    columns: &'a IndexSet<String>,
    cells: &'a [Cell],
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(from = "(u64, u64, bool)", into = "(u64, u64, bool)")]
pub struct Fingerprint {
    pub exact: u64,
    /// The same however a spreadsheet spells the number, the date or the truth value.
    pub loose: u64,
    /// Only such a date says which part is the month.
    is_iso_date: bool,
}

impl FingerprintTable {
    pub fn add_values(&mut self, values: &Map<String, Value>) {
        let texts = values.iter().map(|(name, value)| (name, text_of(value)));
        self.add(texts.filter(|(_, text)| !text.is_empty()).map(|(name, text)| (name, Fingerprint::of(&text))));
    }

    pub fn add<'a>(&mut self, row: impl IntoIterator<Item = (&'a String, Fingerprint)>) {
        let first = self.cells.len();
        for (name, Fingerprint { exact, loose, is_iso_date }) in row {
            let column = self.columns.get_index_of(name).unwrap_or_else(|| self.columns.insert_full(name.clone()).0);
            self.cells.push(Cell { column: column as u32, value: (exact, loose), is_iso_date });
        }
        self.cells[first..].sort_by_key(|cell| &self.columns[cell.column as usize]);
        self.ends.push(self.cells.len() as u32);
    }

    /// Those that any row has a value in.
    pub fn columns(&self) -> BTreeSet<&String> {
        self.columns.iter().collect()
    }

    pub fn row(&self, index: usize) -> Fingerprints<'_> {
        let first = index.checked_sub(1).map_or(0, |above| self.ends[above] as usize);
        Fingerprints { columns: &self.columns, cells: &self.cells[first..self.ends[index] as usize] }
    }
}

impl<'a> Fingerprints<'a> {
    pub fn iter(self) -> impl Iterator<Item = (&'a String, Fingerprint)> {
        self.cells.iter().map(move |cell| self.unpack(*cell))
    }

    pub fn get(self, column: &String) -> Option<Fingerprint> {
        let found = self.cells.binary_search_by_key(&column, |cell| self.unpack(*cell).0).ok()?;
        Some(self.unpack(self.cells[found]).1)
    }

    fn unpack(self, Cell { column, value: (exact, loose), is_iso_date }: Cell) -> (&'a String, Fingerprint) {
        (&self.columns[column as usize], Fingerprint { exact, loose, is_iso_date })
    }
}

impl Serialize for Fingerprints<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.iter())
    }
}

/// One hash for several. It is never stored.
pub fn signature(hashes: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    hashes.hash(&mut hasher);
    hasher.finish()
}

/// By which a record of version 1 names a row.
pub fn version_1_hash<'a>(values: impl Iterator<Item = (&'a String, &'a Value)>) -> String {
    let sorted: BTreeMap<_, _> = values.filter(|(_, it)| !it.is_null()).map(|(name, it)| (name, text_of(it))).collect();
    sha256(serde_json::to_string(&sorted).unwrap_or_default().as_bytes())
}

impl Fingerprint {
    fn of(text: &str) -> Self {
        let hash = |text: &str| Sha256::digest(text)[..8].iter().fold(0, |hash, byte| hash << 8 | u64::from(*byte));
        let date = plain_date(text);
        let is_iso_date = date.is_some() && text.bytes().take(4).all(|byte| byte.is_ascii_digit());
        let truth = || ["true", "false"].into_iter().find(|word| text.eq_ignore_ascii_case(word)).map(String::from);
        let (exact, plain) = (hash(text), date.or_else(|| plain_number(text)).or_else(truth));
        Self { exact, loose: plain.map_or(exact, |plain| hash(&plain)), is_iso_date }
    }

    /// For two whose loose hashes agree: 2027-01-02 and 2027-02-01 are still two days.
    pub fn may_equal(&self, other: &Self) -> bool {
        !(self.is_iso_date && other.is_iso_date) || self.exact == other.exact
    }
}

impl From<(u64, u64, bool)> for Fingerprint {
    fn from((exact, loose, is_iso_date): (u64, u64, bool)) -> Self {
        Self { exact, loose, is_iso_date }
    }
}

impl From<Fingerprint> for (u64, u64, bool) {
    fn from(Fingerprint { exact, loose, is_iso_date }: Fingerprint) -> Self {
        (exact, loose, is_iso_date)
    }
}

/// The year in its century, the day and month in order of size, and the minute of the day.
pub fn plain_date(text: &str) -> Option<String> {
    static DATE: LazyLock<Regex> = LazyLock::new(|| {
        let (part, time) = (r"(\d{1,4}|[a-z]{3,9})", r"(?:[ T](\d\d?):(\d\d)(?::[\d.]+)? ?(am|pm)?Z?)?");
        Regex::new(&format!(r"(?i-u)^{part}[-/. ]{part}(?:[-/. ]|, )(\d{{1,4}}){time}$")).expect("a valid pattern")
    });
    // Most values are no dates, and finding the parts is the slow way to learn it.
    let found = DATE.is_match(text).then(|| DATE.captures(text))??;
    let number = |index: usize| {
        let part = found.get(index)?.as_str().to_ascii_lowercase();
        part.parse().ok().or_else(|| Some(MONTHS.iter().position(|month| part.starts_with(month))? + 1))
    };
    let (first, second, third) = (number(1)?, number(2)?, number(3)?);
    let (year, other) = if first > 31 { (first, third) } else { (third, first) };
    let (low, high) = (second.min(other), second.max(other));
    let hour = match (number(4).unwrap_or(0), found.get(6)) {
        (hour, Some(half)) => hour % 12 + if half.as_str().eq_ignore_ascii_case("pm") { 12 } else { 0 },
        (hour, None) => hour,
    };
    let minute = hour * 60 + number(5).unwrap_or(0);
    ((1..=12).contains(&low) && high <= 31).then(|| format!("{}/{low}/{high} {minute}", year % 100))
}

/// Without a currency, marks between the thousands, and zeros that say nothing.
fn plain_number(text: &str) -> Option<String> {
    let text = text.replace(|it: char| it.is_whitespace() || "$€£¥%'+".contains(it), "");
    let (sign, digits) = text.strip_prefix('-').map_or(("", &*text), |rest| ("-", rest));
    if digits.is_empty() || !digits.bytes().all(|byte| byte.is_ascii_digit() || b".,".contains(&byte)) {
        return None;
    }
    let is_fraction = |(whole, last): &(&str, &str)| last.len() != 3 || whole.trim_start_matches('0').is_empty();
    let (whole, fraction) = digits.rsplit_once(['.', ',']).filter(is_fraction).unwrap_or((digits, ""));
    Some(format!("{sign}{}.{}", whole.replace(['.', ','], "").trim_start_matches('0'), fraction.trim_end_matches('0')))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spellings_of_one_value_agree_and_those_of_two_do_not() {
        let values: &[&[&str]] = &[
            &["2027-01-05", "1/5/2027", "05.01.2027", "01/05/27", "5-Jan-27", "January 5, 2027"],
            &["2027-01-05T14:30:00", "1/5/2027 2:30 PM"],
            &["2027-05-01"],
            &["1234.5", "1,234.50", "1.234,50 €", "$1,234.5"],
            &["12345", "0012345", "12,345"],
            &["-12345"],
            &["true", "TRUE"],
        ];
        let all: Vec<_> =
            values.iter().enumerate().flat_map(|(at, same)| same.iter().map(move |it| (at, it))).collect();
        for ((one, a), (other, b)) in all.iter().flat_map(|a| all.iter().map(move |b| (a, b))) {
            let (x, y) = (Fingerprint::of(a), Fingerprint::of(b));
            let is_ambiguous = one.min(other) == &0 && one.max(other) == &2 && !(x.is_iso_date && y.is_iso_date);
            assert_eq!(x.loose == y.loose && x.may_equal(&y), one == other || is_ambiguous, "{a} and {b}");
        }
    }
}
