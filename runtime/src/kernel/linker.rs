//! Compiles and links ES modules. This is the one place that hands out the bridge.
//!
//! deno_core's loader is not used: it keeps a module for ever, and can reach the `ext:` modules, which export the ops.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use deno_core::v8;
use url::Url;

use super::protocol::{Answer, CellId, HOST_SCHEME, Question, VerifiedClient};
use super::report::LoadError;
use super::state::{State, owner};
use super::{syntax, values};
use crate::{codes, trust};

/// The globals as they were before any cell ran. Each file of our own client is made to import them, so that a script
/// may assign `URL` or `setTimeout` without breaking it.
const BUILT_INS: &str = "tabshell:built-ins";

type Module<'s> = v8::Local<'s, v8::Module>;
type Loaded<T> = Result<T, Box<LoadError>>;

#[derive(Default)]
pub struct Modules {
    /// Files by URL, and clients by identity.
    cache: HashMap<String, Cached>,
    /// What each import of the graph being linked means, by the importer's script id and the specifier.
    links: HashMap<(i32, String), v8::Global<v8::Module>>,
    names: HashMap<i32, String>,
}

struct Cached {
    module: v8::Global<v8::Module>,
    loaded_by: Option<CellId>,
    outlasts_cell: bool,
}

impl Modules {
    pub fn url_of(&self, module: Module) -> Option<Url> {
        Url::parse(self.names.get(&module.script_id()?)?).ok()
    }

    /// Local files are read again for each cell. Packages and clients stay.
    pub fn forget_local_files(&mut self) {
        self.cache.retain(|_, cached| cached.outlasts_cell);
    }

    /// A cancelled cell may have left its modules half evaluated.
    pub fn forget_loaded_by(&mut self, cell: CellId) {
        self.cache.retain(|_, cached| cached.loaded_by != Some(cell));
    }
}

/// Where a graph starts.
pub enum Root<'a> {
    Client(&'a VerifiedClient),
    Import { specifier: &'a str, referrer: &'a str },
    Script { url: &'a Url, code: &'a [u8] },
}

/// Reads, compiles and links a module with all that it imports. None of it runs yet.
pub fn load<'s>(scope: &mut v8::PinScope<'s, '_>, root: &Root) -> Loaded<Module<'s>> {
    let state = State::of(scope);
    let mut graph = Graph { state: &state, fresh: HashMap::new(), unlinked: Vec::new() };
    let loaded = graph.load(scope, root);
    let mut modules = state.modules.borrow_mut();
    modules.links.clear();
    if loaded.is_ok() {
        modules.cache.extend(graph.fresh);
    }
    loaded
}

/// Runs a loaded module. The promise resolves to its namespace.
pub fn evaluate<'s>(scope: &mut v8::PinScope<'s, '_>, module: Module<'s>) -> Option<v8::Local<'s, v8::Promise>> {
    fn return_data(_: &mut v8::PinScope, arguments: v8::FunctionCallbackArguments, mut result: v8::ReturnValue) {
        result.set(arguments.data());
    }
    let namespace = module.get_module_namespace();
    let evaluated = module.evaluate(scope)?.try_cast::<v8::Promise>().ok()?;
    let return_namespace = v8::Function::builder(return_data).data(namespace).build(scope)?;
    evaluated.then(scope, return_namespace)
}

