//! What every HTTP client of ours has in common.

use std::io;
use std::sync::LazyLock;

use regex::Regex;
use reqwest::{Client, ClientBuilder, Identity, Response, StatusCode};
use url::{Host, Url};

use crate::codes;
use crate::error::Result;
use crate::text::quote;

/// The system's certificates take a while to load, and some machines have none, so a client that `needs_tls` for
/// nothing trusts nobody.
pub fn client(needs_tls: bool) -> ClientBuilder {
    // It fails only when a provider is in place already.
    #[expect(deprecated, reason = "ring has no post-quantum key exchange, but builds with a C compiler alone")]
    let _ = rustls::crypto::ring::default_provider().install_default();
    let builder = Client::builder().http1_only();
    if needs_tls { builder } else { builder.tls_certs_only([]) }
}

/// A client's certificate and its key.
pub fn identity(pem: &str) -> Result<Identity> {
    Identity::from_pem(pem.as_bytes()).map_err(|_| {
        (codes::BAD_ARGUMENT.error("clientCertificates: expected a certificate and an unencrypted key, as PEM"))
            .with_hint("`openssl pkcs12 -noenc` and `openssl pkey` convert other forms.")
    })
}

/// The innermost cause says the most, and does not hold the address.
pub fn failure(error: reqwest::Error) -> io::Error {
    let error = error.without_url();
    let causes = std::iter::successors(Some(&error as &dyn std::error::Error), |cause| cause.source());
    io::Error::other(causes.last().map(ToString::to_string).unwrap_or_default())
}

/// An unwanted status, with the start of what the server says of it. `redact` takes our keys out of that.
pub async fn refusal(mut response: Response, redact: impl Fn(&str) -> String) -> io::Error {
    const LONGEST_BODY: usize = 16 << 10;
    let (status, mut body) = (response.status(), Vec::new());
    while body.len() < LONGEST_BODY
        && let Ok(Some(chunk)) = response.chunk().await
    {
        body.extend(chunk);
    }
    let words = redact(String::from_utf8_lossy(&body).trim());
    let words = if words.is_empty() { words } else { format!(": {}", quote(&words)) };
    let advice = "; it wants the right name and password, as in http://NAME:PASSWORD@HOST, or a --browser-header";
    let advice = if status == StatusCode::UNAUTHORIZED { advice } else { "" };
    io::Error::other(format!("it answered {status}{words}{advice}"))
}

/// The name that a `Content-Disposition` header gives a file, still percent-encoded.
pub fn file_name_in(disposition: &str) -> Option<&str> {
    static NAMED: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r#"(?i)filename\*?=(?:utf-8''|")?([^";]+)"#).expect("a valid pattern"));
    Some(NAMED.captures_iter(disposition).last()?.get(1)?.as_str())
}

/// Whether a browser would hand an address on, as it does `mailto:`.
pub fn is_for_application(address: &str) -> bool {
    const BROWSERS_OWN: [&str; 9] =
        ["http", "https", "about", "blob", "data", "file", "filesystem", "devtools", "view-source"];
    address.split_once(':').is_some_and(|(scheme, _)| !BROWSERS_OWN.contains(&scheme) && !scheme.starts_with("chrome"))
}

pub fn is_local(url: &Url) -> bool {
    match url.host() {
        Some(Host::Domain(name)) => name.trim_end_matches('.').rsplit('.').next() == Some("localhost"),
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.is_loopback(),
        None => true,
    }
}
