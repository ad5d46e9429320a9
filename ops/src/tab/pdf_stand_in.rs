//! The headless shell has no viewer, and would download a PDF. We keep the file instead, and the frame shows a note.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde::Deserialize;

use super::Tab;
use super::frames::PDF_TYPE;
use crate::cdp::events::{RequestPaused, ResponseInfo};
use crate::cdp::streams::LARGEST_FILE;
use crate::cdp::{CdpSession, fetch, network};
use crate::json::Bytes;

/// The browser shows text of a type that it does not know as it is.
pub const STAND_IN_TYPE: &str = "text/x-pdf-stand-in";
const NOTE: &str = "This is a PDF. tab.snapshot() and tab.content read it, but the headless shell cannot draw it.\n\
                    For a picture, start tabshell with TABSHELL_CHROME set to a full Chrome or Chromium.";

impl Tab {
    /// Whether a paused response is a PDF that the full browser would show in one of this tab's frames.
    pub fn is_about_to_show_pdf(&self, paused: &RequestPaused) -> bool {
        let header = |name: &str| {
            let found = paused.response_headers.iter().find(|it| it.name.eq_ignore_ascii_case(name))?;
            Some(found.value.split(';').next()?.trim().to_ascii_lowercase())
        };
        let is_redirect = paused.response_status_code.is_some_and(|status| (300..400).contains(&status));
        let state = self.state.lock();
        let loader = state.frames.get(&paused.frame_id).and_then(|frame| Some(&frame.pending.as_ref()?.loader));
        header("content-type").is_some_and(|it| it == PDF_TYPE)
            && !is_redirect
            && header("content-disposition").is_none_or(|it| it == "inline" || it.contains('='))
            && header("content-length").and_then(|it| it.parse().ok()).is_none_or(|it: usize| it <= LARGEST_FILE)
            && loader.is_some()
            && loader == paused.network_id.as_ref()
    }

    /// `session` is the one that has paused it.
    pub async fn stand_in_for_pdf(&self, session: &CdpSession, paused: RequestPaused) {
        #[derive(Deserialize)]
        struct Taken {
            stream: String,
        }
        let RequestPaused { request_id: id, network_id, response_status_code, mut response_headers, .. } = paused;
        let taken = session.send(fetch::TakeResponseBodyAsStreamParams::new(id.clone())).read();
        let file = async { session.read_stream(taken.await.map(|Taken { stream }| stream)?).await };
        let Ok(Some(file)) = file.await else {
            return session.post(fetch::FailRequestParams::new(id, network::ErrorReason::Failed));
        };
        let network = &mut self.state.lock().network;
        if let Some(exchange) = network_id.and_then(|id| Some(network.newest(&id)?.id)) {
            network.keep_with(exchange, |it| it.supplied_body = Some(Bytes::new(file).into()));
        }
        for header in response_headers.iter_mut().filter(|it| it.name.eq_ignore_ascii_case("content-type")) {
            header.value = STAND_IN_TYPE.to_owned();
        }
        session.post(fetch::FulfillRequestParams {
            response_headers: Some(response_headers),
            response_phrase: Some(paused.response_status_text).filter(|phrase| !phrase.is_empty()),
            body: Some(BASE64_STANDARD.encode(NOTE).into()),
            ..fetch::FulfillRequestParams::new(id, response_status_code.unwrap_or(200))
        });
    }
}

/// Scripts see the response as the server sent it.
pub(super) fn restore_type(response: &mut ResponseInfo) {
    if response.mime_type == STAND_IN_TYPE {
        let types = response.headers.values_mut().chain([&mut response.mime_type]);
        types.filter(|it| *it == STAND_IN_TYPE).for_each(|it| PDF_TYPE.clone_into(it));
    }
}
