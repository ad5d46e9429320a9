//! Requests that need a page that answers, with the description and the handler of each.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::Deserialize;

use super::description::{Credentials, Description, Effect, Redaction, Scope, Subject};
use super::{nothing, operations};
use crate::cdp::heap_profiler::CollectGarbageParams;
use crate::cdp::page::PrintToPdfParams;
use crate::error::Result;
use crate::journal::bounded;
use crate::journal::operation::Operation;
use crate::json::{Raw, write};
use crate::page::capture::Screenshot;
use crate::page::evaluate::Script;
use crate::page::forms::{FormAction, Upload};
use crate::page::input::{KeyboardAction, MouseAction};
use crate::page::locate::Target;
use crate::page::pointer::{PointerAction, PointerOptions};
use crate::page::secret::Typing;
use crate::page::snapshot::Format;
use crate::page::view::content::Reading;
use crate::page::view::labels::Probe;
use crate::page::{Driver, ElementState, Query};
use crate::policy::Permission;
use crate::progress::Limit;
use crate::tab::document::{DOCUMENT_SCRIPT, DocumentRef, Element};
use crate::tab::frames::LoadState;
use crate::tab::settings::Setting;
use crate::view::{self, prose::Excerpt};

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum PageRequest {
    Title,
    Content {
        include_shadow: bool,
    },
    WindowSize,
    SetContent {
        html: Raw,
        until: LoadState,
    },
    WaitForLoad(LoadState),
    Configure(Setting),
    Evaluate(Box<Script>),
    WaitForFunction {
        script: Box<Script>,
        interval: Option<u32>,
    },
    Query {
        target: Target,
        query: Query,
    },
    WaitForElement {
        target: Target,
        state: ElementState,
        wants_handle: bool,
    },
    Elements(Target),
    ContentFrame(Target),
    FrameElement,
    BoundingBox {
        target: Target,
        reveal: bool,
    },
    AriaSnapshot {
        target: Option<Target>,
        with_frames: bool,
        #[serde(default)]
        format: Format,
    },
    Snapshot(view::Options),
    ReadContent {
        reading: Reading,
        excerpt: Excerpt,
    },
    ReadTable {
        part: Option<Target>,
    },
    ExportContent(Reading),
    ElementsAt(Probe),
    Pick {
        page: String,
        test_id: String,
    },
    Normalize {
        target: Target,
        test_id: String,
    },
    Successor {
        marks: Vec<String>,
        script: String,
    },
    CollectGarbage,
    Screenshot(Box<Screenshot>),
    Pdf {
        layout: Box<PrintToPdfParams>,
        path: Option<PathBuf>,
    },
    Point {
        target: Target,
        action: PointerAction,
        options: PointerOptions,
    },
    Check {
        target: Target,
        checked: bool,
        options: PointerOptions,
    },
    Drag {
        from: Box<(Target, PointerOptions)>,
        to: Box<(Target, PointerOptions)>,
        to_frame: String,
    },
    Control {
        target: Target,
        action: FormAction,
    },
    Upload {
        target: Target,
        upload: Upload,
    },
    Drop {
        target: Target,
        upload: Upload,
        data: BTreeMap<String, String>,
        options: PointerOptions,
    },
    Keyboard(KeyboardAction),
    Mouse(MouseAction),
    TypeSecret {
        name: String,
        how: Typing,
        target: Option<Target>,
    },
    Gesture {
        keys: Vec<String>,
        actions: Vec<MouseAction>,
    },
    Emulate(serde_json::Map<String, serde_json::Value>),
    Report,
    Source {
        query: Option<String>,
        line: Option<usize>,
    },
    Vitals,
    StartProfile,
    ListAssets,
    SaveAsset {
        url: String,
        folder: PathBuf,
    },
    DownloadMedia(Target),
    ListPageTools,
    CallPageTool {
        place: DocumentRef,
        name: String,
        input: Raw,
    },
}

