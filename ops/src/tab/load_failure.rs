//! What to do about a page that could not be loaded, by the browser's name for the cause.

use super::network::Exchange;
use crate::cdp::events::is_about_password;

const WANTS_PASSWORD: &str = "The site wants a user name and password (HTTP authentication). Ask the user for them, \
    and pass them to page.context().setHTTPCredentials({ username, password, origin }).";
const PROXY_WANTS_PASSWORD: &str =
    "The proxy wants a password, or refused the one given. Ask the user to put it in the proxy's address.";

/// `None` where the address or the server is simply wrong.
pub fn hint_for(reason: &str, request: Option<&Exchange>) -> Option<&'static str> {
    let name = reason.strip_prefix("net::ERR_")?;
    let status = request.and_then(|request| Some(request.response.as_ref()?.status));
    Some(match name {
        _ if status == Some(407) => PROXY_WANTS_PASSWORD,
        "ABORTED" => "The tab stayed: a dialog or another navigation cancelled this, or the server sent no page.",
        "HTTP_RESPONSE_CODE_FAILURE" => "The server gave an error status. See tab.dev.network().",
        "CACHE_MISS" => "That page answered a form. reload() would send the form again.",
        "INVALID_AUTH_CREDENTIALS" | "MISSING_AUTH_CREDENTIALS" | "UNSUPPORTED_AUTH_SCHEME" => WANTS_PASSWORD,
        "PROXY_AUTH_REQUESTED" | "PROXY_AUTH_UNSUPPORTED" | "UNEXPECTED_PROXY_AUTH" => PROXY_WANTS_PASSWORD,
        "TUNNEL_CONNECTION_FAILED" | "SOCKS_CONNECTION_HOST_UNREACHABLE" => {
            "The proxy refused this site, or could not reach it. Ask the user whether the proxy allows it."
        }
        _ if name.contains("PROXY") || name.starts_with("SOCKS") => {
            "The proxy could not be used, so the site was not tried. Check the proxy's address, and that it is running."
        }
        _ if name.contains("CLIENT_AUTH") => "The site wants a client certificate. Use a browser that has one.",
        _ if name.starts_with("CERT") => {
            "The site's certificate is not trusted. Tell the user: for a server of their own, they can start tabshell \
             with --ignore-https-errors."
        }
        _ if name.starts_with("SSL") => {
            "No secure connection could be made. Check whether the address should be http:."
        }
        "TOO_MANY_REDIRECTS" => "The site redirects in a circle, as it may when a login or a cookie is stale.",
        "UNSAFE_PORT" => "Browsers refuse this port. Serve the site on another.",
        "INTERNET_DISCONNECTED" => "The browser is offline. Check the network, and setOffline().",
        "FILE_NOT_FOUND" => "There is no such file. Check its path.",
        _ => return None,
    })
}

/// For a page that asks for a password. The headless shell shows the server's answer, and reports no failure.
pub(super) fn hint_for_challenge(request: &Exchange) -> Option<&'static str> {
    let response = request.response.as_ref().filter(|_| request.is_navigation)?;
    match response.status {
        401 if is_about_password(&response.headers, "www-authenticate") => Some(WANTS_PASSWORD),
        407 => Some(PROXY_WANTS_PASSWORD),
        _ => None,
    }
}

/// To follow a sentence that says which page it was.
pub(super) fn explained(request: &Exchange) -> Option<String> {
    let reason = request.end.as_ref()?.failure.as_deref()?;
    Some(format!(" {reason}.{}", hint_for(reason, Some(request)).map(|hint| format!(" {hint}")).unwrap_or_default()))
}
