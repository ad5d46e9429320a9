//! Finds and reads what the kernel asks for, under the file rules or the trust check.

use std::path::{Path, PathBuf};

use base64::Engine;
use tabshell_ops::{Error, Files, Ops, Result, text_file};
use url::Url;

use super::SessionBuilder;
use super::aliases::Aliases;
use super::host::Additions;
use super::resolver::{Resolver, not_found};
use crate::codes;
use crate::kernel::protocol::{Answer, Format, HOST_SCHEME, INTERNALS, LIBRARY_SCHEME, Loader, Question};
use crate::trust::{self, TrustStore};

const EXTENSIONS: [&str; 7] = ["js", "mjs", "cjs", "ts", "mts", "cts", "json"];
/// Each file of `js/node`, by its path below `js/`.
const LIBRARY: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/library.rs"));

pub struct Imports {
    trust: TrustStore,
    aliases: Aliases,
    additions: Additions,
    module_folders: Vec<PathBuf>,
    pub resolver: Resolver,
    /// Folders whose code may be loaded though they may not be read.
    importable: Vec<PathBuf>,
}

impl Imports {
    pub fn new(trust: TrustStore, aliases: Aliases, settings: &SessionBuilder) -> Self {
        let (additions, importable) = (settings.additions.clone(), settings.importable.clone());
        Self { trust, aliases, additions, module_folders: Vec::new(), resolver: Resolver::new(&[]), importable }
    }

    /// Takes a `node_modules` folder, or the folder that holds one. Says whether it is new.
    pub fn add_module_folder(&mut self, folder: &Path, files: &Files) -> Result<bool> {
        let real = files.readable(folder)?;
        let inner = real.join("node_modules");
        let real = if inner.is_dir() { inner } else { real };
        if !real.is_dir() {
            let error = codes::IMPORT.error(format!("{folder:?} is not a folder"));
            return Err(error.with_hint("Give the absolute path of a node_modules folder."));
        }
        let is_new = !self.module_folders.contains(&real);
        self.module_folders.extend(is_new.then_some(real));
        self.resolver = Resolver::new(&self.module_folders);
        Ok(is_new)
    }

    pub fn answer(&self, question: &Question, body: &[u8], ops: &Ops) -> Result<(Answer, Vec<u8>)> {
        let files = ops.files();
        match question {
            Question::Import { specifier, referrer } => self.import(specifier, referrer, files),
            Question::Resolve { specifier, referrer, loader } => {
                let url = self.resolve(specifier, Url::parse(referrer).ok().as_ref(), *loader, files)?;
                Ok((Answer::Body, String::from(url).into_bytes()))
            }
            Question::Read(url) => read(url, files).map(|bytes| (Answer::Body, bytes)),
            Question::File(call) => {
                self.resolver.forget();
                ops.file_call(call, body).map(|reply| (Answer::Body, reply))
            }
        }
    }

