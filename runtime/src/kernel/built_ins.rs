//! The globals as they were before any cell ran. Each file of ours is made to import them, so that a script may assign
//! `URL` or `setTimeout` without breaking it. The build script uses this too.

pub const SPECIFIER: &str = "ext:kernel/built-ins.js";
const SOURCE: &str = include_str!("../../js/kernel/built-ins.js");

/// The import goes at the end, where it moves no line.
pub fn with_import(code: &str) -> String {
    let lists = SOURCE.lines().filter_map(|line| Some(line.strip_prefix("export const {")?.split_once('}')?.0));
    let names = lists.flat_map(|list| list.split(',')).map(str::trim);
    let mentioned: Vec<_> = names.filter(|name| code.contains(name)).collect();
    format!("{code}\nimport {{ {} }} from {SPECIFIER:?};", mentioned.join(", "))
}
