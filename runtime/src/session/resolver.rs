//! Finds the file that a specifier means, as Node.js does. It reads no code, and knows nothing of the file rules.

use std::path::{Path, PathBuf};

use oxc_resolver::{ModuleType, ResolveError, ResolveOptions};
use tabshell_ops::{Error, Result};
use url::Url;

use super::imports::file_url;
use crate::codes;
use crate::kernel::protocol::{Format, Loader};

/// Packages that are served by our own engine, whether or not they are installed.
const PLAYWRIGHT: [(&str, &str); 4] = [
    ("playwright", "node:playwright"),
    ("playwright-core", "node:playwright"),
    ("playwright/test", "node:playwright/test"),
    ("@playwright/test", "node:playwright/test"),
];

pub struct Resolver {
    /// The two share one cache.
    for_import: oxc_resolver::Resolver,
    for_require: oxc_resolver::Resolver,
}

impl Resolver {
    /// Packages are looked for in `module_folders` after the usual places.
    pub fn new(module_folders: &[PathBuf]) -> Self {
        let strings = |names: &[&str]| names.iter().map(|name| (*name).to_owned()).collect::<Vec<_>>();
        let added = module_folders.iter().map(|folder| folder.to_string_lossy().into_owned());
        let modules: Vec<_> = std::iter::once("node_modules".into()).chain(added).collect();
        let options = |condition| ResolveOptions {
            condition_names: strings(&["node", "module-sync", condition]),
            main_fields: strings(&["main", "module"]),
            extensions: strings(&[".js", ".json", ".node", ".mjs", ".cjs", ".ts"]),
            modules: modules.clone(),
            builtin_modules: true,
            module_type: true,
            node_path: false,
            ..ResolveOptions::default()
        };
        let for_import = oxc_resolver::Resolver::new(options("import"));
        Self { for_require: for_import.clone_with_options(options("require")), for_import }
    }

    /// For when files may have changed.
    pub fn forget(&self) {
        self.for_import.clear_cache();
    }

    pub fn resolve(&self, specifier: &str, folder: &Path, loader: Loader) -> Result<Url> {
        let resolver = if loader == Loader::Import { &self.for_import } else { &self.for_require };
        let built_in = |name: &str| Url::parse(name).map_err(|cause| codes::IMPORT.error(format!("{name:?}: {cause}")));
        if let Some((_, name)) = PLAYWRIGHT.iter().find(|(package, _)| *package == specifier) {
            return built_in(name);
        }
        match resolver.resolve(folder, specifier) {
            Ok(found) => file_url(found.path()),
            Err(ResolveError::Builtin { resolved, .. }) => built_in(&resolved),
            Err(cause) => {
                self.forget();
                Err(match cause {
                    ResolveError::NotFound(_) => not_found(specifier, loader),
                    _ => codes::IMPORT.error(format!("cannot load {specifier:?}: {cause}")),
                })
            }
        }
    }

    /// A package's `"type": "commonjs"` binds nobody, since `npm init` writes it unasked.
    pub fn format(&self, file: &Path) -> Format {
        let declared = || self.for_import.resolve(file.parent()?, file.to_str()?).ok()?.module_type();
        match file.extension().and_then(|extension| extension.to_str()) {
            Some("mjs" | "mts") => Format::Module,
            Some("cjs" | "cts" | "json") => Format::CommonJs,
            _ if declared() == Some(ModuleType::Module) => Format::Module,
            _ => Format::Either,
        }
    }
}

/// Packages look for these words too.
pub fn not_found(specifier: &str, loader: Loader) -> Error {
    let (code, verb) = match loader {
        Loader::Import => (codes::IMPORT_NOT_FOUND, "import"),
        Loader::Require => (codes::REQUIRE_NOT_FOUND, "require"),
    };
    code.error(format!("cannot {verb} {specifier:?}: Cannot find module '{specifier}'"))
}
