//! The applications that are installed, from the desktop entries that put them in the user's menu.

use std::path::PathBuf;
use std::{env, fs};

use crate::policy::id_of_program;

pub struct Entry {
    pub id: String,
    pub name: String,
    /// As the entry calls it, since a program may act on the name that it is started by.
    pub program: PathBuf,
    /// Such as `--calc`.
    pub flags: Vec<String>,
    pub categories: Vec<String>,
    /// Whether it is in the menu, opens a window of its own, and needs nothing but flags and files to start.
    pub is_launchable: bool,
}

/// Reads them all, which blocks.
pub fn installed() -> Vec<Entry> {
    let variable = |name| env::var_os(name).filter(|value| !value.is_empty());
    let own = variable("XDG_DATA_HOME").map(PathBuf::from).or_else(|| Some(env::home_dir()?.join(".local/share")));
    let shared = variable("XDG_DATA_DIRS").unwrap_or_else(|| "/usr/local/share:/usr/share".into());
    let folders = own.into_iter().chain(env::split_paths(&shared)).map(|folder| folder.join("applications"));
    let mut files: Vec<_> = folders.flat_map(fs::read_dir).flatten().flatten().map(|file| file.path()).collect();
    files.retain(|file| file.extension().is_some_and(|extension| extension == "desktop"));
    let mut entries: Vec<_> = files.iter().filter_map(|file| read(&fs::read_to_string(file).ok()?)).collect();
    entries.sort_by_cached_key(|entry| (entry.id.clone(), !entry.is_launchable, entry.flags.len()));
    entries
}

fn read(text: &str) -> Option<Entry> {
    let lines = text.trim_start_matches('\u{feff}').lines().map(str::trim);
    let group = lines.skip_while(|line| *line != "[Desktop Entry]").skip(1).take_while(|line| !line.starts_with('['));
    let pairs: Vec<_> = group.filter_map(|line| line.split_once('=')).collect();
    let value = |key| pairs.iter().find(|pair| pair.0.trim() == key).map(|pair| pair.1.trim());
    let line = value("Exec")?;
    let quoted = line.strip_prefix('"').and_then(|rest| rest.split_once('"'));
    let (program, rest) = quoted.or_else(|| line.split_once(char::is_whitespace)).unwrap_or((line, ""));
    let program = find_program(program)?;
    let flags: Vec<_> = rest.split_whitespace().filter(|word| !word.starts_with('%')).map(str::to_owned).collect();
    // With other words, the program is often only a means, as in `sh -c` or `flatpak run`.
    let is_flag =
        |word: &String| word.starts_with("--") && word.chars().all(|it| it.is_ascii_alphanumeric() || it == '-');
    let is_plain = flags.iter().all(is_flag);
    let is_unlisted = ["NoDisplay", "Hidden", "Terminal"].into_iter().any(|key| value(key) == Some("true"));
    Some(Entry {
        id: id_of_program(&program.canonicalize().ok()?),
        name: value("Name")?.to_owned(),
        program,
        flags,
        categories: value("Categories").unwrap_or_default().split(';').map(str::to_owned).collect(),
        is_launchable: is_plain && !is_unlisted,
    })
}

fn find_program(name: &str) -> Option<PathBuf> {
    let folders = env::var_os("PATH")?;
    env::split_paths(&folders).map(|folder| folder.join(name)).find(|path| path.is_absolute() && path.is_file())
}

#[cfg(test)]
mod tests {
    use super::*;

    const CLEAN: &str =
        "# A\n[Desktop Entry]\nName[de]=B\nName=A\nExec=env %U\n[Desktop Action a]\nName=C\nExec=env -i\n";

    #[test]
    fn an_entry_reads_the_same_however_it_was_saved() {
        for text in [CLEAN.to_owned(), format!("\u{feff}{}", CLEAN.replace('\n', " \r\n").replace('=', " = "))] {
            let entry = read(&text).unwrap();
            assert_eq!((entry.name.as_str(), entry.is_launchable), ("A", true));
        }
    }

    #[test]
    fn one_that_runs_a_command_or_is_hidden_cannot_be_launched() {
        for (from, to) in [("%U", "-i %U"), ("Name=A", "Name=A\nTerminal=true"), ("Name=A", "Name=A\nNoDisplay=true")] {
            assert!(!read(&CLEAN.replace(from, to)).unwrap().is_launchable, "{to}");
        }
    }
}
