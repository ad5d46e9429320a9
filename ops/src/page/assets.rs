//! Lists the files that a page uses, and saves them.

use std::path::{Path, PathBuf};

use percent_encoding::percent_decode_str;
use serde::{Deserialize, Serialize};
use url::Url;

use super::Driver;
use super::locate::Target;
use crate::cdp::events::{Headers, header};
use crate::cdp::remote::{CallFunction, Remote};
use crate::cdp::streams::{LARGEST_FILE, Piece};
use crate::cdp::{network, page};
use crate::codes;
use crate::error::{Error, Result};
use crate::json::{self, Raw};
use crate::policy::{Permission, parse_url};
use crate::tab::document::Document;
use crate::text::{quote, quote_url, short_name};

const SCRIPT: &str = include_str!(concat!(env!("OUT_DIR"), "/assets.js"));

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct SavedFile {
    pub(super) path: PathBuf,
    content_type: Option<String>,
}

pub(super) struct Fetched {
    pub headers: Headers,
    pub bytes: Vec<u8>,
}

impl Driver<'_> {
    pub async fn list_assets(&self) -> Result<Raw> {
        self.read_document(SCRIPT, "inventory()").await
    }

    pub async fn save_asset(&self, url: &str, folder: &Path) -> Result<SavedFile> {
        self.save(&*self.document(self.frame).await?, url, "", folder).await
    }

    pub async fn download_media(&self, target: &Target) -> Result<PathBuf> {
        #[derive(Deserialize)]
        struct Media {
            url: String,
            name: String,
        }
        let element = self.element(target).await?;
        let call = CallFunction {
            function_declaration: &format!("function (node) {{ return {SCRIPT}.mediaOf(this.element(node)); }}"),
            object_id: element.document.engine().await?,
            arguments: &[Remote::from_value(&element.node)],
            return_by_value: true,
            ..CallFunction::default()
        };
        let media: Option<Media> = json::read(element.document.call(call).await?.json())?;
        let Media { url, name } = media.ok_or_else(|| {
            (codes::WRONG_ELEMENT.error(format!("{} neither shows nor links to a file", target.text)))
                .with_hint("For a button, call waitForEvent(\"download\") and then click it.")
        })?;
        let folder = self.browser.policy.files().temporary_folder().join("downloads");
        Ok(self.save(&element.document, &url, &name, &folder).await?.path)
    }

    async fn save(&self, document: &Document, address: &str, name: &str, folder: &Path) -> Result<SavedFile> {
        let url = parse_url(address)?;
        self.browser.policy.admit(Permission::Downloads, &url)?;
        self.progress.allow_for_transfer();
        self.progress.set_obstacle(Some(codes::TIMEOUT.error(format!("{} is still arriving", quote_url(address)))));
        let fetched = self.fetch(document, &url).await;
        let fetched = fetched.map_err(|cause| match cause.is(codes::PAGE_THREW) {
            true => not_saved(&url, &quote(cause.message.trim_start_matches("Error: "))),
            false => cause,
        })?;
        self.keep_file(&url, fetched, name, folder)
    }

    pub(super) fn keep_file(&self, url: &Url, fetched: Fetched, name: &str, folder: &Path) -> Result<SavedFile> {
        let Fetched { headers, bytes } = fetched;
        let content_type =
            header(&headers, "content-type").and_then(|value| value.split(';').next()).map(str::to_owned);
        let name = file_name(url, header(&headers, "content-disposition"), name, content_type.as_deref());
        Ok(SavedFile { path: self.browser.policy.files().write(&free_path(folder, &name), &bytes)?, content_type })
    }

    async fn fetch(&self, document: &Document, url: &Url) -> Result<Fetched> {
        // Try the loaded copy first, because a failed fetch makes the browser drop it.
        if let Some(shown) = self.shown_copy(document, url).await {
            return Ok(shown);
        }
        match self.fetch_as_page(document, url, "default", "follow").await {
            Err(error) if !error.message.contains("Failed to fetch") => Err(error),
            // `loadNetworkResource` follows redirects without telling us, so it is used only if no site is refused.
            Err(_) if self.browser.policy.is_open() => load(document, url).await,
            Err(_) => Err(not_saved(url, "its site does not let this page read it")),
            fetched => fetched,
        }
    }

    /// A picture or font that the page has loaded, from any origin. Not text: the browser keeps that only decoded.
    async fn shown_copy(&self, document: &Document, url: &Url) -> Option<Fetched> {
        let response = {
            let network = &self.tab.state.lock().network;
            network.all().rfind(|exchange| exchange.url == url.as_str()).and_then(|it| it.response.clone())
        };
        // A redirect may have ended on a site that the policy has not been asked about.
        if response.as_ref().is_some_and(|response| response.status != 200) {
            return None;
        }
        let held = document.session.send(page::GetResourceContentParams::new(document.frame.clone(), url.as_str()));
        let piece = held.read::<Piece>().await.ok().filter(|piece| piece.base64_encoded && !piece.data.is_empty())?;
        Some(Fetched { headers: response.unwrap_or_default().headers, bytes: piece.into_bytes().ok()? })
    }

    /// `cache` and `redirect` are the options of `fetch`.
    pub(super) async fn fetch_as_page(
        &self,
        document: &Document,
        url: &Url,
        cache: &str,
        redirect: &str,
    ) -> Result<Fetched> {
        #[derive(Deserialize)]
        struct Answer {
            headers: Headers,
            base64: String,
        }
        let call = format!(
            "{SCRIPT}.fetchFile({}, {LARGEST_FILE}, {{ cache: {cache:?}, redirect: {redirect:?} }})",
            json::write(url)?
        );
        let Answer { headers, base64: data } = document.evaluate_isolated(&call).await?;
        Ok(Fetched { headers, bytes: Piece { data, base64_encoded: true, eof: true }.into_bytes()? })
    }
}

