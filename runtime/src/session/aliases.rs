//! The `[imports]` table of the user's configuration, which gives one module in place of another.

use std::collections::BTreeMap;
use std::path::Path;

use glob::Pattern;
use serde::Deserialize;
use tabshell_ops::Result;

use crate::codes;

/// Patterns and what they stand for, the longest pattern first.
pub struct Aliases(Vec<(Pattern, String)>);

#[derive(Deserialize)]
struct File {
    #[serde(default)]
    imports: BTreeMap<String, String>,
}

impl Aliases {
    /// The policy has read the same file already, and has refused one that is there but unreadable.
    pub fn load(file: &Path) -> Result<Self> {
        let invalid =
            |reason: String| codes::IMPORTS_TABLE.error(format!("{}: in [imports], {reason}", file.display()));
        let text = tabshell_ops::text_file::read(file).unwrap_or_default();
        let File { imports } = toml::from_str(&text).map_err(|cause| invalid(cause.message().into()))?;
        let home = std::env::home_dir().map(|home| Pattern::escape(&home.to_string_lossy()));
        let parse = |(key, target): (String, String)| {
            let whole = key.strip_prefix("~/").zip(home.as_ref()).map(|(inner, home)| format!("{home}/{inner}"));
            let pattern = Pattern::new(whole.as_ref().unwrap_or(&key));
            Ok((pattern.map_err(|cause| invalid(format!("{key:?} is no pattern: {}", cause.msg)))?, target))
        };
        let mut aliases = imports.into_iter().map(parse).collect::<Result<Vec<_>>>()?;
        aliases.sort_by_key(|(pattern, _)| std::cmp::Reverse(pattern.as_str().len()));
        Ok(Self(aliases))
    }

    /// What stands for a specifier or a path.
    pub fn find(&self, name: &str) -> Option<&str> {
        self.0.iter().find(|(pattern, _)| pattern.matches(name)).map(|(_, target)| target.as_str())
    }
}
