//! Finds and reads what the kernel asks for, under the file rules or the trust check.

use std::path::{Path, PathBuf};

use base64::Engine;
use oxc_resolver::{ResolveError, ResolveOptions, Resolver};
use tabshell_ops::{Error, Files, Ops, Result, text_file};
use url::Url;

use super::SessionBuilder;
use super::aliases::Aliases;
use super::host::Additions;
use crate::codes;
use crate::kernel::protocol::{Answer, HOST_SCHEME, Question};
use crate::trust::{self, TrustStore, TrustedClient};

const EXTENSIONS: [&str; 5] = ["js", "mjs", "ts", "mts", "json"];

pub struct Imports {
    trust: TrustStore,
    aliases: Aliases,
    additions: Additions,
    module_folders: Vec<PathBuf>,
    /// Folders whose code may be loaded though they may not be read.
    importable: Vec<PathBuf>,
}

impl Imports {
    pub fn new(trust: TrustStore, aliases: Aliases, settings: &SessionBuilder) -> Self {
        let (additions, importable) = (settings.additions.clone(), settings.importable.clone());
        Self { trust, aliases, additions, module_folders: Vec::new(), importable }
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
        Ok(is_new)
    }

    pub fn answer(&self, question: &Question, body: &[u8], ops: &Ops) -> Result<(Answer, Vec<u8>)> {
        let files = ops.files();
        match question {
            Question::Import { specifier, referrer } => self.import(specifier, referrer, files),
            Question::Read(url) => read(url, files).map(|bytes| (Answer::Body, bytes)),
            Question::File(call) => ops.file_call(call, body).map(|reply| (Answer::Body, reply)),
        }
    }

    fn import(&self, specifier: &str, referrer: &str, files: &Files) -> Result<(Answer, Vec<u8>)> {
        if let Some((url, source)) = self.additions.module(specifier) {
            return Ok((Answer::File(url), source.into()));
        }
        let referrer = Url::parse(referrer).ok();
        let importer = referrer.clone().filter(|url| url.scheme() == "file");
        let mut url = self.resolve(self.aliases.find(specifier).unwrap_or(specifier), importer.as_ref(), files)?;
        let path = file_path(&url).ok().filter(|_| url.scheme() == "file");
        if let Some(alias) = path.and_then(|path| self.aliases.find(path.to_str()?)) {
            url = self.resolve(alias, importer.as_ref(), files)?;
        }
        match url.as_str() {
            trust::EMBEDDED_CLIENT => return Ok((Answer::Client(TrustedClient::embedded().verify()?), Vec::new())),
            trust::BRIDGE => {
                let module = referrer.filter(|url| ["file", HOST_SCHEME].contains(&url.scheme()));
                return Err(trust::no_bridge(module.map_or("a cell or its generated code".into(), String::from)));
            }
            _ if url.scheme() == "node" => return Ok((Answer::Node(url), Vec::new())),
            _ => {}
        }
        if url.scheme() == "file" {
            let path = file_path(&url)?;
            if let Some(client) = self.trust.verify_entry(&path)? {
                return Ok((Answer::Client(client), Vec::new()));
            }
            let real = match files.readable(&path) {
                Ok(real) => typescript_twin(real),
                Err(refusal) => return self.import_code_only(url, &path).unwrap_or(Err(refusal)),
            };
            if !real.extension().is_some_and(|found| EXTENSIONS.iter().any(|known| found == *known)) {
                return Err(codes::IMPORT.error(format!("cannot import {path:?}: it is not named as an ES module")));
            }
            // One file is one module, whichever link led to it.
            url.set_path(file_url(&real)?.path());
        }
        let code = text_file::decode(&read(&url, files)?);
        let code = code.map_err(|cause| codes::IMPORT.error(format!("cannot import {specifier:?}: {cause}")))?;
        Ok((Answer::File(url), code.into_bytes()))
    }

    /// `None` unless `path` is code in an importable folder. JSON is data, and often a key, except in a package.
    fn import_code_only(&self, mut url: Url, path: &Path) -> Option<Result<(Answer, Vec<u8>)>> {
        let real = typescript_twin(path.to_owned()).canonicalize().ok().filter(|real| real.is_file())?;
        let inner = self.importable.iter().find_map(|folder| real.strip_prefix(folder).ok())?;
        let outside_packages = || inner.iter().take_while(|name| *name != "node_modules");
        let is_packaged = outside_packages().count() < inner.iter().count();
        let extension = real.extension()?.to_str()?;
        let is_code = EXTENSIONS.contains(&extension) && (extension != "json" || is_packaged);
        if !is_code || outside_packages().any(|name| name.as_encoded_bytes().starts_with(b".")) {
            return None;
        }
        url.set_path(file_url(&real).ok()?.path());
        let code =
            text_file::read(&real).map_err(|cause| codes::IMPORT.error(format!("cannot import {path:?}: {cause}")));
        Some(code.map(|code| (Answer::File(url), code.into_bytes())))
    }

    fn resolve(&self, specifier: &str, importer: Option<&Url>, files: &Files) -> Result<Url> {
        if let Ok(url) = Url::parse(specifier) {
            return Ok(url);
        }
        let base = importer.cloned().map_or_else(|| file_url(&files.working_folder().join("cell")), Ok)?;
        if !["/", "./", "../"].iter().any(|start| specifier.starts_with(start)) {
            return self.resolve_package(specifier, file_path(&base)?.parent().unwrap_or(Path::new("/")));
        }
        // A path is usually meant as it is written, even when a URL would read its `#` or `%` otherwise.
        let literal = file_path(&base)?.with_file_name(specifier);
        if specifier.contains(['#', '%']) && literal.exists() {
            return file_url(&literal);
        }
        base.join(specifier).map_err(|cause| codes::IMPORT.error(format!("cannot import {specifier:?}: {cause}")))
    }

    fn resolve_package(&self, specifier: &str, folder: &Path) -> Result<Url> {
        let added = self.module_folders.iter().map(|folder| folder.to_string_lossy().into_owned());
        let resolver = Resolver::new(ResolveOptions {
            condition_names: vec!["import".into(), "module".into()],
            main_fields: vec!["module".into(), "main".into()],
            extensions: vec![".mjs".into(), ".js".into(), ".json".into()],
            modules: std::iter::once("node_modules".into()).chain(added).collect(),
            builtin_modules: true,
            node_path: false,
            ..ResolveOptions::default()
        });
        match resolver.resolve(folder, specifier) {
            Ok(found) => file_url(found.path()),
            Err(ResolveError::Builtin { resolved, .. }) => Url::parse(&resolved).map_err(|_| unavailable(&resolved)),
            Err(cause) => Err(codes::IMPORT.error(format!("cannot import {specifier:?}: {cause}")).with_hint(
                "Start a file's path with ./ or /. Install a package in the working folder, or name its \
                 node_modules folder with js_add_node_module_dir.",
            )),
        }
    }
}

/// TypeScript files import each other by the names that they would have once compiled.
fn typescript_twin(path: PathBuf) -> PathBuf {
    let twin = path.with_extension("ts");
    let may_have_twin = path.extension().is_none_or(|extension| extension == "js");
    if may_have_twin && !path.exists() && twin.exists() { twin } else { path }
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
