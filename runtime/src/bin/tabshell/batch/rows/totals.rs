//! Lines of a table that are no rows: units, totals and footers. Running one would act on a site.

use std::sync::LazyLock;

use regex::Regex;

use super::cells::Decimal;
use super::grid::Line;

/// Words that a customer may also be called, so the figures must bear them out.
const LABELS: &str =
    "(?:.+ )?(?:totals?|totale|totaal|sum|summe|gesamt|ergebnis|result)|(?:total|sum|summe) .+|all|overall";
/// Of those, the ones that are enough below a single row.
const PLAIN_LABELS: &str = "totals?|totale|totaal|sum|summe|gesamt";
const SURE_LABELS: &str = "(?:sub[ -]?|grand |sous-)totals?|(?:zwischen|gesamt)summe|(?:teil|gesamt)ergebnis";
const FOOTERS: &str = r"(?:exported|generated|printed|created|downloaded)\b.*\d.*|source: .*|page \d+.*|\d+ (?:rows|records)\b.*|end of (?:report|file)";

/// The figures of one column in some rows, as each notation reads them.
#[derive(Clone, Copy, Default)]
struct Sum {
    totals: [f64; 2],
    count: usize,
}

pub fn check(header: Line, rows: &[Line]) -> Result<(), String> {
    static WORDS: LazyLock<[Regex; 4]> = LazyLock::new(|| {
        [LABELS, PLAIN_LABELS, SURE_LABELS, FOOTERS]
            .map(|words| Regex::new(&format!("(?i)^(?:{words}):?$")).expect("a valid pattern"))
    });
    if header.filled() == 1 || rows.len() < 2 {
        return Ok(());
    }
    let ([labels, plain_labels, sure_labels, footers], width) = (&*WORDS, header.width());
    let figures = |row: &Line| (0..width).map(|column| amount_in(row.cell(column))).collect::<Vec<_>>();
    let (mut whole, mut above, mut filled) = (vec![Sum::default(); width], vec![Sum::default(); width], vec![0; width]);
    for row in rows {
        add(&mut whole, &figures(row));
        (0..width).for_each(|column| filled[column] += usize::from(!row.cell(column).is_empty()));
    }
    let is_unit = |column: usize| whole[column].count == rows.len() - 1 && amount_in(rows[0].cell(column)).is_none();
    if rows.len() > 2 && rows[0].cell(0).is_empty() && (0..width).all(|at| rows[0].cell(at).is_empty() || is_unit(at)) {
        return Err(format!("line {} holds the columns' units ({}): remove it", rows[0].number, rows[0].shown()));
    }
    let is_text = |column: usize| whole[column].count == 0;
    for (index, row) in rows.iter().enumerate() {
        let own = figures(row);
        let label = row.cells().position(|cell| labels.is_match(cell) || sure_labels.is_match(cell));
        // Ids that count up make 1 + 2 = 3, and stand before the name.
        let is_id =
            |column: usize| label.is_some_and(|label| column < label) && own[column].is_some_and(|[it, _]| it <= 3.0);
        let sums_up = |sums: &[Sum], least: usize, factor: f64| {
            let is_sum = |column: &usize| own[*column].is_some_and(|own| sums[*column].is(own, least, factor));
            (0..width).filter(|column| !is_id(*column)).find(is_sum)
        };
        let is_gap = |column: usize| row.cell(column).is_empty() && filled[column] == rows.len() - 1;
        let (has_gap, is_last) = ((0..width).any(is_gap), index == rows.len() - 1);
        let has_no_text = (0..width).all(|column| !is_text(column) || row.cell(column).is_empty());
        let is_total = match label {
            Some(at) if sure_labels.is_match(row.cell(at)) => own.iter().any(Option::is_some),
            // A total that stands first is half of its column's sum.
            Some(at) => {
                sums_up(&above, if has_gap || (is_last && plain_labels.is_match(row.cell(at))) { 1 } else { 2 }, 1.0)
                    .or(sums_up(&whole, 3, 2.0).filter(|_| index == 0))
                    .is_some()
            }
            None => has_no_text && is_gap(0) && sums_up(&above, 2, 1.0).is_some(),
        };
        let (number, shown) = (row.number, row.shown());
        if is_total {
            return Err(format!(
                "line {number} is the total of the rows above ({shown}): remove it, or give the rows as JSON"
            ));
        }
        let is_footer = || [footers, plain_labels, sure_labels].iter().any(|words| words.is_match(row.cell(0)));
        if index > 0 && row.filled() == 1 && rows.len() - index <= 3 && is_footer() {
            return Err(format!("line {number} is a footer ({shown}): remove it, or give the rows as JSON"));
        }
        add(&mut above, &own);
    }
    Ok(())
}

impl Sum {
    fn is(&self, figure: [f64; 2], least: usize, factor: f64) -> bool {
        let is_near = |(total, figure): (&f64, f64)| {
            // The figures were rounded to be shown, after the sum was taken.
            let margin =
                if total.fract() == 0.0 && figure.fract() == 0.0 { 0.0 } else { 0.005 * (self.count + 1) as f64 };
            figure != 0.0 && (total - factor * figure).abs() <= margin
        };
        self.count >= least && self.totals.iter().zip(figure).any(is_near)
    }
}

fn add(sums: &mut [Sum], figures: &[Option<[f64; 2]>]) {
    for (sum, [point, comma]) in sums.iter_mut().zip(figures).filter_map(|(sum, figure)| Some((sum, (*figure)?))) {
        *sum = Sum { totals: [sum.totals[0] + point, sum.totals[1] + comma], count: sum.count + 1 };
    }
}

/// A number as a spreadsheet shows it, with any currency or unit, as each notation reads it.
pub fn amount_in(cell: &str) -> Option<[f64; 2]> {
    let bare = cell.replace(['$', '€', '£', '¥', '%'], "");
    let bare = bare.split_whitespace().filter(|word| word.len() > 3 || !word.chars().all(char::is_alphabetic));
    let bare = bare.collect::<Vec<_>>().join(" ");
    let bare = bare.strip_prefix('(').and_then(|it| it.strip_suffix(')')).map_or(bare.clone(), |it| format!("-{it}"));
    let [point, comma] = [Decimal::Point, Decimal::Comma].map(|decimal| decimal.read(&bare)?.parse::<f64>().ok());
    Some([point.or(comma)?, comma.or(point)?])
}
