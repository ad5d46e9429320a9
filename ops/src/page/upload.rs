//! Gives files to a page, and checks that it got them.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::UNIX_EPOCH;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde::Serialize;
use serde_json::json;

use super::engine::Operation;
use super::forms::Upload;
use super::locate::Target;
use super::pointer::{PointerAction, PointerOptions};
use super::{Delivery, Driver};
use crate::cdp::dom;
use crate::cdp::remote::Remote;
use crate::error::Result;
use crate::json::{self, Raw};
use crate::progress::Receipt;
use crate::tab::document::Element;
use crate::tab::effects::Cause;
use crate::{Files, codes};

/// One file, as the page should see it.
#[derive(Serialize)]
struct Offered {
    #[serde(skip)]
    path: PathBuf,
    /// Below a folder, its path from that folder's parent.
    name: String,
    size: u64,
}

impl Driver<'_> {
    pub async fn upload(&self, target: &Target, upload: &Upload) -> Result<()> {
        let (paths, payloads) = self.readable(upload)?;
        let folder = paths.iter().any(|path| path.is_dir());
        if folder && paths.len() > 1 {
            return Err(codes::BAD_ARGUMENT.error("File paths must be all files or a single directory"));
        }
        let offer = list(&paths)?;
        let found = self.find(target, Operation::FileInput { count: paths.len() + payloads.len(), folder }).await?;
        let input = Element::new(&found.document, found.value);
        // Another browser may be on another machine, or keep extensions from files.
        if self.browser.capabilities().reads_local_files
            && !paths.is_empty()
            && self.give_paths(&input, &paths, &offer, folder).await?
        {
            return Ok(());
        }
        let payloads = self.contents(payloads, &offer)?;
        if folder {
            expect_folder(&input).await?;
        }
        self.take_turn::<Raw>(&target.pinned_to(&input)?, Operation::SetFiles { files: &payloads }).await.map(drop)
    }

    /// The events are made in the page. The browser's own would open a file that the page does not take.
    pub async fn drop_on(
        &self,
        target: &Target,
        upload: &Upload,
        data: &BTreeMap<String, String>,
        options: &PointerOptions,
    ) -> Result<()> {
        let (paths, payloads) = self.readable(upload)?;
        if let Some(folder) = paths.iter().find(|path| path.is_dir()) {
            return Err(codes::BAD_ARGUMENT.error(format!("{folder:?} is a folder, and only files can be dropped")));
        }
        let offer = list(&paths)?;
        self.point_at(target, PointerAction::Hover, options).await?;
        let files = self.contents(payloads, &offer)?;
        self.take_turn::<Raw>(target, Operation::Drop { files: &files, data, position: options.position })
            .await
            .map(drop)
    }

    fn readable<'a>(&self, upload: &'a Upload) -> Result<(Vec<PathBuf>, &'a [Raw])> {
        let files = self.browser.policy.files();
        Ok(match upload {
            Upload::Paths(paths) => {
                (paths.iter().map(|path| files.readable_throughout(path)).collect::<Result<_>>()?, &[])
            }
            Upload::Payloads(payloads) => (Vec::new(), payloads),
        })
    }

    fn contents(&self, payloads: &[Raw], offer: &[Offered]) -> Result<Vec<Raw>> {
        self.progress.allow_for_transfer();
        let read = offer.iter().map(|file| file.read(self.browser.policy.files()));
        payloads.iter().cloned().map(Ok).chain(read).collect()
    }

    /// Has the browser read the files by itself, which has no limit on their size. It reports success even for one that
    /// it cannot find, so this says whether they arrived. If they did not, the page has received no event.
    async fn give_paths(&self, input: &Element, paths: &[PathBuf], offer: &[Offered], is_folder: bool) -> Result<bool> {
        let Some(paths) = paths.iter().map(|path| path.to_str().map(str::to_owned)).collect() else { return Ok(false) };
        let choose = dom::SetFileInputFilesParams {
            backend_node_id: Some(dom::BackendNodeId::new(input.describe().await?.backend_node_id)),
            ..dom::SetFileInputFilesParams::new(paths)
        };
        let document = &input.document;
        let expected = Remote::from_value(&json!({ "node": input.node, "offer": offer }));
        let choice = async {
            document.session.send(choose).await?;
            // The browser lists a folder asynchronously. For plain files, the page has had its event or never will.
            if !is_folder {
                document.tell("stopExpectingFiles", Remote::from_value(&input.node));
            }
            Ok(())
        };
        let give = async {
            let mut has_arrived = true;
            let both = async {
                (has_arrived, ()) = tokio::try_join!(biased; document.ask("expectFiles", expected), choice)?;
                Ok(())
            };
            Ok(self.deliver(both).await? == Delivery::Interrupted || has_arrived)
        };
        self.send(Cause::Input, give, |given| if *given == Ok(false) { Receipt::Nothing } else { Receipt::Possible })
            .await
    }
}

fn list(paths: &[PathBuf]) -> Result<Vec<Offered>> {
    let mut offer = Vec::new();
    paths.iter().try_for_each(|path| list_into(&mut offer, path, path.parent().unwrap_or(path)))?;
    Ok(offer)
}

/// Adds a file, or each file below a folder.
fn list_into(offer: &mut Vec<Offered>, path: &Path, base: &Path) -> Result<()> {
    let unreadable = |cause| codes::FILE.error(format!("cannot read {path:?}: {cause}"));
    if path.is_dir() {
        let mut entries = path.read_dir().map_err(unreadable)?;
        return entries.try_for_each(|entry| list_into(offer, &entry.map_err(unreadable)?.path(), base));
    }
    // Open it to catch an unreadable file, which the browser would accept and then fail to send.
    let size = std::fs::File::open(path).and_then(|file| file.metadata()).map_err(unreadable)?.len();
    let name = path.strip_prefix(base).unwrap_or(path).to_string_lossy().into_owned();
    offer.push(Offered { path: path.to_owned(), name, size });
    Ok(())
}

impl Offered {
    fn read(&self, files: &Files) -> Result<Raw> {
        let modified = self.path.metadata().and_then(|file| file.modified()).unwrap_or(UNIX_EPOCH);
        json::read(&json::write(&json!({
            "name": self.name,
            "mimeType": mime_guess::from_path(&self.path).first_raw().unwrap_or_default(),
            "base64": BASE64_STANDARD.encode(files.read(&self.path)?),
            "lastModified": modified.duration_since(UNIX_EPOCH).unwrap_or_default().as_millis(),
        }))?)
    }
}

async fn expect_folder(input: &Element) -> Result<()> {
    let in_page = input.document.resolve_in_main_world(input.describe().await?.backend_node_id).await?;
    let object = in_page.object_id.unwrap_or_default();
    let called = input.document.call_with_node("expectFolder", &object).await;
    input.document.release_object(object);
    called.map(drop)
}
