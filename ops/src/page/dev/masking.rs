//! The credentials in a body that only its structure shows.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::Regex;
use serde_json::Value;

use crate::journal::MASK;
use crate::journal::wording::{SECRET_NAME, pattern};

/// A credential's name, also as a form has it for a second field, such as `password_confirmation` or `newPassword2`.
fn field_name() -> String {
    format!(r"(?:{SECRET_NAME}|(?i-u:\bpass|\bpin))(?i-u:[_-]?(?:confirm(?:ation)?|repeat|again|hash|old|new))?[0-9]*")
}

/// `None` if it is not JSON, or has nothing to mask.
pub(super) fn in_json(text: &str) -> Option<String> {
    let mut value: Value = serde_json::from_str(text).ok()?;
    mask_fields(&mut value, false).then(|| value.to_string())
}

/// Says whether it has masked any. All that is within a credential's field is secret.
fn mask_fields(value: &mut Value, is_secret: bool) -> bool {
    static NAME: LazyLock<Regex> = LazyLock::new(|| pattern(&format!("{}$", field_name())));
    let masked: usize = match value {
        Value::Object(fields) => {
            fields.iter_mut().map(|(name, it)| usize::from(mask_fields(it, is_secret || NAME.is_match(name)))).sum()
        }
        Value::Array(items) => items.iter_mut().map(|it| usize::from(mask_fields(it, is_secret))).sum(),
        Value::String(text) if text.is_empty() => 0,
        Value::String(_) | Value::Number(_) if is_secret => {
            *value = MASK.into();
            1
        }
        _ => 0,
    };
    masked > 0
}

/// The elements of XML, and the parts of a multipart form.
pub(super) fn in_markup(text: &str) -> Cow<'_, str> {
    static FIELD: LazyLock<Regex> = LazyLock::new(|| {
        let name = field_name();
        pattern(&format!(r#"({name}\]?"\r\n\r\n)[^\r\n]+|(<[0-9A-Za-z_:-]*{name}(?: [^<>]*)?>)[^<]+"#))
    });
    FIELD.replace_all(text, format!("${{1}}${{2}}{MASK}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_credential_is_masked_whatever_its_shape() {
        let json =
            r#"{"newPassword2":"a","pass":"b","cvv":123,"password":{"value":["c"]},"bypass":"d","tokens_used":5}"#;
        let masked = r#"{"newPassword2":"***","pass":"***","cvv":"***","password":{"value":["***"]},"bypass":"d","tokens_used":5}"#;
        assert_eq!(in_json(json).unwrap(), masked);
        assert_eq!(
            in_markup("<a:Password x='1'>a</a:Password><user>b</user>"),
            "<a:Password x='1'>***</a:Password><user>b</user>"
        );
    }
}
