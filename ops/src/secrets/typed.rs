//! Learns the secrets that a person types in the live view, so that they are redacted as stored ones are.

use std::mem::take;
use std::sync::Arc;

use super::Secrets;

/// One thing that a person does, as far as it bears on a field's text.
pub enum Stroke<'a> {
    Text(&'a str),
    Backspace,
    /// It may move the caret or the focus, or send the form.
    Other,
}

/// Follows one person's typing. A page may send a code on its last digit, so what is half typed is redacted too.
pub struct Typist {
    secrets: Arc<Secrets>,
    /// The keys in a row, which may go into several fields, as when a code has a box for each digit.
    run: String,
    /// What the focused field is expected to hold.
    field: String,
    /// Whether the focused field holds anything of this person's.
    has_typed: bool,
}

impl Typist {
    pub fn new(secrets: Arc<Secrets>) -> Self {
        Self { secrets, run: String::new(), field: String::new(), has_typed: false }
    }

    pub fn cares_about(&self, stroke: &Stroke) -> bool {
        self.has_typed || !matches!(stroke, Stroke::Other)
    }

    /// `field` is the focused field's value before the stroke, if it is one for a secret.
    pub fn note(&mut self, stroke: Stroke, field: Option<String>) {
        match (stroke, field) {
            (Stroke::Text(text), Some(field)) => {
                if field.is_empty() {
                    // The page has moved the focus on by itself.
                    self.secrets.keep_typed(take(&mut self.field));
                }
                self.run.push_str(text);
                (self.field, self.has_typed) = (field + text, true);
            }
            (Stroke::Backspace, Some(mut field)) => {
                self.run.pop();
                field.pop();
                (self.field, self.has_typed) = (field, true);
            }
            (_, field) => {
                self.end_run();
                field.into_iter().for_each(|field| self.secrets.keep_typed(field));
            }
        }
        self.secrets.set_half_typed([self.run.clone(), self.field.clone()]);
    }

    fn end_run(&mut self) {
        self.has_typed = false;
        [take(&mut self.run), take(&mut self.field)].into_iter().for_each(|text| self.secrets.keep_typed(text));
    }
}

impl Drop for Typist {
    fn drop(&mut self) {
        self.note(Stroke::Other, None);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Types `keys` into secret fields: `<` is Backspace, `^` is Home, and at `|` the page moves to an empty field.
    fn redacted_after(keys: &str, text: &str) -> String {
        let folder = tempfile::tempdir().unwrap();
        let secrets = Arc::new(Secrets::new(folder.path()));
        let (mut typist, mut field, mut caret) = (Typist::new(secrets.clone()), String::new(), 0);
        for key in keys.chars() {
            let before = Some(field.clone());
            match key {
                '|' => (field, caret) = Default::default(),
                '^' | '\n' => {
                    typist.note(Stroke::Other, before);
                    caret = 0;
                }
                '<' => {
                    typist.note(Stroke::Backspace, before);
                    caret -= 1;
                    field.remove(caret);
                }
                _ => {
                    typist.note(Stroke::Text(&key.to_string()), before);
                    field.insert(caret, key);
                    caret += 1;
                }
            }
        }
        secrets.redact_text(text)
    }

    #[test]
    fn a_secret_is_redacted_however_it_was_typed() {
        assert_eq!(redacted_after("huntx<er2", "hunter2 hunt"), "*** hunt");
        assert_eq!(redacted_after("ter2^hun\n", "pw=hunter2"), "pw=***");
        assert_eq!(redacted_after("4|8|1|5|1|6", "481516 4 8"), "*** 4 8");
        assert_eq!(redacted_after("first|second\n", "first, second"), "***, ***");
    }
}
