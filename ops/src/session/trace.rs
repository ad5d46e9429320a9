//! The pictures that a journal keeps: around each action of a traced session, and of any cell that fails on a page.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use futures_util::future::{join, join_all};
use parking_lot::Mutex;
use tokio::task::JoinHandle;
use tokio::time::{Instant, sleep, timeout};
use tokio_util::sync::CancellationToken;

use crate::browser::Browser;
use crate::journal::{Moment, Picture};
use crate::page::Driver;
use crate::page::camera::{Blank, Still};
use crate::policy::Permission;
use crate::progress::Progress;
use crate::tab::{Tab, TabId};

/// The longest that a page which does not answer can delay a traced action.
const PICTURE_TIMEOUT: Duration = Duration::from_secs(3);
/// How long the picture after an action waits for the action's effects, while the script goes on.
const SETTLE_TIMEOUT: Duration = Duration::from_secs(2);
/// A script's next action comes within this. It would wait for a picture that had begun, and then take its own.
const BETWEEN_ACTIONS: Duration = Duration::from_millis(30);
/// A run of quick actions without an element, such as key presses, gets a picture only this often.
const BETWEEN_PICTURES: Duration = Duration::from_millis(300);

#[derive(Default)]
pub struct Trace(Mutex<HashMap<TabId, TabTrace>>);

#[derive(Default)]
struct TabTrace {
    after: Option<After>,
    last_picture: Option<Instant>,
}

/// The picture after a tab's last action, which is taken off the script's path.
struct After {
    /// Gives whether it has taken the picture.
    task: JoinHandle<bool>,
    overtaken: CancellationToken,
}

impl Trace {
    /// The picture before an action. It also stands for the one after the last action, if that is still owed.
    pub async fn before(&self, driver: &Driver<'_>, target: Option<[f64; 4]>, is_wanted: bool) -> Option<Picture> {
        let (after, last_picture) = {
            let mut tabs = self.0.lock();
            let tab = tabs.entry(driver.tab.id).or_default();
            (tab.after.take(), tab.last_picture)
        };
        let is_owed = match after {
            Some(After { task, overtaken }) => {
                overtaken.cancel();
                !task.await.unwrap_or(true)
            }
            None => false,
        };
        let is_due = last_picture.is_none_or(|last| last.elapsed() > BETWEEN_PICTURES);
        if !(is_wanted || (is_owed && is_due)) {
            return None;
        }
        let picture = take(driver, Moment::Before, PICTURE_TIMEOUT).await;
        self.0.lock().entry(driver.tab.id).or_default().last_picture = Some(Instant::now());
        Some(Picture { target: target.filter(|_| picture.jpeg.is_some()), ..picture })
    }

    pub fn after(&self, browser: &Arc<Browser>, tab: &Arc<Tab>) {
        let (browser, tab, overtaken) = (browser.clone(), tab.clone(), CancellationToken::new());
        let (id, is_overtaken) = (tab.id, overtaken.clone());
        let task = tokio::spawn(async move {
            let settled = timeout(SETTLE_TIMEOUT, tab.settle_for_look(SETTLE_TIMEOUT));
            let is_due = is_overtaken.run_until_cancelled(join(settled, sleep(BETWEEN_ACTIONS)));
            if is_due.await.is_none() || tab.state.lock().ending.is_some() {
                return false;
            }
            let progress = Progress::default();
            let driver = Driver::new(&browser, &tab, None, &progress, Permission::Access);
            browser.services.journal.picture(take(&driver, Moment::After, PICTURE_TIMEOUT).await);
            true
        });
        let replaced = self.0.lock().entry(id).or_default().after.replace(After { task, overtaken });
        replaced.inspect(|earlier| earlier.overtaken.cancel());
    }

    /// Waits for the pictures that are owed, since their tabs may be about to close.
    pub async fn flush(&self) {
        let owed: Vec<_> = self.0.lock().drain().filter_map(|(_, tab)| tab.after).collect();
        join_all(owed.into_iter().map(|after| after.task)).await;
    }
}

/// The picture and the snapshot of the tab in which a cell has failed. Each may take `limit`.
pub async fn of_failure(browser: &Browser, tab: &Tab, limit: Duration) -> Picture {
    let progress = Progress::default();
    let driver = Driver::new(browser, tab, None, &progress, Permission::Access);
    let picture = take(&driver, Moment::Failure, limit).await;
    if picture.jpeg.is_none() {
        return picture;
    }
    let snapshot = timeout(limit, driver.supervise(driver.snapshot_aside())).await.ok().and_then(Result::ok);
    Picture { snapshot: snapshot.map(|text| browser.services.secrets.redact_text(&text)), ..picture }
}

async fn take(driver: &Driver<'_>, moment: Moment, limit: Duration) -> Picture {
    let taken = timeout(limit, Box::pin(driver.still())).await.unwrap_or(Err(Blank::Unreachable));
    let is_withheld = |blank| matches!(blank, Blank::Person | Blank::Refused);
    let url = Some(driver.tab.url()).filter(|_| !driver.scene().blank.is_some_and(is_withheld));
    let picture = Picture { tab: driver.tab.id.to_string(), moment, url, ..Picture::default() };
    match taken {
        Ok(Still { jpeg, viewport }) => Picture { jpeg: Some(jpeg), viewport: Some(viewport), ..picture },
        Err(blank) => Picture { blank: Some(blank.words().to_owned()), ..picture },
    }
}
