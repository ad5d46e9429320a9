//! The desktop's message buses. Unlike xa11y's, these calls wait on no thread, and end when they are dropped.

use futures_util::future::join_all;
use serde::Serialize;
use serde::de::DeserializeOwned;
use zbus::zvariant::{DynamicType, OwnedObjectPath, OwnedValue, Type};
use zbus::{Connection, Message};

use super::codes;
use crate::error::{Error, Result};
use crate::text::quote;

const DAEMON: Object = Object { owner: "org.freedesktop.DBus", path: "/org/freedesktop/DBus" };
const LAUNCHER: Object = Object { owner: "org.a11y.Bus", path: "/org/a11y/bus" };
const REGISTRY: Object = Object { owner: "org.a11y.atspi.Registry", path: ROOT };
const LOGIN: Object = Object { owner: "org.freedesktop.login1", path: "/org/freedesktop/login1/session/auto" };
const ROOT: &str = "/org/a11y/atspi/accessible/root";
const SCREEN_SAVERS: [&str; 5] = ["freedesktop", "gnome", "xfce", "mate", "cinnamon"];

#[derive(Clone)]
pub struct Bus {
    accessibility: Connection,
    session: Connection,
    system: Option<Connection>,
}

#[derive(Clone, Copy)]
pub struct Object<'a> {
    pub owner: &'a str,
    pub path: &'a str,
}

/// What a method takes.
pub trait Arguments: Serialize + DynamicType + Sync {}
impl<T: Serialize + DynamicType + Sync> Arguments for T {}

impl Bus {
    pub async fn connect() -> Result<Self> {
        let session = Connection::session().await.map_err(no_bus)?;
        let address: String = call(&session, LAUNCHER, LAUNCHER.owner, "GetAddress", &()).await.map_err(no_bus)?;
        let builder = zbus::connection::Builder::address(address.as_str()).map_err(no_bus)?;
        let bus = Self {
            accessibility: builder.build().await.map_err(no_bus)?,
            session,
            system: Connection::system().await.ok(),
        };
        bus.registered().await?;
        Ok(bus)
    }

    /// Whether the login manager or a screen saver says so.
    pub async fn is_locked(&self) -> Result<bool> {
        // Calling one that is not running would start it.
        let running: Vec<String> = call(&self.session, DAEMON, DAEMON.owner, "ListNames", &()).await.map_err(no_bus)?;
        for owner in SCREEN_SAVERS.map(|maker| format!("org.{maker}.ScreenSaver")) {
            let saver = Object { owner: &owner, path: &format!("/{}", owner.replace('.', "/")) };
            if running.contains(&owner) && call(&self.session, saver, &owner, "GetActive", &()).await.unwrap_or(false) {
                return Ok(true);
            }
        }
        let Some(system) = &self.system else { return Ok(false) };
        Ok(property(system, LOGIN, "org.freedesktop.login1.Session", "LockedHint").await.unwrap_or(false))
    }

    /// The connections on which a process offers a tree. No application is asked, so none can lie or hold this up.
    pub async fn connections_of(&self, process: u32) -> Result<Vec<String>> {
        let is_its = async |owner: String| {
            let found = call(&self.accessibility, DAEMON, DAEMON.owner, "GetConnectionUnixProcessID", &owner).await;
            (found.ok() == Some(process)).then_some(owner)
        };
        Ok(join_all(self.registered().await?.into_iter().map(is_its)).await.into_iter().flatten().collect())
    }

    /// Such as `Qt`, `gtk`, or from its fourth version `GTK`.
    pub async fn toolkit_of(&self, owner: &str) -> Result<String> {
        self.property(Object { owner, path: ROOT }, "Application", "ToolkitName").await
    }

    /// Calls a method of one of AT-SPI's interfaces, such as `Text`.
    pub async fn call<T: DeserializeOwned + Type>(
        &self,
        object: Object<'_>,
        (interface, method): (&str, &str),
        arguments: &impl Arguments,
    ) -> Result<T> {
        let interface = format!("org.a11y.atspi.{interface}");
        call(&self.accessibility, object, &interface, method, arguments).await.map_err(refused)
    }

    /// As `call`, without waiting for an answer. The application deals with it before any later call.
    pub async fn tell(
        &self,
        Object { owner, path }: Object<'_>,
        (interface, method): (&str, &str),
        arguments: &impl Arguments,
    ) -> Result<()> {
        let interface = format!("org.a11y.atspi.{interface}");
        let addressed = Message::method_call(path, method).and_then(|it| it.destination(owner)?.interface(&*interface));
        let message = addressed.and_then(|it| it.build(arguments)).map_err(refused)?;
        self.accessibility.send(&message).await.map_err(refused)
    }

    pub async fn property<T: TryFrom<OwnedValue>>(&self, object: Object<'_>, interface: &str, name: &str) -> Result<T> {
        property(&self.accessibility, object, &format!("org.a11y.atspi.{interface}"), name).await.map_err(refused)
    }

    async fn registered(&self) -> Result<Vec<String>> {
        let roots = call(&self.accessibility, REGISTRY, "org.a11y.atspi.Accessible", "GetChildren", &()).await;
        let roots: Vec<(String, OwnedObjectPath)> = roots.map_err(no_bus)?;
        Ok(roots.into_iter().map(|(owner, _)| owner).collect())
    }
}

async fn call<T: DeserializeOwned + Type>(
    connection: &Connection,
    Object { owner, path }: Object<'_>,
    interface: &str,
    method: &str,
    arguments: &impl Arguments,
) -> zbus::Result<T> {
    connection.call_method(Some(owner), path, Some(interface), method, arguments).await?.body().deserialize()
}

async fn property<T: TryFrom<OwnedValue>>(
    connection: &Connection,
    object: Object<'_>,
    interface: &str,
    name: &str,
) -> zbus::Result<T> {
    let value: OwnedValue =
        call(connection, object, "org.freedesktop.DBus.Properties", "Get", &(interface, name)).await?;
    T::try_from(value).map_err(|_| zbus::Error::InvalidReply)
}

fn no_bus(cause: zbus::Error) -> Error {
    codes::NO_BUS.error(format!("the system gives no access to its accessibility bus: {cause}"))
}

/// The words are the application's.
pub fn refused<T: ToString>(cause: T) -> Error {
    codes::REFUSED.error(format!("the application refused: {}", quote(&cause.to_string())))
}