/// The modules that one load adds. They reach the cache only if all of them link.
struct Graph<'a, 's> {
    state: &'a State,
    fresh: HashMap<String, Cached>,
    unlinked: Vec<(Module<'s>, String)>,
}

impl<'s> Graph<'_, 's> {
    fn load(&mut self, scope: &mut v8::PinScope<'s, '_>, root: &Root) -> Loaded<Module<'s>> {
        let root = match root {
            Root::Client(client) => self.add_client(scope, client)?,
            Root::Import { specifier, referrer } => self.import(scope, specifier, referrer)?,
            Root::Script { url, code } => self.add_file(scope, url, code)?,
        };
        while let Some((importer, name)) = self.unlinked.pop() {
            for (specifier, offset) in static_imports(scope, importer) {
                let imported = self.import(scope, &specifier, &name).map_err(|mut failure| {
                    let at = importer.source_offset_to_location(offset);
                    let (line, column) = (at.get_line_number() as usize + 1, at.get_column_number() as usize + 1);
                    failure.location =
                        failure.location.take().or(self.state.sources.borrow().locate(&name, line, column));
                    failure
                })?;
                self.link(scope, importer, specifier, imported);
            }
        }
        v8::tc_scope!(let scope, scope);
        if root.get_status() == v8::ModuleStatus::Uninstantiated && root.instantiate_module(scope, resolve).is_none() {
            let message = scope.message();
            return Err(LoadError::from_message(scope, message));
        }
        Ok(root)
    }

    /// An import by code that nobody verified. The session decides what it means, and never answers with the bridge.
    fn import(&mut self, scope: &mut v8::PinScope<'s, '_>, specifier: &str, referrer: &str) -> Loaded<Module<'s>> {
        let question = Question::Import { specifier: specifier.into(), referrer: referrer.into() };
        match self.state.channel.ask(question, &[]).map_err(LoadError::from)? {
            (Answer::File(url), code) => {
                self.cached(scope, url.as_str()).map_or_else(|| self.add_file(scope, &url, &code), Ok)
            }
            (Answer::Client(client), _) => {
                self.cached(scope, &client.identity).map_or_else(|| self.add_client(scope, &client), Ok)
            }
            (Answer::Node(url), _) => self.cached(scope, url.as_str()).map_or_else(|| self.add_node(scope, &url), Ok),
            (Answer::Body, _) => Err(Box::new(codes::INTERNAL.error("an import was answered with no module").into())),
        }
    }

    fn add_file(&mut self, scope: &mut v8::PinScope<'s, '_>, url: &Url, code: &[u8]) -> Loaded<Module<'s>> {
        let (source, outcome) = syntax::prepare_module(&String::from_utf8_lossy(code), Path::new(url.path()));
        let code = source.code().to_owned();
        self.state.sources.borrow_mut().add(url.to_string(), source);
        outcome.map_err(|error| LoadError::from_syntax_error(url.as_str(), &error))?;
        let module = compile(scope, url.as_str(), &code)?;
        self.unlinked.push((module, url.to_string()));
        let outlasts_cell = url.scheme() == HOST_SCHEME || url.path().contains("/node_modules/");
        self.keep(scope, url.to_string(), module, outlasts_cell);
        Ok(module)
    }

    /// Links a client's files to each other and to the bridge. Only its entry can be reached from outside.
    fn add_client(&mut self, scope: &mut v8::PinScope<'s, '_>, client: &VerifiedClient) -> Loaded<Module<'s>> {
        let stopped = || LoadError::from(codes::CANCELLED.error("loading was stopped"));
        let bridge = self.state.hook(scope, "bridge").and_then(|bridge| expose(scope, trust::BRIDGE, bridge));
        let built_ins = self.state.hook(scope, "builtIns").and_then(|built_ins| expose(scope, BUILT_INS, built_ins));
        let names = self.state.hook(scope, "builtInNames").and_then(|names| values::text(scope, names));
        let ((bridge, built_ins), names) = bridge.zip(built_ins).zip(names).ok_or_else(stopped)?;
        let built_ins_import = format!("\nimport {{ {names} }} from {BUILT_INS:?};");
        let compile_file = |scope: &mut v8::PinScope<'s, '_>, path: &Path| {
            let code = client.files.get(path).ok_or_else(|| LoadError::from(trust::unpinned(path.display())))?;
            let addition = if trust::is_embedded(code) { built_ins_import.as_str() } else { "" };
            compile(scope, &format!("tabshell:{}", path.display()), &format!("{code}{addition}"))
        };
        let entry = compile_file(scope, &client.entry)?;
        let mut compiled: HashMap<PathBuf, Module<'s>> = HashMap::from([(client.entry.clone(), entry)]);
        let mut unlinked = vec![(entry, client.entry.clone())];
        while let Some((importer, importer_path)) = unlinked.pop() {
            for (specifier, _) in static_imports(scope, importer) {
                if specifier == BUILT_INS {
                    self.link(scope, importer, specifier, built_ins);
                    continue;
                }
                let imported = match trust::client_import(&importer_path, &specifier).map_err(LoadError::from)? {
                    None => bridge,
                    Some(path) if compiled.contains_key(&path) => compiled[&path],
                    Some(path) => {
                        let module = compile_file(scope, &path)?;
                        compiled.insert(path.clone(), module);
                        unlinked.push((module, path));
                        module
                    }
                };
                self.link(scope, importer, specifier, imported);
            }
        }
        self.keep(scope, client.identity.clone(), entry, true);
        Ok(entry)
    }

    /// The hook gives a module's exports, or the JSON text of the error that says what to use instead.
    fn add_node(&mut self, scope: &mut v8::PinScope<'s, '_>, url: &Url) -> Loaded<Module<'s>> {
        let found = self.state.call_hook(scope, "nodeModule", &[values::string(scope, url.path()).into()]);
        let Some(module) = found.and_then(|found| expose(scope, url.as_str(), found)) else {
            let error = found.and_then(|found| serde_json::from_str(&values::text(scope, found)?).ok());
            return Err(Box::new(error.unwrap_or_else(|| codes::IMPORT.error(format!("{url} did not load"))).into()));
        };
        self.keep(scope, url.to_string(), module, true);
        Ok(module)
    }

    fn cached(&self, scope: &v8::PinScope<'s, '_>, key: &str) -> Option<Module<'s>> {
        let modules = self.state.modules.borrow();
        Some(v8::Local::new(scope, &self.fresh.get(key).or_else(|| modules.cache.get(key))?.module))
    }

    fn keep(&mut self, scope: &mut v8::PinScope<'s, '_>, key: String, module: Module<'s>, outlasts_cell: bool) {
        let cached = Cached { module: v8::Global::new(scope, module), loaded_by: owner(scope), outlasts_cell };
        self.fresh.insert(key, cached);
    }

    fn link(&self, scope: &v8::PinScope<'s, '_>, importer: Module<'s>, specifier: String, imported: Module<'s>) {
        if let Some(id) = importer.script_id() {
            self.state.modules.borrow_mut().links.insert((id, specifier), v8::Global::new(scope, imported));
        }
    }
}

