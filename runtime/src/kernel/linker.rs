//! Compiles and links ES modules. This is the one place that hands the bridge to code from outside the binary.
//!
//! deno_core's loader is not used: it keeps a module for ever, and can reach the `ext:` modules, which export the ops.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use deno_core::v8;
use url::Url;

use super::modules::{Cached, Code, Module};
use super::protocol::{Answer, Format, HOST_SCHEME, INTERNALS, Question, VerifiedClient};
use super::report::LoadError;
use super::state::{State, owner};
use super::{built_ins, commonjs, syntax, values};
use crate::{codes, trust};

pub type Loaded<T> = Result<T, Box<LoadError>>;

/// What a specifier turned out to mean.
pub enum Unit<'s> {
    Module(Module<'s>),
    /// Its function is in the cache, unless it is one of Node's.
    CommonJs(Url),
}

/// Where a graph starts.
pub enum Root<'a> {
    Import { specifier: &'a str, referrer: &'a str },
    Script { url: &'a Url, format: Format, code: &'a [u8] },
}

/// Reads, compiles and links a module with all that it imports. Only CommonJS whose every export is wanted runs yet.
pub fn load<'s>(scope: &mut v8::PinScope<'s, '_>, root: &Root) -> Loaded<Module<'s>> {
    with_graph(scope, |graph, scope| {
        let module = match graph.add_root(scope, root)? {
            Unit::Module(module) => module,
            Unit::CommonJs(url) => graph.add_facade(scope, &url, None)?,
        };
        graph.complete(scope, module)
    })
}

/// As [`load`], but CommonJS is left for the caller to run.
pub fn load_unit<'s>(scope: &mut v8::PinScope<'s, '_>, root: &Root) -> Loaded<Unit<'s>> {
    with_graph(scope, |graph, scope| match graph.add_root(scope, root)? {
        Unit::Module(module) => graph.complete(scope, module).map(Unit::Module),
        unit => Ok(unit),
    })
}

