//! Reads and writes whole files. Only plain ones are used, since a pipe or a device might never answer.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use cap_std::fs::{OpenOptions, OpenOptionsExt};
use serde::{Deserialize, Serialize};

use super::{Fault, Files, GrantedPath, Right, Tried, not_ours, refused};
use crate::codes;
use crate::error::Result;

/// The largest file that is taken into memory. As base64 it still fits one message to the kernel.
const SIZE_LIMIT: u64 = 128 << 20;

/// How a file is opened for writing.
#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Writing {
    appends: bool,
    /// The file must be new.
    exclusive: bool,
    /// The permissions of a new file.
    mode: Option<u32>,
}

impl Files {
    /// Reads a whole file.
    pub fn read(&self, path: &Path) -> Result<Vec<u8>> {
        self.read_whole(path).map_err(|fault| fault.explain("read", path))
    }

    /// Writes a whole file, making its folders, and returns its real path.
    pub fn write(&self, path: &Path, bytes: &[u8]) -> Result<PathBuf> {
        self.write_with_folders(path, bytes)
    }

    pub(crate) fn copy(&self, from: &Path, to: &Path) -> Result<PathBuf> {
        let source = self.locate_to_read(from)?;
        if source.real() == self.real_path(to) {
            return Ok(source.real());
        }
        self.write_with_folders(to, source.open_to_read(from).map_err(|fault| fault.explain("read", from))?)
    }

    pub(super) fn read_whole(&self, path: &Path) -> Tried<Vec<u8>> {
        let file = self.locate_to_read(path)?.open_to_read(path)?;
        let size = file.metadata()?.len();
        if size > SIZE_LIMIT {
            let message = format!("{path:?} has {size} bytes, which is past the limit of {} MiB", SIZE_LIMIT >> 20);
            return Err(codes::FILE.error(message).with_hint("Split the file. An upload by path has no limit.").into());
        }
        let mut bytes = Vec::with_capacity(size as usize);
        file.take(SIZE_LIMIT).read_to_end(&mut bytes)?;
        Ok(bytes)
    }

    pub(super) fn read_part(&self, path: &Path, start: u64, length: u32) -> Tried<Vec<u8>> {
        let (mut file, mut bytes) = (self.locate_to_read(path)?.open_to_read(path)?, Vec::new());
        io::Seek::seek(&mut file, io::SeekFrom::Start(start))?;
        file.take(SIZE_LIMIT.min(length.into())).read_to_end(&mut bytes)?;
        Ok(bytes)
    }

    pub(super) fn write_from(&self, path: &Path, mut content: impl Read, how: Writing) -> Tried<PathBuf> {
        let place = self.locate_to_write(path)?;
        // Had it led anywhere, its target would have been judged instead.
        if place.real().is_symlink() {
            return Err(refused(path, Right::Create, "is a link that leads nowhere").into());
        }
        let must_be_new = how.exclusive || !self.may_change(&place);
        let mut options = OpenOptions::new();
        options.write(true).create(true).create_new(must_be_new).append(how.appends).truncate(!how.appends);
        let keeps_content = how.appends && place.real().exists();
        let mut file = match place.open(path, options.mode(how.mode.unwrap_or(0o666) & self.widest_mode(&place))) {
            Err(Fault::System(cause)) if cause.kind() == io::ErrorKind::AlreadyExists && !how.exclusive => {
                return Err(not_ours(path).into());
            }
            opened => opened?,
        };
        self.created.lock().extend((!keeps_content).then(|| place.real()));
        io::copy(&mut content, &mut file)?;
        Ok(place.real())
    }

    fn write_with_folders(&self, path: &Path, content: impl Read) -> Result<PathBuf> {
        let GrantedPath { grant, inner } = self.locate_to_write(path)?;
        let folder = GrantedPath { grant, inner: inner.parent().unwrap_or(&inner).to_owned() };
        let written =
            self.make_folders(&folder, 0o777).and_then(|_| self.write_from(path, content, Writing::default()));
        written.map_err(|fault| fault.explain("write", path))
    }
}

impl GrantedPath<'_> {
    pub(super) fn open_to_read(&self, named: &Path) -> Tried<File> {
        self.open(named, OpenOptions::new().read(true))
    }

    fn open(&self, named: &Path, options: &mut OpenOptions) -> Tried<File> {
        let file = self.grant.handle().open_with(self.path(), options.custom_flags(libc::O_NONBLOCK))?.into_std();
        match file.metadata()? {
            found if found.is_file() => Ok(file),
            found if found.is_dir() => Err(io::Error::from_raw_os_error(libc::EISDIR).into()),
            _ => Err(super::not_plain(named).into()),
        }
    }
}
