//! Which row of an earlier run each row of the file is, and how sure that is.

use std::collections::{BTreeSet, HashMap, HashSet};

use super::Rows;
use super::ending::Fate;
use super::fingerprint::{self, Fingerprints};
use super::record::{KnownRow, Record};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Likeness {
    /// The same values, or the same key.
    Same,
    /// The same but for spelling, or for columns that were added or removed.
    Respelled,
    /// The earlier row has left the file, and this one shares with it what told it from the others.
    Edited,
}

#[derive(Clone, Copy)]
pub struct Match {
    record: u32,
    row: u32,
    pub likeness: Likeness,
}

impl Match {
    fn new(record: usize, row: usize, likeness: Likeness) -> Self {
        Self { record: record as u32, row: row as u32, likeness }
    }

    pub fn record(self) -> usize {
        self.record as usize
    }

    pub fn row(self) -> usize {
        self.row as usize
    }
}

/// Pairs each row with at most one earlier row, and each of those with at most one row.
pub struct Matcher<'a> {
    rows: &'a Rows,
    records: &'a [Record],
    columns: BTreeSet<&'a String>,
    pub matches: Vec<Option<Match>>,
    /// Whether an earlier row has been paired, by its record and its place there.
    pub taken: Vec<Vec<bool>>,
}

impl<'a> Matcher<'a> {
    pub fn new(rows: &'a Rows, records: &'a [Record]) -> Self {
        let taken = records.iter().map(|record| vec![false; record.rows.len()]).collect();
        Self { rows, records, columns: rows.fingerprints.columns(), matches: vec![None; rows.len()], taken }
    }

    pub fn find_equal(&mut self, record: usize) {
        let (known, rows) = (&self.records[record], self.rows);
        let old_keys: HashMap<_, _> = known.old_keys.iter().map(|(at, key)| (key, *at)).collect();
        if !old_keys.is_empty() {
            for (index, key) in rows.old_keys().enumerate() {
                if let (Some(at), None) = (old_keys.get(&key), self.matches[index]) {
                    self.take(index, Match::new(record, *at, Likeness::Same));
                }
            }
        }
        let earlier = known.fingerprints.columns();
        let all: Vec<_> = earlier.union(&self.columns).copied().collect();
        self.pair(record, &all, &all, Likeness::Same);
        if self.has_key(&earlier) {
            let key: Vec<_> = rows.key.iter().collect();
            self.pair(record, &key, &key, Likeness::Same);
            self.pair(record, &key, &key, Likeness::Respelled);
        } else if earlier.is_subset(&self.columns) || earlier.is_superset(&self.columns) {
            let mut shared: Vec<_> = earlier.intersection(&self.columns).copied().collect();
            self.pair(record, &shared, &shared, Likeness::Respelled);
            shared.retain(|column| rows.takes(column));
            self.pair(record, &shared, &shared, Likeness::Respelled);
        }
    }

    pub fn find_edited(&mut self, record: usize) {
        let known = &self.records[record];
        let earlier = listed_columns(known);
        if self.has_key(&earlier) {
            return;
        }
        let is_unique = |column: &&String| {
            let mut seen = HashSet::new();
            listed(known).all(|values| values.get(column).is_some_and(|value| seen.insert(value.exact)))
        };
        let unique: Vec<_> = earlier.iter().copied().filter(is_unique).collect();
        let shared: Vec<_> = earlier.intersection(&self.columns).copied().collect();
        let added: Vec<_> = self.columns.difference(&earlier).copied().collect();
        // Columns may have been renamed.
        let [old, new] = [&earlier, &self.columns].map(|columns| columns.iter().copied().collect::<Vec<_>>());
        self.pair(record, &old, &new, Likeness::Edited);
        for column in &unique {
            for now in if shared.contains(column) { std::slice::from_ref(column) } else { &added } {
                self.pair(record, &[column], &[now], Likeness::Edited);
            }
        }
        if !unique.iter().any(|column| shared.contains(column)) {
            for edited in &shared {
                let others: Vec<_> = shared.iter().copied().filter(|column| column != edited).collect();
                self.pair(record, &others, &others, Likeness::Edited);
            }
        }
    }

