//! Reads a `Set-Cookie` header as a browser would, for responses that the browser never sees.

use std::sync::LazyLock;
use std::time::{SystemTime, UNIX_EPOCH};

use regex::Regex;
use url::Url;

use crate::cdp::network::{CookieParam, CookiePartitionKey, CookieSameSite, TimeSinceEpoch};
use crate::http::is_local;

/// `None` for a cookie that `url` may not set. The browser checks the rest, such as prefixes and public suffixes.
pub(super) fn parse(header: &str, url: &Url) -> Option<CookieParam> {
    let host = url.host_str()?;
    let mut parts = header.split(';');
    let pair = parts.next()?;
    let (name, value) = pair.split_once('=').unwrap_or(("", pair));
    let folder = url.path().rsplit_once('/').map(|(folder, _)| folder).filter(|folder| !folder.is_empty());
    let mut cookie = CookieParam {
        domain: Some(host.to_owned()),
        path: Some(folder.unwrap_or("/").to_owned()),
        ..CookieParam::new(name.trim(), value.trim())
    };
    let (mut expires, mut max_age) = (None, None);
    for part in parts {
        let (key, value) = part.split_once('=').unwrap_or((part, ""));
        match (key.trim().to_ascii_lowercase().as_str(), value.trim()) {
            ("domain", domain) if !domain.is_empty() => {
                let domain = domain.trim_start_matches('.').to_ascii_lowercase();
                let is_above = url.domain().is_some_and(|name| name.ends_with(&format!(".{domain}")));
                cookie.domain = Some(format!(".{domain}")).filter(|_| is_above || domain == host);
            }
            ("path", path) if path.starts_with('/') => cookie.path = Some(path.to_owned()),
            ("expires", date) => expires = seconds_of(date).or(expires),
            ("max-age", seconds) => max_age = seconds.parse::<f64>().ok().filter(|it| it.is_finite()).or(max_age),
            ("secure", _) => cookie.secure = Some(true),
            ("httponly", _) => cookie.http_only = Some(true),
            ("samesite", mode) => cookie.same_site = mode.to_ascii_lowercase().parse::<CookieSameSite>().ok(),
            ("partitioned", _) => {
                cookie.partition_key = Some(CookiePartitionKey::new(url.origin().ascii_serialization(), false));
            }
            _ => {}
        }
    }
    let now = UNIX_EPOCH.elapsed().unwrap_or_default().as_secs_f64();
    let end = max_age.map(|seconds| if seconds > 0.0 { now + seconds } else { 0.0 }).or(expires);
    // To the browser, no time at all would mean a cookie for the session.
    cookie.expires = end.map(|end| TimeSinceEpoch::new(end.max(1.0)));
    let is_trusted = url.scheme() == "https" || is_local(url);
    (cookie.domain.is_some() && (is_trusted || cookie.secure.is_none())).then_some(cookie)
}

/// Servers write dates with spaces or dashes, and years in two digits or four.
fn seconds_of(date: &str) -> Option<f64> {
    static DATE: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?-u)(\d\d?)[ -]([[:alpha:]]{3})\w*[ -](\d{2,4}) +(\d\d:\d\d:\d\d)").expect("a valid pattern")
    });
    let (_, [day, month, year, time]) = DATE.captures(date)?.extract();
    let month =
        "jan feb mar apr may jun jul aug sep oct nov dec".split(' ').position(|it| it.eq_ignore_ascii_case(month));
    let year = match year.parse::<u16>().ok()? {
        year @ ..70 => year + 2000,
        year @ ..100 => year + 1900,
        ..1970 => return Some(0.0),
        year => year,
    };
    let moment: SystemTime = humantime::parse_rfc3339(&format!("{year}-{:02}-{day:0>2}T{time}Z", month? + 1)).ok()?;
    Some(moment.duration_since(UNIX_EPOCH).ok()?.as_secs_f64())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_spelling_of_a_date_is_read() {
        for date in ["Wed, 21 Oct 2015 07:28:00 GMT", "Wednesday, 21-Oct-15 07:28:00 GMT", "21-oct-2015 07:28:00 UTC"] {
            assert_eq!(seconds_of(date), Some(1_445_412_480.0), "{date}");
        }
        assert_eq!([seconds_of("Mon, 01 Jan 1900 00:00:00 GMT"), seconds_of("soon")], [Some(0.0), None]);
    }

    #[test]
    fn no_header_sets_a_cookie_for_another_site() {
        let url = "http://shop.example.test/a/b".parse().unwrap();
        let pieces =
            ["a=b", ";", "; Domain=", "; domain=.", "example.test", "shop.", "ample.test", "other.test", " ", "é"];
        let mut random = fastrand::Rng::with_seed(3);
        for _ in 0..crate::fuzz_rounds(3000) {
            let header: String = (0..random.usize(..7)).filter_map(|_| random.choice(pieces)).collect();
            let Some(domain) = parse(&header, &url).and_then(|cookie| cookie.domain) else { continue };
            assert!(["shop.example.test", ".shop.example.test", ".example.test"].contains(&&*domain), "{header}");
        }
    }
}
