//! A cell's value in its number format.

use calamine::{DataRef, Style};
use regex::{Captures, Regex};
use ssfmt::ast::FormatPart;
use ssfmt::{DateSystem, FormatOptions, NumberFormat};

/// A spreadsheet keeps no more, and shows zeros for the rest.
const EXACT_DIGITS: i32 = 15;
/// Stands for `General` among other parts of a format, where `ssfmt` leaves it out.
const GENERAL: char = '\u{e000}';

#[derive(Clone, Default)]
pub struct Shown {
    pub text: String,
    /// The number that the text stands for, without its currency, marks or percent sign.
    pub figure: Option<f64>,
}

/// By style. `None` is General.
pub struct Formats(Vec<Option<NumberFormat>>, FormatOptions);

impl Formats {
    pub fn new(styles: &[Style], has_1904_epoch: bool) -> Self {
        let words = Regex::new(r#""[^"]*"|\\.|((?i)general)"#).expect("a valid pattern");
        let marked = |word: &Captures| word.get(1).map_or_else(|| word[0].to_owned(), |_| format!("\"{GENERAL}\""));
        let format_of = |style: &Style| {
            let format = style.number_format.as_ref()?;
            // These look different in each country, so they take the one spelling that nobody misreads.
            let code = match format.format_id {
                Some(14 | 27..=31 | 36 | 50 | 51 | 54 | 57 | 58) => "yyyy-mm-dd",
                Some(22) => "yyyy-mm-dd hh:mm",
                _ if format.format_code.eq_ignore_ascii_case("General") || format.format_code == "@" => return None,
                _ => &format.format_code,
            };
            NumberFormat::parse(&words.replace_all(code, marked)).ok()
        };
        let date_system = if has_1904_epoch { DateSystem::Date1904 } else { DateSystem::Date1900 };
        Self(styles.iter().map(format_of).collect(), FormatOptions { date_system, ..FormatOptions::default() })
    }

    pub fn show(&self, value: &DataRef, style: usize) -> Shown {
        let text = match value {
            DataRef::Int(number) => return self.show_number(*number as f64, style),
            DataRef::Float(number) => return self.show_number(*number, style),
            DataRef::DateTime(time) => return self.show_number(time.as_f64(), style),
            DataRef::String(text) => self.show_text(text, style),
            DataRef::SharedString(text) => self.show_text(text, style),
            DataRef::DateTimeIso(text) | DataRef::DurationIso(text) => text.clone(),
            DataRef::Bool(truth) => truth.to_string().to_uppercase(),
            DataRef::Error(error) => error.to_string(),
            DataRef::Empty => String::new(),
        };
        Shown { text, figure: None }
    }

    fn show_text(&self, text: &str, style: usize) -> String {
        let sections = self.0.get(style).and_then(Option::as_ref).map_or(&[][..], NumberFormat::sections);
        let Some(section) = sections.iter().find(|it| it.has_text_placeholder() && !text.is_empty()) else {
            return text.into();
        };
        let parts = section.parts.iter().map(|part| match part {
            FormatPart::TextPlaceholder => text,
            FormatPart::Literal(words) | FormatPart::EscapedLiteral(words) => words,
            _ => "",
        });
        parts.collect()
    }

    fn show_number(&self, number: f64, style: usize) -> Shown {
        if number.abs() >= 10f64.powi(EXACT_DIGITS) {
            // As it stands in a saved CSV, where the loss of its digits is noticed.
            return Shown { text: format!("{number:.5E}").replace('E', "E+"), figure: None };
        }
        let exact = to_exact_digits(number);
        match self.0.get(style).and_then(Option::as_ref) {
            None => Shown { text: exact.to_string(), figure: Some(exact) },
            Some(format) => {
                // A spreadsheet rounds 1.015 up, although the nearest binary number is below it.
                let nudge = if exact.fract() == 0.0 { 1.0 } else { 1.0 + 2.0 * f64::EPSILON };
                let mut text = format.format(exact * nudge, &self.1);
                if text.contains(GENERAL) {
                    let sign = if exact < 0.0 && format.sections().len() == 1 { "-" } else { "" };
                    text = format!("{sign}{}", text.replace(GENERAL, &exact.abs().to_string()));
                }
                let figure = (!format.is_date_format()).then(|| rounded_as_in(&text, exact));
                Shown { text, figure }
            }
        }
    }
}

fn to_exact_digits(number: f64) -> f64 {
    format!("{number:.0$e}", EXACT_DIGITS as usize - 1).parse().unwrap_or(number)
}

/// A text that is more than a rounding of the number, as a fraction or thousands are, leaves it as it is.
fn rounded_as_in(text: &str, number: f64) -> f64 {
    let digits: String = text.chars().filter(|it| it.is_ascii_digit() || *it == '.').collect();
    let (digits, scale) = (digits.trim_end_matches('.'), if text.contains('%') { 100.0 } else { 1.0 });
    let step = 0.1f64.powi(digits.split_once('.').map_or(0, |(_, decimals)| decimals.len() as i32));
    let shown = digits.parse::<f64>().ok().filter(|shown| (shown - number.abs() * scale).abs() < step);
    shown.map_or(number, |shown| to_exact_digits(shown / scale).copysign(number))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_figure_is_the_number_that_its_text_shows() {
        let mut random = fastrand::Rng::with_seed(25);
        for _ in 0..1000 {
            let hundredths = random.i64(-99_999_999..99_999_999);
            let (shown, unseen) = (hundredths as f64 / 100.0, (random.f64() - 0.5) * 0.009);
            for (code, scale) in [("0.00", 1.0), ("\"$\"#,##0.00_);(\"$\"#,##0.00)", 1.0), ("0.00%", 100.0)] {
                let formats = Formats(vec![NumberFormat::parse(code).ok()], FormatOptions::default());
                let Shown { text, figure } = formats.show_number((shown + unseen) / scale, 0);
                assert_eq!(figure, Some(to_exact_digits(shown / scale)), "{text}");
            }
        }
    }
}
