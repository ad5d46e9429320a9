//! The modules that have been compiled, and how long each is kept.

use std::collections::{HashMap, HashSet};

use deno_core::v8;
use url::Url;

use super::protocol::CellId;

pub type Module<'s> = v8::Local<'s, v8::Module>;

#[derive(Default)]
pub struct Modules {
    /// Files by URL, and clients by identity.
    pub cache: HashMap<String, Cached>,
    /// What each import means, by the importer's script id and then the specifier.
    pub links: HashMap<i32, HashMap<String, v8::Global<v8::Module>>>,
    pub names: HashMap<i32, String>,
}

pub struct Cached {
    pub code: Code,
    pub loaded_by: Option<CellId>,
    pub outlasts_cell: bool,
}

pub enum Code {
    /// With its script id, unless it has no source.
    Module(v8::Global<v8::Module>, Option<i32>),
    /// The function that a CommonJS file is the body of.
    CommonJs(v8::Global<v8::Function>),
}

impl Modules {
    pub fn url_of(&self, module: Module) -> Option<Url> {
        Url::parse(self.names.get(&module.script_id()?)?).ok()
    }

    /// A local file's function is given once, so that it is read again if a script drops it from `require.cache`.
    pub fn take_function(&mut self, url: &str) -> Option<v8::Global<v8::Function>> {
        let Cached { code: Code::CommonJs(function), outlasts_cell, .. } = self.cache.get(url)? else { return None };
        let function = function.clone();
        if !outlasts_cell {
            self.cache.remove(url);
        }
        Some(function)
    }

    /// Local files are read again for each cell. Packages and clients stay.
    pub fn forget_local_files(&mut self) {
        self.cache.retain(|_, cached| cached.outlasts_cell);
        let kept: HashSet<_> = (self.cache.values())
            .filter_map(|cached| if let Code::Module(_, id) = cached.code { id } else { None })
            .collect();
        self.links.retain(|id, _| kept.contains(id));
    }

    /// Forgets what a cancelled cell may have left half evaluated.
    pub fn forget_unfinished(&mut self, scope: &v8::PinScope, cell: CellId) {
        self.cache.retain(|_, cached| match &cached.code {
            Code::Module(module, _) if cached.loaded_by == Some(cell) => {
                let module = v8::Local::new(scope, module);
                module.get_status() == v8::ModuleStatus::Evaluated && !module.is_graph_async()
            }
            _ => true,
        });
    }

    /// Whether evaluating `root` would come to a module that is in the middle of its own evaluation. V8 aborts on that.
    pub fn reaches_evaluating<'s>(&self, scope: &v8::PinScope<'s, '_>, root: Module<'s>) -> bool {
        let (mut left, mut seen) = (vec![root], HashSet::new());
        while let Some(module) = left.pop() {
            match module.get_status() {
                v8::ModuleStatus::Evaluating => return true,
                v8::ModuleStatus::Instantiated => {
                    let links = module.script_id().filter(|id| seen.insert(*id)).and_then(|id| self.links.get(&id));
                    left.extend(links.into_iter().flat_map(HashMap::values).map(|it| v8::Local::new(scope, it)));
                }
                _ => {}
            }
        }
        false
    }
}
