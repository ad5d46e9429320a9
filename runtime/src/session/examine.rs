//! Asks a fresh kernel what confines it.

use std::net::{Ipv4Addr, TcpListener};
use std::time::Duration;
use std::{fs, io, process};

use tabshell_ops::Result;

use super::link::{KernelHost, Link, Outbox};
use crate::codes;
use crate::frame::Frame;
use crate::kernel::confinement::{Confinement, Targets};
use crate::kernel::protocol::{FromKernel, ToKernel};

const TIMEOUT: Duration = Duration::from_secs(30);

/// Starts a kernel's process, and has it try to reach this process and a file and a port made for the purpose.
pub async fn examine_kernel() -> Result<Confinement> {
    let (outbox, mut kernel) = (Outbox::default(), Link::start(KernelHost::Process)?);
    kernel.connect(&outbox);
    let examine = async {
        let (folder, listener) = (tempfile::tempdir()?, TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?);
        let targets = Targets {
            existing_file: folder.path().join("existing"),
            new_file: folder.path().join("new"),
            port: listener.local_addr()?.port(),
            program: crate::kernel::process::executable()?,
            process: process::id().cast_signed(),
        };
        fs::write(&targets.existing_file, "")?;
        outbox.notify(&ToKernel::Examine(targets));
        match tokio::time::timeout(TIMEOUT, kernel.receive()).await? {
            Some(Frame { header: FromKernel::Examined(confinement), .. }) => Ok(confinement),
            _ => Err(io::Error::other("it ended without an answer")),
        }
    };
    examine.await.map_err(|cause| codes::KERNEL_START.error(format!("cannot examine a kernel: {cause}")))
}
