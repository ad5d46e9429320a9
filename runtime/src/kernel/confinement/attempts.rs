//! Tries each thing that a kernel must not be able to do, on targets that the session made for the purpose.

use std::net::{Ipv4Addr, TcpStream};
use std::path::PathBuf;
use std::process::Command;
use std::{env, fs};

use serde::{Deserialize, Serialize};

use super::{Confinement, platform};

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Targets {
    pub existing_file: PathBuf,
    pub new_file: PathBuf,
    /// Where the session listens, on loopback.
    pub port: u16,
    /// It is run with `--version`.
    pub program: PathBuf,
    pub process: libc::pid_t,
}

impl Confinement {
    pub(in crate::kernel) fn attempt(mut self, targets: &Targets) -> Self {
        let outcomes = [
            ("read a file", Some(fs::read(&targets.existing_file).is_ok())),
            ("write a file", Some(fs::File::create_new(&targets.new_file).is_ok())),
            ("connect", Some(TcpStream::connect((Ipv4Addr::LOCALHOST, targets.port)).is_ok())),
            ("start a program", Some(Command::new(&targets.program).arg("--version").status().is_ok())),
            // SAFETY: Signal 0 only asks whether a signal would be allowed.
            ("signal a process", Some(unsafe { libc::kill(targets.process, 0) } == 0)),
            ("trace a process", platform::may_trace(targets.process)),
        ];
        for (name, outcome) in outcomes {
            match outcome {
                Some(true) => self.possible.push(name.into()),
                Some(false) => self.refused.push(name.into()),
                None => {}
            }
        }
        Self { environment: env::vars_os().map(|(name, _)| name.to_string_lossy().into_owned()).collect(), ..self }
    }
}
