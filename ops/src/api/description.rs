//! All that the gate and the journal know of a request. Each request says it once, in its `describe`.

use url::Url;

use crate::browser::cookies::NewCookie;
use crate::desktop::DesktopRequest;
use crate::error::Error;
use crate::journal::operation::Operation;
use crate::outbox::Topic;
use crate::page::locate::Target;
use crate::policy::{Permission, without_browser_words};
use crate::progress::Limit;
use crate::tab::settings::Setting;

pub struct Description<'a> {
    pub effect: Effect,
    pub permission: Permission,
    pub scope: Scope<'a>,
    /// The default timeout, which the script may override.
    pub limit: Limit,
    pub redaction: Redaction,
    /// The page may be waiting for this request, so it runs even while a person has paused the script.
    pub serves_page: bool,
    /// It can be answered from the file of a PDF that the tab shows, with no page.
    pub reads_pdf: bool,
    pub entry: Entry<'a>,
}

/// What the gate still needs of a description once the handler has taken the request.
#[derive(Clone, Copy)]
pub struct Handling {
    pub effect: Effect,
    pub permission: Permission,
    pub reads_pdf: bool,
    /// It may change what its tab shows, so a trace or a video previews it.
    pub changes_page: bool,
    /// Tabs may close with it, so a trace takes their last pictures first.
    pub may_close_tabs: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Effect {
    /// It leaves the page as it is, and so may be made again.
    Look,
    /// A read that saves its result to a file, and so is journaled.
    Export,
    /// It concerns only the session, or what it has been told. It is neither repeated nor journaled.
    Internal,
    /// It is journaled.
    Change,
    /// It sends input, so it is journaled, and a failure says whether anything was sent.
    Action,
}

/// What the gate checks the permission on.
#[derive(Clone, Copy)]
pub enum Scope<'a> {
    /// Every site of the browser.
    Browser,
    /// What the request's frame shows.
    Frame,
    /// The cookies of these addresses.
    CookiesAt(&'a [Url]),
    NewCookies(&'a [NewCookie]),
    /// One of the tab's requests to a site, which may need a further permission.
    Exchange(u64, Permission),
    /// The page whose dialog is open.
    Dialog,
    /// Only that browsers are switched on. The handler checks each site or document as it comes to it.
    Handler,
    /// Nothing, since it only lets go of tabs.
    Exempt,
    /// Nothing, since it uses no browser. The handler judges each file, application or skill.
    NoBrowser,
}

/// Which secrets its reply is searched for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Redaction {
    None,
    /// Those of the sites that its tab shows, and of any that the reply names.
    BySite,
    All,
}

/// What the journal keeps of it.
#[derive(Default)]
pub struct Entry<'a> {
    pub subject: Subject<'a>,
    /// What it puts into a field, which stays hidden until the field is known to be an ordinary one.
    pub typed: Option<&'a str>,
    pub operation: Operation,
    pub credentials: Credentials,
}

#[derive(Default, Clone, Copy)]
pub enum Subject<'a> {
    #[default]
    None,
    Element(&'a Target),
    Desktop(&'a DesktopRequest),
    /// The tab that its reply names.
    NewTab,
}

/// Where it may carry cookies or tokens, which the journal learns so as to mask them when they are printed.
#[derive(Default, Clone, Copy, PartialEq, Eq)]
pub enum Credentials {
    #[default]
    None,
    InHeaders,
    /// The reply holds nothing else, so it is searched however long it is.
    InCookieList,
    /// In what a script returns, if its code mentions them.
    InScript,
}

impl Effect {
    pub fn may_be_repeated(self) -> bool {
        matches!(self, Self::Look | Self::Export)
    }

    pub fn is_journaled(self) -> bool {
        matches!(self, Self::Export | Self::Change | Self::Action)
    }
}

impl Handling {
    /// The policy's refusals speak of a browser, which a desktop application is not.
    pub fn reword(self, error: Error) -> Error {
        if self.permission == Permission::Desktop { without_browser_words(error) } else { error }
    }
}

impl<'a> Description<'a> {
    pub fn new(scope: Scope<'a>, limit: Limit, redaction: Redaction, effect: Effect, permission: Permission) -> Self {
        Self {
            effect,
            permission,
            scope,
            limit,
            redaction,
            serves_page: false,
            reads_pdf: false,
            entry: Entry::default(),
        }
    }

    pub fn handling(&self) -> Handling {
        let Self { effect, permission, reads_pdf, .. } = *self;
        let may_close_tabs = matches!(self.entry.operation, Operation::ManageTabs);
        let changes_page = matches!(effect, Effect::Action | Effect::Change) && !may_close_tabs;
        Handling { effect, permission, reads_pdf, changes_page, may_close_tabs }
    }

    pub fn scope(self, scope: Scope<'a>) -> Self {
        Self { scope, ..self }
    }

    pub fn limit(self, limit: Limit) -> Self {
        Self { limit, ..self }
    }

    pub fn redaction(self, redaction: Redaction) -> Self {
        Self { redaction, ..self }
    }

    pub fn serves_page(self) -> Self {
        Self { serves_page: true, ..self }
    }

    pub fn reads_pdf(self) -> Self {
        Self { reads_pdf: true, ..self }
    }

    pub fn subject(self, subject: Subject<'a>) -> Self {
        Self { entry: Entry { subject, ..self.entry }, ..self }
    }

    pub fn typed(self, typed: Option<&'a str>) -> Self {
        Self { entry: Entry { typed, ..self.entry }, ..self }
    }

    pub fn operation(self, operation: Operation) -> Self {
        Self { entry: Entry { operation, ..self.entry }, ..self }
    }

    pub fn credentials(self, credentials: Credentials) -> Self {
        Self { entry: Entry { credentials, ..self.entry }, ..self }
    }

    /// For a request that applies a setting, whether to one tab or to all.
    pub fn of_setting(self, setting: &Setting) -> Self {
        match setting {
            Setting::Headers(_) => {
                Self { permission: Permission::Evaluate, ..self }.credentials(Credentials::InHeaders)
            }
            _ if setting.is_script() => Self { permission: Permission::Evaluate, ..self },
            _ => self,
        }
    }
}

pub fn topic_permission(topic: Topic) -> Permission {
    if topic == Topic::Route { Permission::Evaluate } else { Permission::Access }
}