pub(super) async fn load(document: &Document, url: &Url) -> Result<Fetched> {
    #[derive(Deserialize)]
    struct Loaded {
        resource: Resource,
    }
    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct Resource {
        stream: Option<String>,
        net_error_name: Option<String>,
        #[serde(default)]
        headers: Headers,
    }
    let load = network::LoadNetworkResourceParams {
        frame_id: Some(document.frame.clone().into()),
        ..network::LoadNetworkResourceParams::new(url.as_str(), network::LoadNetworkResourceOptions::new(false, true))
    };
    let Resource { stream, net_error_name, headers } = document.session.send(load).read::<Loaded>().await?.resource;
    let stream = stream.ok_or_else(|| not_saved(url, &net_error_name.unwrap_or_default()))?;
    let too_large = || not_saved(url, &format!("it is larger than {} MiB", LARGEST_FILE >> 20));
    Ok(Fetched { headers, bytes: document.session.read_stream(stream).await?.ok_or_else(too_large)? })
}

fn not_saved(url: &Url, reason: &str) -> Error {
    (codes::DOWNLOAD.error(format!("cannot save {}: {reason}", quote_url(url.as_str()))))
        .with_hint("If the page has a link or a button for it, call waitForEvent(\"download\") and click that.")
}

/// The server's name for the file, the link's, or the address's: one plain name, whatever they hold.
fn file_name(url: &Url, disposition: Option<&str>, suggested: &str, content_type: Option<&str>) -> String {
    let given = disposition.and_then(crate::http::file_name_in);
    let last_segment = url.path_segments().and_then(|mut segments| segments.next_back());
    let name = given.or(Some(suggested).filter(|name| !name.is_empty())).or(last_segment).unwrap_or_default();
    let plain = (percent_decode_str(name).decode_utf8_lossy())
        .replace(|character: char| !character.is_alphanumeric() && !"._- ".contains(character), "_");
    let plain = short_name(&plain).trim_matches(['.', ' ']);
    let plain = if plain.is_empty() { "file" } else { plain };
    match content_type.and_then(extension_for) {
        // Its address is often that of the script which makes it.
        Some("pdf") if !plain.to_lowercase().ends_with(".pdf") => format!("{plain}.pdf"),
        Some(extension) if !plain.contains('.') => format!("{plain}.{extension}"),
        _ => plain.to_owned(),
    }
}

fn extension_for(content_type: &str) -> Option<&'static str> {
    let known = mime_guess::get_mime_extensions_str(content_type)?;
    let is_usual = |extension: &&str| content_type.ends_with(extension) || *extension == "txt";
    known.iter().copied().find(is_usual).or_else(|| known.first().copied().filter(|_| known.len() <= 2))
}

pub(super) fn free_path(folder: &Path, name: &str) -> PathBuf {
    let numbered = (2..).map(|number| folder.join(format!("{number}-{name}")));
    [folder.join(name)].into_iter().chain(numbered).find(|path| !path.exists()).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_name_is_one_plain_name_whatever_the_site_says() {
        let mut random = fastrand::Rng::with_seed(11);
        let pieces = ["..", "/", "\\", "%2F", "%00", ".", "é", " ", "name", "\n", "\""];
        let url = Url::parse("https://example.com/").unwrap();
        for _ in 0..2000 {
            let noise: String = (0..random.usize(..90)).map(|_| pieces[random.usize(..pieces.len())]).collect();
            let disposition = random.bool().then(|| format!("attachment; filename={noise}"));
            let name = file_name(&url, disposition.as_deref(), &noise, Some("image/png"));
            assert!(!name.is_empty() && name.len() < 200 && !name.starts_with('.'), "{name:?}");
            assert!(!name.contains(['/', '\\', '\0', '\n']), "{name:?}");
        }
    }
}