fn with_graph<'s, T>(
    scope: &mut v8::PinScope<'s, '_>,
    work: impl FnOnce(&mut Graph<'_, 's>, &mut v8::PinScope<'s, '_>) -> Loaded<T>,
) -> Loaded<T> {
    let state = State::of(scope);
    let mut graph = Graph { state: &state, fresh: HashMap::new(), unlinked: Vec::new() };
    let loaded = work(&mut graph, scope)?;
    state.modules.borrow_mut().cache.extend(graph.fresh);
    Ok(loaded)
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
    fn add_root(&mut self, scope: &mut v8::PinScope<'s, '_>, root: &Root) -> Loaded<Unit<'s>> {
        match root {
            Root::Import { specifier, referrer } => self.import(scope, specifier, referrer),
            Root::Script { url, format, code } => self.add_file(scope, url, *format, code),
        }
    }

    fn complete(&mut self, scope: &mut v8::PinScope<'s, '_>, root: Module<'s>) -> Loaded<Module<'s>> {
        while let Some((importer, name)) = self.unlinked.pop() {
            let mut wanted = None;
            for (specifier, offset) in static_imports(scope, importer) {
                let imported = match self.import(scope, &specifier, &name) {
                    Ok(Unit::Module(module)) => Ok(module),
                    Ok(Unit::CommonJs(url)) => {
                        let parse = || self.state.sources.borrow().code(&name).map(syntax::imported_names);
                        let names = wanted.get_or_insert_with(|| parse().unwrap_or_default()).remove(&specifier);
                        self.add_facade(scope, &url, names)
                    }
                    Err(failure) => Err(failure),
                };
                let imported = imported.map_err(|mut failure| {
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
    fn import(&mut self, scope: &mut v8::PinScope<'s, '_>, specifier: &str, referrer: &str) -> Loaded<Unit<'s>> {
        let question = Question::Import { specifier: specifier.into(), referrer: referrer.into() };
        let (answer, code) = self.state.channel.ask(question, &[]).map_err(LoadError::from)?;
        let key = match &answer {
            Answer::File(url, _) | Answer::Library(url) => url.as_str(),
            Answer::Client(client) => &client.identity,
            Answer::BuiltInClient => {
                return self.hook_module(scope, trust::EMBEDDED_CLIENT, "client").map(Unit::Module);
            }
            Answer::Node(url) => return Ok(Unit::CommonJs(url.clone())),
            Answer::Body => {
                return Err(Box::new(codes::INTERNAL.error("an import was answered with no module").into()));
            }
        };
        match (self.cached(scope, key), &answer) {
            (Some(unit), _) => Ok(unit),
            (None, Answer::File(url, format)) => self.add_file(scope, url, *format, &code),
            (None, Answer::Client(client)) => self.add_client(scope, client).map(Unit::Module),
            (None, _) if key == INTERNALS => self.hook_module(scope, INTERNALS, "internals").map(Unit::Module),
            (None, _) => self.add_library_file(scope, key, &code).map(Unit::Module),
        }
    }

    fn add_file(
        &mut self,
        scope: &mut v8::PinScope<'s, '_>,
        url: &Url,
        format: Format,
        code: &[u8],
    ) -> Loaded<Unit<'s>> {
        let (source, outcome) = syntax::prepare_module(&String::from_utf8_lossy(code), Path::new(url.path()));
        let code = source.code().to_owned();
        self.state.sources.borrow_mut().add(url.to_string(), source);
        outcome.map_err(|error| LoadError::from_syntax_error(url.as_str(), &error))?;
        let outlasts_cell = url.scheme() == HOST_SCHEME || url.path().contains("/node_modules/");
        let function = match format {
            Format::Module => None,
            Format::CommonJs => Some(commonjs::compile(scope, url, &code)?),
            // CommonJS would read `await (work())` as a call of a function of that name.
            Format::Either if !outlasts_cell && syntax::awaits_at_top_level(&code) => None,
            Format::Either => commonjs::compile(scope, url, &code).ok(),
        };
        if let Some(function) = function {
            let code = Code::CommonJs(v8::Global::new(scope, function));
            let cached = Cached { code, loaded_by: owner(scope), outlasts_cell };
            // It has nothing to link, and may be required before this graph is whole.
            self.state.modules.borrow_mut().cache.insert(url.to_string(), cached);
            return Ok(Unit::CommonJs(url.clone()));
        }
        let module = compile(scope, url.as_str(), &code)?;
        self.unlinked.push((module, url.to_string()));
        self.keep(scope, url.to_string(), module, outlasts_cell);
        Ok(Unit::Module(module))
    }

    /// Stands for CommonJS among ES modules. Without `names` it has every export.
    fn add_facade(
        &mut self,
        scope: &mut v8::PinScope<'s, '_>,
        url: &Url,
        names: Option<Vec<String>>,
    ) -> Loaded<Module<'s>> {
        let (key, is_whole) = (format!("facade of {url}"), names.is_none());
        if let Some(Unit::Module(module)) = self.cached(scope, &key).filter(|_| is_whole) {
            return Ok(module);
        }
        let outlasts_cell = self.state.modules.borrow().cache.get(url.as_str()).is_none_or(|it| it.outlasts_cell);
        let mut names = names.map_or_else(|| commonjs::export_names(scope, url), Ok)?;
        names.sort();
        names.dedup();
        let module = compile(scope, "facade", &commonjs::facade(url, &names))?;
        let internals = self.hook_module(scope, INTERNALS, "internals")?;
        self.link(scope, module, INTERNALS.into(), internals);
        if is_whole {
            self.keep(scope, key, module, outlasts_cell);
        }
        Ok(module)
    }

    fn add_library_file(&mut self, scope: &mut v8::PinScope<'s, '_>, url: &str, code: &[u8]) -> Loaded<Module<'s>> {
        let module = compile(scope, url, &built_ins::with_import(&String::from_utf8_lossy(code)))?;
        let built_ins = self.hook_module(scope, built_ins::SPECIFIER, "builtIns")?;
        // It is kept first, since its imports may lead back to it.
        self.keep(scope, url.to_owned(), module, true);
        for (specifier, _) in static_imports(scope, module) {
            let imported = match specifier.as_str() {
                built_ins::SPECIFIER => built_ins,
                _ => match self.import(scope, &specifier, url)? {
                    Unit::Module(imported) => imported,
                    Unit::CommonJs(url) => self.add_facade(scope, &url, None)?,
                },
            };
            self.link(scope, module, specifier, imported);
        }
        Ok(module)
    }

    /// Links a client's files to each other and to the bridge. Only its entry can be reached from outside.
    fn add_client(&mut self, scope: &mut v8::PinScope<'s, '_>, client: &VerifiedClient) -> Loaded<Module<'s>> {
        let bridge = self.state.hook(scope, "bridge").and_then(|bridge| expose(scope, trust::BRIDGE, bridge));
        let bridge = bridge.ok_or_else(|| LoadError::from_exception(scope, None))?;
        let built_ins = self.hook_module(scope, built_ins::SPECIFIER, "builtIns")?;
        let compile_file = |scope: &mut v8::PinScope<'s, '_>, path: &Path| {
            let code = client.files.get(path).ok_or_else(|| LoadError::from(trust::unpinned(path.display())))?;
            let code = if trust::is_embedded(code) { &built_ins::with_import(code) } else { code };
            compile(scope, &format!("tabshell:{}", path.display()), code)
        };
        let entry = compile_file(scope, &client.entry)?;
        let mut compiled: HashMap<PathBuf, Module<'s>> = HashMap::from([(client.entry.clone(), entry)]);
        let mut unlinked = vec![(entry, client.entry.clone())];
        while let Some((importer, importer_path)) = unlinked.pop() {
            for (specifier, _) in static_imports(scope, importer) {
                if specifier == built_ins::SPECIFIER {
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

    /// A module whose exports are the members of a hook.
    fn hook_module(&mut self, scope: &mut v8::PinScope<'s, '_>, name: &str, hook: &str) -> Loaded<Module<'s>> {
        if let Some(Unit::Module(module)) = self.cached(scope, name) {
            return Ok(module);
        }
        let module = self.state.hook(scope, hook).and_then(|members| expose(scope, name, members));
        let module = module.ok_or_else(|| LoadError::from_exception(scope, None))?;
        self.keep(scope, name.to_owned(), module, true);
        Ok(module)
    }

    fn cached(&self, scope: &v8::PinScope<'s, '_>, key: &str) -> Option<Unit<'s>> {
        let modules = self.state.modules.borrow();
        Some(match &self.fresh.get(key).or_else(|| modules.cache.get(key))?.code {
            Code::Module(module, _) => Unit::Module(v8::Local::new(scope, module)),
            Code::CommonJs(_) => Unit::CommonJs(Url::parse(key).ok()?),
        })
    }

    fn keep(&mut self, scope: &mut v8::PinScope<'s, '_>, key: String, module: Module<'s>, outlasts_cell: bool) {
        let code = Code::Module(v8::Global::new(scope, module), module.script_id());
        self.fresh.insert(key, Cached { code, loaded_by: owner(scope), outlasts_cell });
    }

    fn link(&self, scope: &v8::PinScope<'s, '_>, importer: Module<'s>, specifier: String, imported: Module<'s>) {
        if let Some(id) = importer.script_id() {
            let mut modules = self.state.modules.borrow_mut();
            modules.links.entry(id).or_default().insert(specifier, v8::Global::new(scope, imported));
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
    let (id, specifier) = (importer.script_id()?, specifier.to_rust_string_lossy(scope));
    let state = State::of(scope);
    let modules = state.modules.borrow();
    Some(v8::Local::new(scope, modules.links.get(&id)?.get(&specifier)?))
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
