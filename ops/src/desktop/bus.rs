//! The desktop's message buses. Calls wait on no thread, and end when they are dropped.

use std::collections::VecDeque;
use std::fmt;
use std::sync::Arc;

use futures_util::StreamExt;
use futures_util::future::join_all;
use parking_lot::Mutex;
use serde::Serialize;
use serde::de::DeserializeOwned;
use tokio_util::task::AbortOnDropHandle;
use zbus::zvariant::{DynamicType, OwnedObjectPath, OwnedValue, Structure, Type, Value};
use zbus::{Connection, Message, MessageStream};

use super::codes;
use crate::error::{Error, Result};
use crate::text::quote;

/// A connection's name, and a path on it.
type Place<'a> = (&'a str, &'a str);

const DAEMON: Place = ("org.freedesktop.DBus", "/org/freedesktop/DBus");
const LAUNCHER: Place = ("org.a11y.Bus", "/org/a11y/bus");
const REGISTRY: Place = ("org.a11y.atspi.Registry", "/org/a11y/atspi/registry");
const ROOTS: Place = (REGISTRY.0, "/org/a11y/atspi/accessible/root");
const LOGIN: Place = ("org.freedesktop.login1", "/org/freedesktop/login1/session/auto");
const PROPERTIES: &str = "org.freedesktop.DBus.Properties";
const NO_OBJECT: &str = "/org/a11y/atspi/null";
const SCREEN_SAVERS: [&str; 5] = ["freedesktop", "gnome", "xfce", "mate", "cinnamon"];
const SHOWINGS: &str = "type='signal',interface='org.a11y.atspi.Event.Object',member='StateChanged',arg0='showing'";
const SHOWN_KEPT: usize = 64;

pub struct Bus {
    accessibility: Connection,
    session: Connection,
    system: Option<Connection>,
    /// What applications have lately said that they show, the oldest first.
    shown: Arc<Mutex<VecDeque<Object>>>,
    _listener: AbortOnDropHandle<()>,
}

/// Something in an application's tree.
#[derive(Clone, PartialEq)]
pub struct Object {
    owner: String,
    pub path: String,
}

/// What a method takes.
pub trait Arguments: Serialize + DynamicType + Sync {}
impl<T: Serialize + DynamicType + Sync> Arguments for T {}

impl Object {
    fn place(&self) -> Place<'_> {
        (&self.owner, &self.path)
    }

    /// One that this names. It could name another application's.
    fn relative(&self, (owner, path): (String, OwnedObjectPath)) -> Option<Self> {
        (owner == self.owner && path.as_str() != NO_OBJECT).then(|| Self { owner, path: path.to_string() })
    }
}

impl fmt::Display for Object {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}{}", self.owner, self.path)
    }
}

impl Bus {
    pub async fn connect() -> Result<Self> {
        let session = Connection::session().await.map_err(no_bus)?;
        let address: String = call(&session, LAUNCHER, LAUNCHER.0, "GetAddress", &()).await.map_err(no_bus)?;
        let builder = zbus::connection::Builder::address(address.as_str()).map_err(no_bus)?;
        let accessibility = builder.build().await.map_err(no_bus)?;
        let showings = MessageStream::for_match_rule(SHOWINGS, &accessibility, None).await.map_err(no_bus)?;
        let shown = Arc::default();
        let _listener = AbortOnDropHandle::new(tokio::spawn(note_showings(showings, Arc::clone(&shown))));
        // Applications send only the events that somebody has asked for.
        let event = "object:state-changed:showing";
        call::<()>(&accessibility, REGISTRY, REGISTRY.0, "RegisterEvent", &event).await.map_err(no_bus)?;
        Ok(Self { accessibility, session, system: Connection::system().await.ok(), shown, _listener })
    }

    /// Whether the login manager or a screen saver says so.
    pub async fn is_locked(&self) -> Result<bool> {
        // Calling one that is not running would start it.
        let running: Vec<String> = call(&self.session, DAEMON, DAEMON.0, "ListNames", &()).await.map_err(no_bus)?;
        for owner in SCREEN_SAVERS.map(|maker| format!("org.{maker}.ScreenSaver")) {
            let path = format!("/{}", owner.replace('.', "/"));
            let saver = (owner.as_str(), path.as_str());
            if running.contains(&owner) && call(&self.session, saver, &owner, "GetActive", &()).await.unwrap_or(false) {
                return Ok(true);
            }
        }
        let Some(system) = &self.system else { return Ok(false) };
        Ok(property(system, LOGIN, "org.freedesktop.login1.Session", "LockedHint").await.unwrap_or(false))
    }

    /// The trees that a process offers. No application is asked, so none can lie or hold this up.
    pub async fn roots_of(&self, process: u32) -> Result<Vec<Object>> {
        let roots = call(&self.accessibility, ROOTS, "org.a11y.atspi.Accessible", "GetChildren", &()).await;
        let roots: Vec<(String, OwnedObjectPath)> = roots.map_err(no_bus)?;
        let if_its = async |(owner, path): (String, OwnedObjectPath)| {
            let found = call(&self.accessibility, DAEMON, DAEMON.0, "GetConnectionUnixProcessID", &owner).await;
            (found.ok() == Some(process)).then(|| Object { owner, path: path.to_string() })
        };
        Ok(join_all(roots.into_iter().map(if_its)).await.into_iter().flatten().collect())
    }