    fn import(&self, specifier: &str, referrer: &str, files: &Files) -> Result<(Answer, Vec<u8>)> {
        let referrer = Url::parse(referrer).ok();
        let ours = referrer.as_ref().filter(|url| url.scheme() == LIBRARY_SCHEME);
        if let Some(url) = ours.and_then(|base| base.join(specifier).ok()).filter(|url| url.scheme() == LIBRARY_SCHEME)
        {
            return library_file(url);
        }
        let mut url = self.resolve(specifier, referrer.as_ref(), Loader::Import, files)?;
        match url.as_str() {
            trust::EMBEDDED_CLIENT => return Ok((Answer::BuiltInClient, Vec::new())),
            trust::BRIDGE => {
                let module = referrer.filter(|url| ["file", HOST_SCHEME].contains(&url.scheme()));
                return Err(trust::no_bridge(module.map_or("a cell or its generated code".into(), String::from)));
            }
            _ if url.scheme() == "node" => return Ok((Answer::Node(url), Vec::new())),
            _ => {}
        }
        if let Some((url, source)) = self.additions.module(url.path()).filter(|(own, _)| *own == url) {
            let format = if url.path().ends_with(".json") { Format::CommonJs } else { Format::Module };
            return Ok((Answer::File(url, format), source.into()));
        }
        let unreadable = |cause| codes::IMPORT.error(format!("cannot import {specifier:?}: {cause}"));
        if url.scheme() != "file" {
            let code = text_file::decode(&read(&url, files)?).map_err(unreadable)?;
            return Ok((Answer::File(url, Format::Module), code.into_bytes()));
        }
        let path = file_path(&url)?;
        if let Some(client) = self.trust.verify_entry(&path)? {
            return Ok((Answer::Client(client), Vec::new()));
        }
        let (real, code) = match files.readable(&path) {
            Ok(real) => {
                let real = check_extension(typescript_twin(real))?;
                let code = text_file::decode(&files.read(&real)?);
                (real, code)
            }
            Err(refusal) => {
                let real = self.importable_code(&path).ok_or(refusal)?;
                let code = text_file::read(&real);
                (real, code)
            }
        };
        // One file is one module, whichever link led to it.
        url.set_path(file_url(&real)?.path());
        Ok((Answer::File(url, self.resolver.format(&real)), code.map_err(unreadable)?.into_bytes()))
    }

    /// The real path of code in an importable folder. JSON is data, and often a key, except in a package.
    fn importable_code(&self, path: &Path) -> Option<PathBuf> {
        let real = typescript_twin(path.to_owned()).canonicalize().ok().filter(|real| real.is_file())?;
        let inner = self.importable.iter().find_map(|folder| real.strip_prefix(folder).ok())?;
        let outside_packages = || inner.iter().take_while(|name| *name != "node_modules");
        let is_packaged = outside_packages().count() < inner.iter().count();
        let extension = real.extension()?.to_str()?;
        let is_code = EXTENSIONS.contains(&extension) && (extension != "json" || is_packaged);
        let is_hidden = outside_packages().any(|name| name.as_encoded_bytes().starts_with(b"."));
        (is_code && !is_hidden).then_some(real)
    }

    /// A host's module comes first, then the user's aliases, of the specifier and of the path that it leads to.
    fn resolve(&self, specifier: &str, referrer: Option<&Url>, loader: Loader, files: &Files) -> Result<Url> {
        if let Some((url, _)) = self.additions.module(specifier) {
            return Ok(url);
        }
        let importer = referrer.filter(|url| url.scheme() == "file").cloned();
        let base = importer.map_or_else(|| file_url(&files.working_folder().join("cell")), Ok)?;
        let url = self.locate(self.aliases.find(specifier).unwrap_or(specifier), &base, loader, files)?;
        let path = file_path(&url).ok().filter(|_| url.scheme() == "file");
        match path.and_then(|path| self.aliases.find(path.to_str()?)) {
            Some(alias) => self.locate(alias, &base, loader, files),
            None => Ok(url),
        }
    }

    fn locate(&self, specifier: &str, base: &Url, loader: Loader, files: &Files) -> Result<Url> {
        if let Ok(url) = Url::parse(specifier) {
            return if url.scheme() == LIBRARY_SCHEME { Err(unavailable(specifier)) } else { Ok(url) };
        }
        let folder = file_path(&base.join(".").unwrap_or_else(|_| base.clone()))?;
        if !matches!(specifier.split('/').next(), Some("" | "." | "..")) {
            let found = self.resolver.resolve(specifier, &folder, loader);
            let found =
                found.and_then(|url| if url.scheme() == "file" { self.if_loadable(url, files) } else { Ok(url) });
            // A script can start the search anywhere, and must not learn from the error what is there.
            let is_ours = || folder == files.working_folder() || files.readable(&folder).is_ok();
            let may_explain = || is_ours() && !specifier.split('/').any(|name| name == "..");
            return found.map_err(|error| if may_explain() { error } else { not_found(specifier, loader) });
        }
        let literal = folder.join(specifier);
        if loader == Loader::Require {
            let twin = typescript_twin(literal.clone());
            let found = self.resolver.resolve(
                if twin == literal { specifier } else { twin.to_str().unwrap_or(specifier) },
                &folder,
                loader,
            );
            // The refusal is the same whether or not the file exists.
            let found = found.and_then(|url| self.if_loadable(url, files));
            return found.map_err(|error| files.readable(&literal).err().unwrap_or(error));
        }
        // A path is usually meant as it is written, even when a URL would read its `#` or `%` otherwise.
        if specifier.contains(['#', '%']) && literal.exists() {
            return file_url(&literal);
        }
        base.join(specifier).map_err(|cause| codes::IMPORT.error(format!("cannot import {specifier:?}: {cause}")))
    }

