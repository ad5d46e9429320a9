//! Makes the kernel's V8 snapshot, which holds the client. Embeds Node's modules, and the client's files with their hashes.
//!
//! `js` is a link to the workspace's folder, and `cargo package` puts a copy in its place.

use std::error::Error;
use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use deno_core::snapshot::{CreateSnapshotOptions, create_snapshot};
use deno_core::{Extension, ExtensionFileSource, op2};

#[path = "src/kernel/built_ins.rs"]
mod built_ins;
#[path = "src/trust/digest.rs"]
mod digest;

/// The real ops cannot be compiled here, so the snapshot is made with stand-ins of the same names. V8 stores a native
/// function as an index into a table, and the kernel loads the snapshot with the real ops at the same indices.
macro_rules! declare_ops {
    ($($op:ident,)*) => {
        // Each body differs, since V8 would give one index to functions that the linker had merged.
        $(#[op2(nofast)] fn $op() { panic!("{} was called while the snapshot was made", stringify!($op)); })*
        deno_core::extension!(kernel, ops = [$($op),*]);
    };
}
include!("src/kernel/ops/list.rs");

type Result<T> = std::result::Result<T, Box<dyn Error>>;

fn main() -> Result<()> {
    let scripts = Path::new("js");
    let output = PathBuf::from(env::var("OUT_DIR")?);
    fs::write(output.join("client.rs"), client_table(scripts)?)?;
    fs::write(output.join("library.rs"), library_table(scripts)?)?;
    fs::write(output.join("kernel.snapshot"), snapshot(scripts)?)?;
    if loader_reads_packed_relocations() {
        // V8 brings 100,000 relocations. Unpacked, they are 2.5 MB that every process must read as it starts.
        println!("cargo::rustc-link-arg-bins=-Wl,-z,pack-relative-relocs");
    }
    Ok(())
}

/// glibc does from 2.36. Only the version on this machine can be known.
fn loader_reads_packed_relocations() -> bool {
    let version = || {
        let answer = String::from_utf8(Command::new("getconf").arg("GNU_LIBC_VERSION").output().ok()?.stdout).ok()?;
        answer.strip_prefix("glibc 2.")?.trim().split('.').next()?.parse::<u32>().ok()
    };
    let target = env::var("TARGET").unwrap_or_default();
    target.ends_with("-linux-gnu") && env::var("HOST") == Ok(target) && version() >= Some(36)
}

/// An array of each file's path below `js/`, text and hash.
fn client_table(scripts: &Path) -> Result<String> {
    let mut table = String::from("&[");
    for path in [modules_in(&scripts.join("client"))?, modules_in(&scripts.join("shared"))?].concat() {
        let (name, hash) = (path.strip_prefix(scripts)?, digest::sha256(&fs::read(&path)?));
        writeln!(table, "({name:?}, {}, {hash:?}),", text_of(&path))?;
    }
    Ok(table + "]")
}

/// An array of each file's path below `js/` and text.
fn library_table(scripts: &Path) -> Result<String> {
    let mut table = String::from("&[");
    for path in modules_in(&scripts.join("node"))? {
        writeln!(table, "({:?}, {}),", path.strip_prefix(scripts)?, text_of(&path))?;
    }
    Ok(table + "]")
}

fn text_of(path: &Path) -> String {
    format!(r#"include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/", {path:?}))"#)
}

fn snapshot(scripts: &Path) -> Result<Box<[u8]>> {
    let source = |path: &Path, code: String| -> Result<_> {
        let specifier = format!("ext:{}", path.strip_prefix(scripts)?.display());
        Ok(ExtensionFileSource::new_computed(specifier.leak(), as_ascii(&code).into()))
    };
    let (entry, mut sources) = (scripts.join("startup.js"), Vec::new());
    println!("cargo::rerun-if-changed={}", entry.display());
    for path in modules_in(&scripts.join("kernel"))?.iter().chain([&entry]) {
        sources.push(source(path, fs::read_to_string(path)?)?);
    }
    // A snapshot may hold no module that nothing imports.
    for path in modules_in(&scripts.join("client"))?.into_iter().chain([scripts.join("shared/values.js")]) {
        let code =
            fs::read_to_string(&path)?.replace(r#"from "tabshell:bridge""#, r#"from "ext:kernel/privileged.js""#);
        sources.push(source(&path, built_ins::with_import(&code))?);
    }
    let kernel = Extension { esm_files: sources.into(), esm_entry_point: Some("ext:startup.js"), ..kernel::init() };
    let options = CreateSnapshotOptions {
        cargo_manifest_dir: env!("CARGO_MANIFEST_DIR"),
        startup_snapshot: None,
        skip_op_registration: false,
        extensions: vec![deno_webidl::deno_webidl::init(), deno_web::deno_web::lazy_init(), kernel],
        extension_transpiler: None,
        with_runtime_cb: None,
    };
    Ok(create_snapshot(options, None)?.output)
}

/// V8 can then read the text where it lies in the binary.
fn as_ascii(code: &str) -> String {
    let escape = |unit| match u8::try_from(unit) {
        Ok(byte) if byte.is_ascii() => char::from(byte).to_string(),
        _ => format!("\\u{unit:04x}"),
    };
    code.encode_utf16().map(escape).collect()
}

fn modules_in(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut modules = Vec::new();
    println!("cargo::rerun-if-changed={}", folder.display());
    for entry in fs::read_dir(folder)? {
        let path = entry?.path();
        if path.is_dir() {
            modules.extend(modules_in(&path)?);
        } else if path.extension().is_some_and(|extension| extension == "js" || extension == "mjs") {
            modules.push(path);
        }
    }
    modules.sort();
    Ok(modules)
}