impl PageRequest {
    pub fn describe(&self) -> Description<'_> {
        use Effect::{Action, Change, Export, Internal, Look};
        use Permission::{Access, Downloads, Evaluate, Uploads};
        const SLOW: Limit = Limit::NAVIGATION;
        let of = |effect, needs| Description::new(Scope::Handler, Limit::ACTION, Redaction::BySite, effect, needs);
        let action = |operation| of(Action, Access).operation(operation);
        let action_on = |target, operation| action(operation).subject(Subject::Element(target));
        let saved_at = |path: &Option<PathBuf>| match path {
            Some(path) => of(Export, Access).operation(Operation::on_file(path)),
            None => of(Look, Access),
        };
        match self {
            // A style can make the page load an address.
            Self::Query { query: Query::Highlight { style: Some(style), .. }, .. } if !style.is_empty() => {
                of(Look, Evaluate)
            }
            Self::Normalize { .. } | Self::Successor { .. } | Self::CollectGarbage => of(Look, Access),
            Self::Title | Self::Content { .. } | Self::Query { .. } | Self::WaitForElement { .. } => of(Look, Access),
            Self::Elements(_) | Self::ElementsAt(_) | Self::BoundingBox { .. } | Self::AriaSnapshot { .. } => {
                of(Look, Access)
            }
            Self::WaitForLoad(_) | Self::ReadTable { .. } => of(Look, Access).limit(SLOW),
            Self::ReadContent { reading, .. } if reading.part.is_some() => of(Look, Access).reads_pdf(),
            Self::ReadContent { .. } | Self::Snapshot(_) => of(Look, Access).limit(SLOW).reads_pdf(),
            Self::WaitForFunction { .. } => of(Look, Evaluate).limit(SLOW),
            Self::WindowSize | Self::ContentFrame(_) | Self::FrameElement | Self::Pick { .. } => of(Internal, Access),
            Self::ListAssets | Self::ListPageTools => of(Internal, Access),
            Self::Emulate(_) => of(Internal, Access),
            Self::Report | Self::Vitals => of(Look, Access).limit(SLOW).redaction(Redaction::All),
            Self::Source { .. } => of(Look, Evaluate).limit(SLOW).redaction(Redaction::All),
            Self::StartProfile => of(Internal, Evaluate).limit(SLOW),
            Self::Configure(setting) => of(Internal, Access).of_setting(setting),
            Self::Screenshot(shot) => {
                saved_at(&shot.path).limit(if shot.full_page { SLOW } else { Limit::ACTION }).redaction(Redaction::None)
            }
            Self::Pdf { path, .. } => saved_at(path).limit(SLOW).redaction(Redaction::None),
            Self::ExportContent(_) => of(Export, Access).limit(SLOW).reads_pdf(),
            Self::CallPageTool { name, input, .. } => (of(Change, Access).limit(SLOW))
                .operation(Operation::PageTool { name: name.clone(), input: bounded(input.get()) }),
            Self::SaveAsset { url, .. } => {
                of(Change, Downloads).operation(Operation::Fetch { method: "GET".into(), url: bounded(url) })
            }
            Self::DownloadMedia(target) => of(Change, Downloads).subject(Subject::Element(target)),
            Self::SetContent { html, .. } => {
                of(Change, Evaluate).limit(SLOW).operation(Operation::Input { text: operations::read(html) })
            }
            Self::Evaluate(script) => (of(Change, Evaluate).credentials(Credentials::InScript))
                .limit(if script.target().is_some() { Limit::ACTION } else { Limit::None })
                .subject(script.target().map_or(Subject::None, Subject::Element))
                .operation(operations::script(script)),
            Self::Point { target, action, options } => action_on(target, operations::pointing(action, options)),
            Self::Check { target, options, .. } if options.trial => action_on(target, Operation::Other),
            Self::Check { target, checked, .. } => action_on(target, Operation::Check { checked: *checked }),
            Self::Control { target, action } => action_on(target, operations::control(action)).typed(match action {
                FormAction::Fill { value, .. } => Some(value),
                FormAction::Keys(keys) => keys.text(),
                _ => None,
            }),
            Self::TypeSecret { name, how, target } => {
                action(operations::secret(name, how)).subject(target.as_ref().map_or(Subject::None, Subject::Element))
            }
            Self::Upload { target, upload } => {
                of(Action, Uploads).subject(Subject::Element(target)).operation(operations::upload(upload))
            }
            Self::Drop { target, .. } => {
                of(Action, Uploads).subject(Subject::Element(target)).operation(Operation::Input { text: None })
            }
            Self::Keyboard(keys) => action(operations::keys(keys)).typed(keys.text()),
            Self::Drag { from, to, .. } => action_on(&from.0, Operation::input(&to.0.text)),
            Self::Mouse(mouse) => action(operations::mouse(std::slice::from_ref(mouse))),
            Self::Gesture { actions, .. } => action(operations::mouse(actions)),
        }
    }
}