    /// Those in the same tree as `relative`.
    pub fn lately_shown(&self, relative: &Object) -> Vec<Object> {
        self.shown.lock().iter().filter(|it| it.owner == relative.owner).cloned().collect()
    }

    pub fn forget_shown(&self, object: &Object) {
        self.shown.lock().retain(|it| it != object);
    }

    pub async fn children_of(&self, object: &Object) -> Result<Vec<Object>> {
        let children: Vec<_> = self.call(object, ("Accessible", "GetChildren"), &()).await?;
        Ok(children.into_iter().filter_map(|child| object.relative(child)).collect())
    }

    pub async fn parent_of(&self, object: &Object) -> Result<Object> {
        object.relative(self.property(object, "Accessible", "Parent").await?).ok_or_else(|| refused("it has no parent"))
    }

    /// As `call`, for a method that gives another object.
    pub async fn follow(&self, object: &Object, method: (&str, &str), arguments: &impl Arguments) -> Result<Object> {
        object.relative(self.call(object, method, arguments).await?).ok_or_else(|| refused("there is no such object"))
    }

    pub async fn text_of(&self, object: &Object) -> Result<String> {
        match self.property(object, "Text", "CharacterCount").await? {
            0i32 => Ok(String::new()),
            length => self.call(object, ("Text", "GetText"), &(0, length)).await,
        }
    }

    pub async fn set_number(&self, object: &Object, number: f64) -> Result<()> {
        let change = ("org.a11y.atspi.Value", "CurrentValue", Value::from(number));
        call(&self.accessibility, object.place(), PROPERTIES, "Set", &change).await.map_err(refused)
    }

    /// Calls a method of one of AT-SPI's interfaces, such as `Text`.
    pub async fn call<T: DeserializeOwned + Type>(
        &self,
        object: &Object,
        (interface, method): (&str, &str),
        arguments: &impl Arguments,
    ) -> Result<T> {
        let interface = format!("org.a11y.atspi.{interface}");
        call(&self.accessibility, object.place(), &interface, method, arguments).await.map_err(refused)
    }

    /// As `call`, without waiting for an answer. The application deals with it before any later call.
    pub async fn tell(
        &self,
        object: &Object,
        (interface, method): (&str, &str),
        arguments: &impl Arguments,
    ) -> Result<()> {
        let interface = format!("org.a11y.atspi.{interface}");
        let (owner, path) = object.place();
        let addressed = Message::method_call(path, method).and_then(|it| it.destination(owner)?.interface(&*interface));
        let message = addressed.and_then(|it| it.build(arguments)).map_err(refused)?;
        self.accessibility.send(&message).await.map_err(refused)
    }

    pub async fn property<T: TryFrom<OwnedValue>>(&self, object: &Object, interface: &str, name: &str) -> Result<T> {
        property(&self.accessibility, object.place(), &format!("org.a11y.atspi.{interface}"), name)
            .await
            .map_err(refused)
    }
}

async fn note_showings(mut showings: MessageStream, shown: Arc<Mutex<VecDeque<Object>>>) {
    while let Some(Ok(message)) = showings.next().await {
        let (header, body) = (message.header(), message.body());
        let (Some(owner), Some(path), Ok(details)) = (header.sender(), header.path(), body.deserialize::<Structure>())
        else {
            continue;
        };
        let (object, shown) = (Object { owner: owner.to_string(), path: path.to_string() }, &mut *shown.lock());
        shown.retain(|it| *it != object);
        if details.fields().get(1) == Some(&Value::I32(1)) {
            shown.push_back(object);
            shown.drain(..shown.len().saturating_sub(SHOWN_KEPT));
        }
    }
}

async fn call<T: DeserializeOwned + Type>(
    connection: &Connection,
    (owner, path): Place<'_>,
    interface: &str,
    method: &str,
    arguments: &impl Arguments,
) -> zbus::Result<T> {
    connection.call_method(Some(owner), path, Some(interface), method, arguments).await?.body().deserialize()
}

async fn property<T: TryFrom<OwnedValue>>(
    connection: &Connection,
    object: Place<'_>,
    interface: &str,
    name: &str,
) -> zbus::Result<T> {
    let value: OwnedValue = call(connection, object, PROPERTIES, "Get", &(interface, name)).await?;
    T::try_from(value).map_err(|_| zbus::Error::InvalidReply)
}

fn no_bus(cause: zbus::Error) -> Error {
    codes::NO_BUS.error(format!("the system gives no access to its accessibility bus: {cause}"))
}

/// The words are the application's.
pub fn refused<T: ToString>(cause: T) -> Error {
    codes::REFUSED.error(format!("the application refused: {}", quote(&cause.to_string())))
}
