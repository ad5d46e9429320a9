//! An address as a pattern that other runs match too. `isAt` in `js/shared/checks.js` reads it.

use std::sync::LazyLock;

use regex::Regex;
use url::Url;

const LONGEST_WORD: usize = 24;

/// Its path, and any route in its fragment, without ids, dates, files' names or what was made of a typed text.
pub fn path_pattern(address: &str, typed: &[&str]) -> Option<String> {
    let url = Url::parse(address).ok().filter(|url| url.has_host())?;
    let route = url.fragment().and_then(|it| it.split('?').next()).filter(|it| it.starts_with('/'));
    let slugs: Vec<_> = typed.iter().map(|text| letters(text)).filter(|slug| !slug.is_empty()).collect();
    let pattern = |path: &str| path.split('/').map(|it| segment_pattern(it, &slugs)).collect::<Vec<_>>().join("/");
    let path = pattern(url.path());
    // The last segment is compared together with the fragment's mark, so it must be a fixed one.
    Some(match route.filter(|_| !path.ends_with('*') && !path.ends_with(":number")) {
        Some(route) => format!("{path}#{}", pattern(route)),
        None => path,
    })
}

/// The numbers among its segments.
pub fn ids_in(address: &str) -> impl Iterator<Item = &str> {
    let after_host = address.split(['/', '?', '&', '=', '#']).skip(3);
    after_host.filter(|segment| is_number(segment))
}

fn segment_pattern<'a>(segment: &'a str, slugs: &[String]) -> &'a str {
    static WORD: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"^(v\d|[a-z_~][a-zA-Z_-]*(\.(php|aspx?|jsp|do|cgi))?|)$").expect("a valid pattern")
    });
    let own = letters(segment);
    let is_made_of = |slug: &String| own == *slug || (own.len() > 12 && (slug.starts_with(&own) || own.contains(slug)));
    if slugs.iter().any(is_made_of) {
        "*"
    } else if is_number(segment) {
        ":number"
    } else if WORD.is_match(segment) && segment.len() <= LONGEST_WORD {
        segment
    } else {
        "*"
    }
}

fn is_number(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

fn letters(text: &str) -> String {
    text.chars().filter(|character| character.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_differs_between_runs_is_left_open() {
        for (address, pattern) in [
            ("http://a/dev/demo/issues/12?tab=1#note-3", "/dev/demo/issues/:number"),
            ("http://a/blog/2027-01-04/my-first-post/", "/blog/*/*/"),
            ("http://a/api/v1/contents/Untitled1.ipynb", "/api/v1/contents/*"),
            ("http://a/app/#/orders/9f3c1a?x=1", "/app/#/orders/*"),
        ] {
            assert_eq!(path_pattern(address, &["My first post!"]).as_deref(), Some(pattern));
        }
    }

    #[test]
    fn no_typed_text_or_id_is_left_in_a_pattern() {
        let mut random = fastrand::Rng::with_seed(8);
        for _ in 0..500 {
            let words: Vec<String> =
                (0..random.usize(1..4)).map(|_| (0..5).map(|_| random.lowercase()).collect()).collect();
            let address = format!("https://a.example/items/{}/{}/edit", random.u32(..), words.join("-"));
            assert_eq!(path_pattern(&address, &[&words.join(" ")]).unwrap(), "/items/:number/*/edit", "{address}");
        }
    }
}