pub async fn answer(driver: &Driver<'_>, request: PageRequest) -> Result<String> {
    match request {
        PageRequest::Title => write(&driver.read_document(DOCUMENT_SCRIPT, "title()").await?),
        PageRequest::WindowSize => write(&driver.read_document(DOCUMENT_SCRIPT, "windowSize()").await?),
        PageRequest::Content { include_shadow } => driver.content(include_shadow).await,
        PageRequest::SetContent { html, until } => write(&driver.set_content(&html, until).await?),
        PageRequest::WaitForLoad(until) => write(&driver.wait_for_load(until).await?),
        PageRequest::Configure(setting) => write(&driver.tab.configure(setting).await?),
        PageRequest::Evaluate(script) => driver.evaluate(&script).await,
        PageRequest::WaitForFunction { script, interval } => write(&driver.wait_for_function(&script, interval).await?),
        PageRequest::Query { target, query } => write(&driver.query(&target, &query).await?),
        PageRequest::WaitForElement { target, state, wants_handle } => {
            write(&driver.wait_for_element(&target, state).await?.filter(|_| wants_handle).map(Element::into_handle))
        }
        PageRequest::Elements(target) => write(&driver.element_handles(&target).await?),
        PageRequest::ContentFrame(target) => write(&driver.content_frame(&target).await?),
        PageRequest::FrameElement => write(&driver.frame_element().await?),
        PageRequest::BoundingBox { target, reveal } => write(&driver.bounding_box(&target, reveal).await?),
        PageRequest::AriaSnapshot { target, with_frames, format } => {
            write(&driver.aria_snapshot(target.as_ref(), with_frames, format).await?)
        }
        PageRequest::Snapshot(options) => write(&driver.snapshot(&options).await?),
        PageRequest::ReadContent { reading, excerpt } => write(&driver.read_content(&reading, &excerpt).await?),
        PageRequest::ReadTable { part } => write(&driver.read_table(part.as_ref()).await?),
        PageRequest::ExportContent(reading) => write(&driver.export_content(&reading).await?),
        PageRequest::ElementsAt(probe) => write(&driver.elements_at(probe).await?),
        PageRequest::Pick { page, test_id } => write(&driver.pick(&page, &test_id).await?),
        PageRequest::Normalize { target, test_id } => write(&driver.normalize(&target, &test_id).await?),
        PageRequest::Successor { marks, script } => write(&driver.successor(&marks, &script).await?),
        PageRequest::CollectGarbage => nothing(driver.tab.session.send(CollectGarbageParams::default()).await),
        PageRequest::Screenshot(shot) => write(&driver.screenshot(&shot).await?),
        PageRequest::Pdf { layout, path } => write(&driver.pdf(&layout, path.as_deref()).await?),
        PageRequest::Point { target, action, options } => nothing(driver.point_at(&target, action, &options).await),
        PageRequest::Check { target, checked, options } => {
            write(&driver.set_checked(&target, checked, &options).await?)
        }
        PageRequest::Drag { from, to, to_frame } => {
            nothing(driver.drag((&from.0, &from.1), (&to.0, &to.1), &to_frame).await)
        }
        PageRequest::Control { target, action } => write(&driver.use_control(&target, &action).await?),
        PageRequest::Upload { target, upload } => write(&driver.upload(&target, &upload).await?),
        PageRequest::Drop { target, upload, data, options } => {
            write(&driver.drop_on(&target, &upload, &data, &options).await?)
        }
        PageRequest::Keyboard(action) => nothing(driver.send_keys_to_focus(&action).await),
        PageRequest::TypeSecret { name, how, target } => write(&driver.type_secret(&name, how, target.as_ref()).await?),
        PageRequest::Mouse(action) => nothing(driver.use_mouse_at_point(action, &[]).await),
        PageRequest::Gesture { keys, actions } => nothing(driver.gesture(&keys, actions).await),
        PageRequest::Emulate(changes) => write(&driver.tab.emulate(changes).await?),
        PageRequest::Report => write(&driver.report().await?),
        PageRequest::Source { query, line } => write(&driver.source(query.as_deref(), line).await?),
        PageRequest::Vitals => write(&driver.vitals().await?),
        PageRequest::StartProfile => write(&driver.tab.start_trace().await?),
        PageRequest::ListAssets => write(&driver.list_assets().await?),
        PageRequest::SaveAsset { url, folder } => write(&driver.save_asset(&url, &folder).await?),
        PageRequest::DownloadMedia(target) => write(&driver.download_media(&target).await?),
        PageRequest::ListPageTools => write(&driver.list_page_tools().await?),
        PageRequest::CallPageTool { place, name, input } => write(&driver.call_page_tool(&place, &name, &input).await?),
    }
}
