//! The values of a table: numbers in either notation, and what a spreadsheet leaves in place of a value.

use std::sync::LazyLock;

use clap::ValueEnum;
use regex::Regex;
use tabshell::skill::{Inputs, Kind};

use super::table::Table;

/// Excel and LibreOffice shorten a number from 12 digits on. Above this range it is a quantity, and no id.
const SHORTENED_EXPONENTS: std::ops::RangeInclusive<usize> = 11..=22;
/// Any further ones are what rounding left.
const EXACT_DECIMALS: usize = 14;

/// What stands between a number's whole part and its fraction.
#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Decimal {
    /// 1,234.5
    Point,
    /// 1.234,5
    Comma,
}

/// How a table spells its numbers.
#[derive(Clone, Copy)]
pub struct Notation {
    /// By `--decimal`.
    chosen: Option<Decimal>,
    /// By the numbers that can be read in only one way.
    shown: Option<Decimal>,
    delimiter: Option<u8>,
}

impl Notation {
    pub fn of(table: &Table, inputs: Option<&Inputs>, chosen: Option<Decimal>) -> Result<Self, String> {
        if chosen.is_some() && inputs.is_none() {
            return Err("--decimal is for a skill's numbers, and a script gets every value as text".into());
        }
        let names: Vec<_> = table.names().filter(|name| is_number(inputs, name)).collect();
        let rows = (0..table.len()).take_while(|_| chosen.is_none() && !names.is_empty());
        let cells = rows.flat_map(|index| table.values(index)).filter(|(name, _)| names.contains(&name));
        let shown = shown_by(cells.filter_map(|(_, value)| value.as_str().map(String::from)));
        Ok(Self { chosen, shown, delimiter: table.delimiter })
    }

    /// Checks a cell, and writes one for a skill's number as `1234.5`. A mistake's text goes on from the cell's.
    pub fn read(self, text: &str, kind: Option<Kind>) -> Result<String, String> {
        check_for_damage(text, kind)?;
        // Excel's way to keep leading zeros.
        let quoted = text.strip_prefix("=\"").and_then(|rest| rest.strip_suffix('"')).filter(|it| !it.contains('"'));
        let plain = quoted.unwrap_or(text);
        if !matches!(kind, Some(Kind::Number | Kind::Integer)) {
            return Ok(plain.to_owned());
        }
        match (self.chosen, Decimal::Point.read(plain), Decimal::Comma.read(plain)) {
            (_, None, None) => Ok(plain.to_owned()),
            (Some(chosen), ..) => chosen.read(plain).ok_or_else(|| "which does not fit --decimal".into()),
            (_, Some(only), None) | (_, None, Some(only)) => Ok(only),
            (_, Some(point), Some(comma)) => match self.shown {
                _ if point == comma => Ok(point),
                Some(Decimal::Point) => Ok(point),
                Some(Decimal::Comma) => Ok(comma),
                // Where the decimal mark is a comma, spreadsheets part their columns by semicolons or tabs.
                None if matches!(self.delimiter, Some(b',' | b'|'))
                    && kind == Some(Kind::Number)
                    && plain.contains('.') =>
                {
                    Ok(point)
                }
                None => {
                    let [point, comma] = [point, comma].map(|it| it.parse::<f64>().unwrap_or_default());
                    Err(format!("which is {point} with --decimal point and {comma} with --decimal comma: pass one"))
                }
            },
        }
    }
}

pub fn is_number(inputs: Option<&Inputs>, column: &str) -> bool {
    inputs.and_then(|inputs| inputs.find(column)).is_some_and(|(_, it)| matches!(it.kind, Kind::Number | Kind::Integer))
}

impl Decimal {
    /// The number as `1234.5`, if it is one in this notation.
    pub fn read(self, text: &str) -> Option<String> {
        let (mark, group) = if self == Self::Point { ('.', ',') } else { (',', '.') };
        let (sign, rest) = text.strip_prefix(['-', '−']).map_or(("", text.trim_start_matches('+')), |rest| ("-", rest));
        let (whole, fraction) = rest.split_once(mark).unwrap_or((rest, "0"));
        let groups: Vec<_> = whole.split([group, '\'', '’', ' ', '\u{a0}', '\u{202f}']).collect();
        let is_digits = |text: &str| !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit());
        // India writes 12,34,567.
        let is_group = |it: &&str| it.len() == 3 || (it.len() == 2 && self == Self::Point && whole.contains(','));
        let is_grouped = matches!(groups[..], [first, ref middle @ .., last]
            if first.len() <= 3 && !first.starts_with('0') && middle.iter().all(is_group) && last.len() == 3);
        let is_number =
            groups.iter().all(|it| is_digits(it)) && is_digits(fraction) && (groups.len() == 1 || is_grouped);
        is_number.then(|| {
            format!(
                "{sign}{}{}",
                groups.concat(),
                if rest.contains(mark) { format!(".{fraction}") } else { String::new() }
            )
        })
    }
}

/// The notation of the numbers that can be read in only one, if they agree.
fn shown_by(numbers: impl Iterator<Item = String>) -> Option<Decimal> {
    let mut shown = numbers.filter_map(|text| match (Decimal::Point.read(&text), Decimal::Comma.read(&text)) {
        (Some(_), None) => Some(Decimal::Point),
        (None, Some(_)) => Some(Decimal::Comma),
        _ => None,
    });
    shown.next().filter(|first| shown.all(|other| other == *first))
}

fn check_for_damage(text: &str, kind: Option<Kind>) -> Result<(), String> {
    static DAMAGE: LazyLock<Regex> = LazyLock::new(|| {
        let errors = r"#(?:N/A|NV|NAME\?|(?:REF|VALUE|DIV/0|NUM|NULL|SPILL|CALC|WERT|BEZUG|ZAHL)!|#{4,})|Err:5\d\d";
        Regex::new(&format!(r"(?-u)^(?:{errors}|[1-9](?:[.,](\d+))?[Ee]\+(\d{{2,3}}))$")).expect("a valid pattern")
    });
    let Some(found) = DAMAGE.captures(text) else { return Ok(()) };
    let Some(exponent) = found.get(2).and_then(|it| it.as_str().parse::<usize>().ok()) else {
        return Err("which is a spreadsheet's error: fix that cell, or give the rows as JSON if it is meant".into());
    };
    let has_lost_digits = found.get(1).map_or(0, |digits| digits.len()).min(EXACT_DECIMALS) < exponent;
    let is_long_id = exponent > *SHORTENED_EXPONENTS.end() && kind == Some(Kind::String) && found.get(1).is_some();
    if has_lost_digits && (SHORTENED_EXPONENTS.contains(&exponent) || is_long_id) {
        let fix = "format the column as text and enter it again, or give the rows as JSON if it is meant";
        return Err(format!("which is how a spreadsheet shortens a long number: {fix}"));
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_number_is_read_back_from_its_notation() {
        let mut random = fastrand::Rng::with_seed(8);
        for _ in 0..1000 {
            let digits = random.u32(1..13);
            let (whole, cents) = (random.u64(..10u64.pow(digits)).to_string(), random.u8(..100));
            let groups: Vec<_> = whole.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy).collect();
            for (decimal, mark, group) in
                [(Decimal::Point, '.', ","), (Decimal::Comma, ',', "."), (Decimal::Comma, ',', " ")]
            {
                let text = format!("-{}{mark}{cents:02}", groups.join(group));
                assert_eq!(decimal.read(&text), Some(format!("-{whole}.{cents:02}")));
                assert!(shown_by([text.clone()].into_iter()) == Some(decimal), "{text}");
            }
        }
    }
}
