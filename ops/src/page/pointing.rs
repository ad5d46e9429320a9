//! The element that a person points at in the live view. It goes to the script's author, so the policy applies.

use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde::{Deserialize, Serialize};
use serde_json::json;
use tokio::time::timeout;

use super::Driver;
use super::capture::{Rect, zoom_of};
use super::locate::Target;
use crate::base::pictures;
use crate::browser::Browser;
use crate::cdp::remote::Remote;
use crate::error::Result;
use crate::input::Point;
use crate::json::{self, Raw};
use crate::policy::Permission;
use crate::progress::Progress;
use crate::tab::Tab;
use crate::tab::document::{Element, NodeId};
use crate::view::Key;
use crate::{codes, text};

/// How much of the page around the element its picture shows, in CSS pixels.
const MARGIN: f64 = 120.0;
/// A message without its picture is better than none.
const PICTURE_TIMEOUT: Duration = Duration::from_secs(3);

#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub struct Aim {
    /// In the pixels of the tab's picture.
    #[serde(flatten)]
    point: Point,
    /// How many steps outwards from the element there.
    wider: u8,
}

#[derive(Serialize)]
pub struct Outline {
    /// Its role, or else its tag.
    pub kind: String,
    pub name: String,
    /// In the pixels of the tab's picture.
    area: Rect,
}

pub struct Picked {
    pub outline: Outline,
    pub r#ref: usize,
    pub locator: Option<String>,
    pub picture: Option<Vec<u8>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Pointed {
    Frame { owner: NodeId, point: Point },
    Element { node: NodeId, id: u32, kind: String, name: String },
}

struct Hit {
    element: Element,
    id: u32,
    outline: Outline,
    zoom: f64,
}

impl<'a> Driver<'a> {
    pub fn for_person(browser: &'a Browser, tab: &'a Tab, progress: &'a Progress) -> Self {
        let mut driver = Self::new(browser, tab, None, progress, Permission::Access);
        driver.is_persons = true;
        driver
    }

    pub async fn outline_at(&self, aim: Aim) -> Result<Outline> {
        Ok(self.hit(aim).await?.outline)
    }

    pub async fn pick_at(&self, aim: Aim) -> Result<Picked> {
        let Hit { element, id, outline, zoom } = self.hit(aim).await?;
        let r#ref = self.tab.view.lock().refs.number(Key { source: element.document.id, id });
        let locator = self.locator_of(&element, "data-testid").await.ok().flatten();
        let locator = locator.map(|locator| locator.plain_code("tab.playwright"));
        let picture = timeout(PICTURE_TIMEOUT, self.picture_around(outline.area.scaled(1.0 / zoom), r#ref)).await;
        Ok(Picked { outline, r#ref, locator, picture: picture.ok().and_then(Result::ok) })
    }

    async fn hit(&self, mut aim: Aim) -> Result<Hit> {
        let nothing = || codes::MISSING.error("there is no element there");
        let zoom = zoom_of(&self.tab.session).await?;
        aim.point = Point { x: aim.point.x / zoom, y: aim.point.y / zoom };
        let mut document = self.document(self.frame).await?;
        loop {
            let found: Raw = document.ask("pointedAt", Remote::from_value(&aim)).await?;
            // Once a secret has been escaped or cut, it is too late to redact it.
            let found = self.browser.services.outbox.redact_from(self.tab.id, found.get().to_owned())?;
            match json::read::<Option<Pointed>>(&found)?.ok_or_else(nothing)? {
                Pointed::Frame { owner, point } => {
                    aim.point = point;
                    document = self.enter(Element::new(&document, owner)).await?.ok_or_else(nothing)?;
                }
                Pointed::Element { node, id, kind, name } => {
                    let element = Element::new(&document, node);
                    let area = self.bounding_box(&Target::whole(None).pinned_to(&element)?, false).await?;
                    // A page chooses its tags, and this goes unquoted into our own words.
                    let kind = text::short_name(&kind).replace(|it: char| !it.is_ascii_alphanumeric() && it != '-', "");
                    let outline = Outline { kind, name, area: area.ok_or_else(nothing)?.scaled(zoom) };
                    return Ok(Hit { element, id, outline, zoom });
                }
            }
        }
    }

    /// The browser would resize the tab for a clip, which the person would see.
    async fn picture_around(&self, area: Rect, r#ref: usize) -> Result<Vec<u8>> {
        let shot = json!({
            "format": "png", "fullPage": false, "inCssPixels": true, "transparent": false, "mask": [],
            "labels": { "refs": [format!("e{ref}")] },
            "dressing": { "style": "", "maskColor": "", "stopAnimations": false, "hideCaret": false },
        });
        let picture: String = json::read(self.screenshot(&json::read(&shot.to_string())?).await?.get())?;
        let picture = pictures::crop(&picture, area.grown_by(MARGIN).edges())?;
        BASE64_STANDARD.decode(picture).map_err(|cause| codes::BAD_ARGUMENT.error(cause.to_string()))
    }
}
