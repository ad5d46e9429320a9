//! Reads the front matter of `SKILL.md`.

use std::env;
use std::path::{Path, PathBuf};

use serde::Deserialize;
use tabshell_ops::{ContextOptions, Pattern, Result, text_file};

use super::{Inputs, MANIFEST, Skill};
use crate::codes;

const LONGEST_NAME: usize = 64;
const LARGEST_FRONT_MATTER: usize = 64 << 10;

/// Other hosts keep keys of their own here, so unknown ones pass. A misspelt right is only a right not given.
#[derive(Deserialize)]
struct FrontMatter {
    name: String,
    description: String,
    #[serde(default)]
    metadata: Metadata,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Metadata {
    entry: Option<PathBuf>,
    inputs: Inputs,
    sites: Vec<Pattern>,
    apps: Vec<String>,
    secrets: Vec<String>,
    read: Vec<PathBuf>,
    write: Vec<PathBuf>,
    context: ContextOptions,
}

pub fn read(folder: &Path) -> Result<Skill> {
    let file = folder.join(MANIFEST);
    let mistake = |reason: String| codes::BAD_SKILL.error(format!("{}: {reason}", file.display()));
    let text = text_file::read(&file).map_err(|cause| mistake(cause.to_string()))?;
    let folder = folder.canonicalize().map_err(|cause| mistake(cause.to_string()))?;
    let FrontMatter { name, description, metadata } = parse(&text).map_err(mistake)?;
    let Metadata { entry, inputs, sites, apps, secrets, read, write, context } = metadata;
    let context = context.or(&ContextOptions::default()).map_err(|error| mistake(error.message))?;
    let Some(entry) = entry else {
        return Err(codes::NO_ENTRY.error(format!("{}: metadata.entry names no script to run", file.display())));
    };
    let real = folder.join(&entry).canonicalize().ok().filter(|real| real.starts_with(&folder) && real.is_file());
    let entry = real.ok_or_else(|| mistake(format!("the entry {entry:?} is not a file in the skill's folder")))?;
    let inputs = inputs.with_typed_defaults().map_err(mistake)?;
    let [read, write] = [read, write].map(|folders| folders.into_iter().map(expand_home).collect());
    let description = description.trim().into();
    Ok(Skill { name, description, folder, entry, inputs, sites, apps, secrets, read, write, context })
}

fn parse(text: &str) -> Result<FrontMatter, String> {
    let is_fence = |line: &&str| line.trim_end() == "---";
    let lines: Vec<_> = text.trim_start_matches('\u{feff}').trim_start().lines().collect();
    let end = lines.first().filter(|first| is_fence(first)).and_then(|_| lines.iter().skip(1).position(is_fence));
    // With the opening fence, so that an error's line is the file's.
    let yaml = lines[..=end.ok_or("it must start with front matter between two --- lines")?].join("\n");
    if yaml.len() > LARGEST_FRONT_MATTER {
        return Err(format!("its front matter is larger than {} KiB", LARGEST_FRONT_MATTER >> 10));
    }
    let front: FrontMatter = serde_norway::from_str(&yaml).map_err(|cause| cause.to_string())?;
    let is_plain = |byte: u8| byte.is_ascii_lowercase() || byte.is_ascii_digit() || byte == b'-';
    if !(1..=LONGEST_NAME).contains(&front.name.len()) || !front.name.bytes().all(is_plain) {
        return Err(format!("the name must be up to {LONGEST_NAME} lower-case letters, digits and hyphens"));
    }
    Ok(front)
}

fn expand_home(folder: PathBuf) -> PathBuf {
    folder.strip_prefix("~").ok().zip(env::home_dir()).map(|(inner, home)| home.join(inner)).unwrap_or(folder)
}

#[cfg(test)]
mod tests {
    use super::*;

    const CLEAN: &str = "---\nname: a\ndescription: b\nmetadata:\n  entry: m.js\n  sites: [a.example]\n---\n# A\n---\n";

    #[test]
    fn a_manifest_reads_the_same_however_it_was_saved() {
        for text in [CLEAN.into(), format!("\u{feff}{}", CLEAN.replace('\n', " \r\n")), format!("\n{CLEAN}")] {
            let Metadata { entry, sites, .. } = parse(&text).unwrap().metadata;
            assert_eq!((entry, sites), (Some("m.js".into()), vec!["a.example".parse().unwrap()]));
        }
    }

    #[test]
    fn a_damaged_manifest_never_gains_a_site() {
        let mut random = fastrand::Rng::with_seed(8);
        for _ in 0..tabshell_ops::fuzz_rounds(2000) {
            let text: String = CLEAN.chars().filter(|_| random.u8(..40) > 0).collect();
            assert!(parse(&text).ok().is_none_or(|front| front.metadata.sites.len() <= 1), "{text:?}");
        }
    }
}
