//! Which row of an earlier run each row of the file is, and how sure that is.

use std::collections::{BTreeSet, HashMap, HashSet, VecDeque};

use super::Rows;
use super::ending::Fate;
use super::fingerprint::Fingerprints;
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
    pub record: usize,
    pub row: usize,
    pub likeness: Likeness,
}

/// Pairs each row with at most one earlier row, and each of those with at most one row.
pub struct Matcher<'a> {
    rows: &'a Rows,
    records: &'a [Record],
    columns: BTreeSet<&'a String>,
    pub matches: Vec<Option<Match>>,
    /// Each by its record and its place there.
    pub taken: HashSet<(usize, usize)>,
}

impl<'a> Matcher<'a> {
    pub fn new(rows: &'a Rows, records: &'a [Record]) -> Self {
        let columns = rows.all.iter().flat_map(|row| row.fingerprints.keys()).collect();
        Self { rows, records, columns, matches: vec![None; rows.all.len()], taken: HashSet::new() }
    }

    /// `is_input` tells the columns that the script gets.
    pub fn find_equal(&mut self, record: usize, is_input: impl Fn(&str) -> bool) {
        let (known, rows) = (&self.records[record].rows, self.rows);
        let old_keys: HashMap<_, _> =
            known.iter().zip(0..).filter_map(|(it, at)| Some((it.old_key.as_ref()?, at))).collect();
        for (index, row) in rows.all.iter().enumerate() {
            if let (Some(at), None) = (old_keys.get(&row.old_key), self.matches[index]) {
                self.take(index, Match { record, row: *at, likeness: Likeness::Same });
            }
        }
        let earlier = columns_of(known.iter());
        let all: Vec<_> = earlier.union(&self.columns).copied().collect();
        self.pair(record, &all, &all, Likeness::Same);
        if self.has_key(&earlier) {
            let key: Vec<_> = rows.key.iter().collect();
            self.pair(record, &key, &key, Likeness::Same);
            self.pair(record, &key, &key, Likeness::Respelled);
        } else if earlier.is_subset(&self.columns) || earlier.is_superset(&self.columns) {
            let mut shared: Vec<_> = earlier.intersection(&self.columns).copied().collect();
            self.pair(record, &shared, &shared, Likeness::Respelled);
            shared.retain(|column| is_input(column));
            self.pair(record, &shared, &shared, Likeness::Respelled);
        }
    }

    pub fn find_edited(&mut self, record: usize) {
        let listed = || self.records[record].rows.iter().filter(|row| row.is_listed);
        let earlier = columns_of(listed());
        if self.has_key(&earlier) {
            return;
        }
        let is_unique = |column: &&String| {
            let mut seen = HashSet::new();
            listed().all(|row| row.values.get(*column).is_some_and(|value| seen.insert(value.exact)))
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
        let mut found: Vec<_> = self.matches.iter_mut().filter(|it| it.is_some_and(|it| it.record == record)).collect();
        if let [only] = &mut found[..]
            && let Some(Match { row, .. }) =
                only.take_if(|it| it.likeness != Likeness::Same || self.rows.all.len() == 1)
        {
            self.taken.remove(&(record, row));
        }
    }

    pub fn shares_rows(&self, record: usize) -> bool {
        self.matches.iter().flatten().any(|found| found.record == record)
    }

    pub fn has_other_columns(&self, record: usize) -> bool {
        columns_of(self.records[record].rows.iter().filter(|row| row.is_listed)) != self.columns
    }

    fn has_key(&self, earlier: &BTreeSet<&String>) -> bool {
        !self.rows.key.is_empty() && self.rows.key.iter().all(|column| earlier.contains(column))
    }

    /// Pairs the rows that are left whose values in the `new` columns are those of an earlier row in the `old` ones.
    fn pair(&mut self, record: usize, old: &[&String], new: &[&String], likeness: Likeness) {
        if self.matches.iter().all(Option::is_some) {
            return;
        }
        let (known, rows) = (&self.records[record].rows, self.rows);
        let is_free = |at: &usize| {
            let KnownRow { is_listed, run, .. } = &known[*at];
            !self.taken.contains(&(record, *at)) && (likeness != Likeness::Edited || (*is_listed && run.is_some()))
        };
        let mut free: Vec<_> = (0..known.len()).filter(is_free).collect();
        // Where there is a choice, a row counts as done.
        free.sort_by_key(|at| known[*at].run.as_ref().map_or(2, |run| u8::from(run.ending.status != Fate::Ok)));
        let mut alike = HashMap::<_, VecDeque<_>>::new();
        for at in free {
            if let Some(signature) = signature(&known[at].values, old, likeness) {
                alike.entry(signature).or_default().push_back(at);
            }
        }
        for (index, row) in rows.all.iter().enumerate() {
            let values = Some(&row.fingerprints).filter(|_| self.matches[index].is_none());
            let Some(candidates) = values.and_then(|it| alike.get_mut(&signature(it, new, likeness)?)) else {
                continue;
            };
            let may_equal = |at: &usize| {
                let mut both = old.iter().filter_map(|it| known[*at].values.get(*it).zip(row.fingerprints.get(*it)));
                likeness == Likeness::Edited || both.all(|(earlier, now)| earlier.may_equal(now))
            };
            if let Some(at) = candidates.iter().position(may_equal).and_then(|place| candidates.remove(place)) {
                self.take(index, Match { record, row: at, likeness });
            }
        }
    }

    fn take(&mut self, index: usize, found: Match) {
        self.taken.insert((found.record, found.row));
        self.matches[index] = Some(found);
    }
}

fn columns_of<'a>(rows: impl Iterator<Item = &'a KnownRow>) -> BTreeSet<&'a String> {
    rows.flat_map(|row| row.values.keys()).collect()
}

/// Empty values tell no row from another, unless the whole rows are compared.
fn signature(values: &Fingerprints, columns: &[&String], likeness: Likeness) -> Option<Vec<Option<u64>>> {
    let hash =
        |column: &&String| values.get(*column).map(|it| if likeness == Likeness::Same { it.exact } else { it.loose });
    let mut hashes: Vec<_> = columns.iter().map(hash).collect();
    if likeness == Likeness::Edited {
        hashes.sort();
    }
    (likeness == Likeness::Same || hashes.iter().any(Option::is_some)).then_some(hashes)
}