fn compile<'s>(scope: &mut v8::PinScope<'s, '_>, name: &str, code: &str) -> Loaded<Module<'s>> {
    v8::tc_scope!(let scope, scope);
    let origin = values::origin(scope, name, true);
    let mut source = v8::script_compiler::Source::new(values::string(scope, code), Some(&origin));
    let Some(module) = v8::script_compiler::compile_module(scope, &mut source) else {
        let message = scope.message();
        return Err(LoadError::from_message(scope, message));
    };
    State::of(scope).modules.borrow_mut().names.extend(module.script_id().map(|id| (id, name.to_owned())));
    Ok(module)
}

/// Each specifier, with its offset in the source.
fn static_imports(scope: &v8::PinScope, module: Module) -> Vec<(String, i32)> {
    let requests = module.get_module_requests();
    (0..requests.length())
        .filter_map(|index| requests.get(scope, index)?.try_cast::<v8::ModuleRequest>().ok())
        .map(|request| (request.get_specifier().to_rust_string_lossy(scope), request.get_source_offset()))
        .collect()
}

fn resolve<'s>(
    context: v8::Local<'s, v8::Context>,
    specifier: v8::Local<'s, v8::String>,
    _attributes: v8::Local<'s, v8::FixedArray>,
    importer: Module<'s>,
) -> Option<Module<'s>> {
    // SAFETY: V8 makes this call on the isolate's thread, with the context entered.
    v8::callback_scope!(unsafe scope, context);
    let key = (importer.script_id()?, specifier.to_rust_string_lossy(scope));
    let state = State::of(scope);
    let modules = state.modules.borrow();
    Some(v8::Local::new(scope, modules.links.get(&key)?))
}

/// A module whose exports are an object's properties.
fn expose<'s>(scope: &mut v8::PinScope<'s, '_>, name: &str, exports: v8::Local<'s, v8::Value>) -> Option<Module<'s>> {
    fn evaluate<'s>(context: v8::Local<'s, v8::Context>, _: Module<'s>) -> Option<v8::Local<'s, v8::Value>> {
        // SAFETY: V8 makes this call on the isolate's thread, with the context entered.
        v8::callback_scope!(unsafe scope, context);
        let evaluated = v8::PromiseResolver::new(scope)?;
        evaluated.resolve(scope, v8::undefined(scope).into())?;
        Some(evaluated.get_promise(scope).into())
    }
    let exports = exports.try_cast::<v8::Object>().ok()?;
    let keys = exports.get_own_property_names(scope, v8::GetPropertyNamesArgs::default())?;
    let names: Vec<v8::Local<v8::String>> =
        (0..keys.length()).filter_map(|index| keys.get_index(scope, index)?.try_cast().ok()).collect();
    let module = v8::Module::create_synthetic_module(scope, values::string(scope, name), &names, evaluate);
    module.instantiate_module(scope, resolve)?;
    for name in names {
        module.set_synthetic_module_export(scope, name, exports.get(scope, name.into())?)?;
    }
    Some(module)
}
