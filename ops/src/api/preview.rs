//! What a trace and a video do around an action. A session with neither never comes here.

use std::time::{Duration, Instant};

use tokio::time::timeout;

use super::description::{Description, Effect, Subject};
use super::page::PageRequest;
use super::request::Request;
use super::underway::Underway;
use crate::journal::operation::Operation;
use crate::page::locate::Target;
use crate::page::{Driver, ElementState};
use crate::policy::Permission;
use crate::progress::Progress;
use crate::session::Session;

/// How long an element that is there may take to show and stand still, before it is pictured as it is.
const STILLNESS_TIMEOUT: Duration = Duration::from_millis(700);

/// Waits for the action's element as the action would. Then shows it in a video, and keeps its picture for the trace.
pub async fn preview(
    session: &Session,
    driver: &Driver<'_>,
    request: &Request,
    call: &str,
    underway: &mut Underway<'_>,
) {
    let Description { effect, entry, .. } = request.describe();
    let target = match entry.subject {
        Subject::Element(target) if effect == Effect::Action => Some(target),
        _ => None,
    };
    let is_there = match target {
        // The action itself reports what is wrong.
        Some(it) => driver.supervise(driver.wait_for_element(it, ElementState::Attached)).await.is_ok(),
        None => false,
    };
    if target.is_some() && !is_there && driver.progress.gives_way() {
        return;
    }
    let previewing = async {
        let found = match target.filter(|_| is_there) {
            Some(target) => box_of(driver, target, scrolls(request)).await,
            None => None,
        };
        if effect == Effect::Action && session.videos.shows_actions(driver.tab.id) {
            let title = [call, target.map_or("", |it| &it.text)].join(" ");
            let title = driver.browser.services.secrets.redact_text(title.trim_end());
            session.videos.show_action(driver.tab.id, &title, found).await;
        }
        let leaves_page = matches!(
            entry.operation,
            Operation::Goto { .. } | Operation::Reload | Operation::GoBack | Operation::GoForward
        );
        let is_wanted = target.is_some() || (leaves_page && driver.tab.url() != "about:blank");
        session.services().journal.is_tracing().then_some(())?;
        session.trace.before(driver, found, is_wanted).await
    };
    let start = Instant::now();
    underway.before = driver.progress.without_counting(Box::pin(previewing)).await;
    underway.start += start.elapsed();
}

/// Whether the action will scroll to its element anyway.
fn scrolls(request: &Request) -> bool {
    match request {
        Request::Page { request: PageRequest::Point { options, .. } | PageRequest::Check { options, .. }, .. } => {
            !options.no_scroll
        }
        _ => matches!(
            request.describe().entry.operation,
            Operation::Fill(_) | Operation::Type(_) | Operation::Select { .. }
        ),
    }
}

async fn box_of(driver: &Driver<'_>, target: &Target, scrolls: bool) -> Option<[f64; 4]> {
    let progress = Progress::default();
    let aside = Driver::new(driver.browser, driver.tab, Some(driver.frame), &progress, Permission::Access);
    let measure = async |reveal| timeout(STILLNESS_TIMEOUT, aside.bounding_box(target, reveal)).await.ok()?.ok()?;
    let revealed = if scrolls { measure(true).await } else { None };
    Some(if let Some(found) = revealed { found } else { measure(false).await? }.numbers())
}