    /// Undoes a lone match with another list, if the row is only alike or was asked for all by itself.
    pub fn forget_coincidence(&mut self, record: usize) {
        let mut found: Vec<_> =
            self.matches.iter_mut().filter(|it| it.is_some_and(|it| it.record() == record)).collect();
        if let [only] = &mut found[..]
            && let Some(found) = only.take_if(|it| it.likeness != Likeness::Same || self.rows.len() == 1)
        {
            self.taken[record][found.row()] = false;
        }
    }

    pub fn shares_rows(&self, record: usize) -> bool {
        self.matches.iter().flatten().any(|found| found.record() == record)
    }

    pub fn has_other_columns(&self, record: usize) -> bool {
        listed_columns(&self.records[record]) != self.columns
    }

    fn has_key(&self, earlier: &BTreeSet<&String>) -> bool {
        !self.rows.key.is_empty() && self.rows.key.iter().all(|column| earlier.contains(column))
    }

    /// Pairs the rows that are left whose values in the `new` columns are those of an earlier row in the `old` ones.
    fn pair(&mut self, record: usize, old: &[&String], new: &[&String], likeness: Likeness) {
        if self.matches.iter().all(Option::is_some) {
            return;
        }
        let (known, rows) = (&self.records[record], self.rows);
        let candidate = |(at, KnownRow { is_listed, run }): (usize, &KnownRow)| {
            if self.taken[record][at] || (likeness == Likeness::Edited && !(*is_listed && run.is_some())) {
                return None;
            }
            // Where there is a choice, a row counts as done.
            let rank = run.map_or(2, |run| u8::from(run.status != Fate::Ok));
            Some((signature(known.fingerprints.row(at), old, likeness)?, rank, at as u32))
        };
        let mut free: BTreeSet<_> = known.rows.iter().enumerate().filter_map(candidate).collect();
        for index in 0..rows.len() {
            let values = rows.fingerprints.row(index);
            let is_open = !free.is_empty() && self.matches[index].is_none();
            let Some(wanted) = is_open.then(|| signature(values, new, likeness)).flatten() else { continue };
            let may_equal = |(.., at): &(u64, u8, u32)| {
                let mut both =
                    old.iter().filter_map(|it| known.fingerprints.row(*at as usize).get(it).zip(values.get(it)));
                likeness == Likeness::Edited || both.all(|(earlier, now)| earlier.may_equal(&now))
            };
            if let Some(found) = free.range((wanted, 0, 0)..=(wanted, u8::MAX, u32::MAX)).copied().find(may_equal) {
                free.remove(&found);
                self.take(index, Match::new(record, found.2 as usize, likeness));
            }
        }
    }

    fn take(&mut self, index: usize, found: Match) {
        self.taken[found.record()][found.row()] = true;
        self.matches[index] = Some(found);
    }
}

fn listed(record: &Record) -> impl Iterator<Item = Fingerprints<'_>> {
    record.rows.iter().enumerate().filter(|(_, row)| row.is_listed).map(|(at, _)| record.fingerprints.row(at))
}

fn listed_columns(record: &Record) -> BTreeSet<&String> {
    let mut columns = BTreeSet::new();
    columns.extend(listed(record).flat_map(Fingerprints::iter).map(|(column, _)| column));
    columns
}

/// Empty values tell no row from another, unless the whole rows are compared.
fn signature(values: Fingerprints, columns: &[&String], likeness: Likeness) -> Option<u64> {
    let hash =
        |column: &&String| values.get(column).map(|it| if likeness == Likeness::Same { it.exact } else { it.loose });
    let mut hashes: Vec<_> = columns.iter().map(hash).collect();
    if likeness == Likeness::Edited {
        hashes.sort();
    }
    (likeness == Likeness::Same || hashes.iter().any(Option::is_some)).then(|| fingerprint::signature(hashes))
}
