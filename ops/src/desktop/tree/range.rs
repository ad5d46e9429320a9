//! The cells of a table as a spreadsheet names them: `B7`, and `A1:C20`.

use std::fmt;

/// Both count from 0.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Address {
    pub row: i32,
    pub column: i32,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Range {
    pub first: Address,
    pub last: Address,
}

impl Address {
    pub fn parse(text: &str) -> Option<Self> {
        let (letters, digits) = text.split_at(text.find(|it: char| !it.is_ascii_alphabetic())?);
        if !(1..=3).contains(&letters.len()) || digits.len() > 9 || !digits.bytes().all(|it| it.is_ascii_digit()) {
            return None;
        }
        let column = letters.bytes().fold(0, |sum, it| sum * 26 + i32::from(it.to_ascii_uppercase() - b'A') + 1);
        let row = digits.parse::<i32>().ok().filter(|row| *row > 0)?;
        Some(Self { row: row - 1, column: column - 1 })
    }

    pub fn letters(column: i32) -> String {
        let before = if column >= 26 { Self::letters(column / 26 - 1) } else { String::new() };
        format!("{before}{}", char::from(b'A' + column.rem_euclid(26) as u8))
    }
}

impl Range {
    /// Two opposite corners, or one cell.
    pub fn parse(text: &str) -> Option<Self> {
        let (one, other) = text.split_once(':').unwrap_or((text, text));
        let (one, other) = (Address::parse(one.trim())?, Address::parse(other.trim())?);
        Some(Self {
            first: Address { row: one.row.min(other.row), column: one.column.min(other.column) },
            last: Address { row: one.row.max(other.row), column: one.column.max(other.column) },
        })
    }

    pub fn rows(self) -> std::ops::RangeInclusive<i32> {
        self.first.row..=self.last.row
    }

    pub fn columns(self) -> std::ops::RangeInclusive<i32> {
        self.first.column..=self.last.column
    }

    pub fn only_row(self, row: i32) -> Self {
        Self { first: Address { row, ..self.first }, last: Address { row, ..self.last } }
    }

    pub fn size(self) -> usize {
        self.rows().count().saturating_mul(self.columns().count())
    }
}

impl fmt::Display for Address {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}{}", Self::letters(self.column), i64::from(self.row) + 1)
    }
}

impl fmt::Display for Range {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}:{}", self.first, self.last)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn columns_are_lettered_as_in_a_spreadsheet() {
        assert_eq!([0, 25, 26, 701, 702, 16383].map(Address::letters), ["A", "Z", "AA", "ZZ", "AAA", "XFD"]);
    }

    #[test]
    fn a_range_reads_back_from_any_two_corners() {
        let mut random = fastrand::Rng::with_seed(27);
        for _ in 0..2000 {
            let [one, other] = [(); 2].map(|()| Address { row: random.i32(0..1 << 20), column: random.i32(0..16384) });
            let range = Range::parse(&format!("{one}:{other}").to_lowercase()).unwrap();
            assert!(
                [one, other].iter().all(|it| range.rows().contains(&it.row) && range.columns().contains(&it.column))
            );
            assert_eq!(Range::parse(&range.to_string()), Some(range));
        }
    }

    #[test]
    fn other_text_is_no_range() {
        for text in ["", "A", "7", "A0", "A-1", "A+1", "AAAA1", "A1:", "A1:B2:C3", "é1", "A1é", "A99999999999"] {
            assert_eq!(Range::parse(text), None, "{text}");
        }
    }
}