    fn if_loadable(&self, url: Url, files: &Files) -> Result<Url> {
        let path = file_path(&url)?;
        match files.readable(&path) {
            Err(refusal) if self.importable_code(&path).is_none() && self.trust.verify_entry(&path)?.is_none() => {
                Err(refusal)
            }
            _ => Ok(url),
        }
    }
}

fn library_file(url: Url) -> Result<(Answer, Vec<u8>)> {
    let found = LIBRARY.iter().find(|(path, _)| url.path().strip_prefix('/') == Some(path)).map(|(_, code)| *code);
    let code = found.or((url.as_str() == INTERNALS).then_some("")).ok_or_else(|| unavailable(url.as_str()))?;
    Ok((Answer::Library(url), code.into()))
}

fn check_extension(path: PathBuf) -> Result<PathBuf> {
    match path.extension().and_then(|extension| extension.to_str()) {
        None => Ok(path),
        Some(extension) if EXTENSIONS.contains(&extension) => Ok(path),
        Some("node") => Err(codes::NATIVE_ADD_ON.error(format!("{path:?} is a native add-on"))),
        Some(_) => Err(codes::IMPORT.error(format!("cannot import {path:?}: it is not named as a module"))),
    }
}

/// TypeScript files import each other by the names that they would have once compiled.
fn typescript_twin(path: PathBuf) -> PathBuf {
    let twin = match path.extension().and_then(|extension| extension.to_str()) {
        None | Some("js") => path.with_extension("ts"),
        Some("mjs") => path.with_extension("mts"),
        Some("cjs") => path.with_extension("cts"),
        Some(_) => return path,
    };
    if !path.exists() && twin.exists() { twin } else { path }
}

fn read(url: &Url, files: &Files) -> Result<Vec<u8>> {
    match url.scheme() {
        "file" => files.read(&file_path(url)?),
        "data" => decode_data(url).ok_or_else(|| codes::IMPORT.error("the data: URL is malformed")),
        _ => Err(unavailable(url.as_str())),
    }
}

fn decode_data(url: &Url) -> Option<Vec<u8>> {
    let (kind, content) = url[..url::Position::AfterQuery].split_once(',')?;
    let bytes: Vec<u8> = percent_encoding::percent_decode_str(content).collect();
    if !kind.ends_with(";base64") {
        return Some(bytes);
    }
    let digits: Vec<_> = bytes.into_iter().filter(|byte| *byte != b'=' && !byte.is_ascii_whitespace()).collect();
    base64::engine::general_purpose::STANDARD_NO_PAD.decode(digits).ok()
}

fn unavailable(name: &str) -> Error {
    codes::IMPORT.error(format!("{name:?} is not available: only files, packages and data: URLs can be loaded"))
}

fn file_path(url: &Url) -> Result<PathBuf> {
    url.to_file_path().map_err(|()| codes::IMPORT.error(format!("{url} is not a local file")))
}

pub fn file_url(path: &Path) -> Result<Url> {
    Url::from_file_path(path).map_err(|()| codes::IMPORT.error(format!("{path:?} is not an absolute path")))
}
