//! What an application is, by what the kernel says of its process. The names that it gives itself count for nothing.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::{fs, iter, mem};

use regex::Regex;

use super::catalog::Entry;
use crate::policy::id_of_program;

/// A kind of application through which a script could get round the policy, or answer its questions.
struct Danger {
    words: &'static str,
    category: Option<&'static str>,
    names: LazyLock<Regex>,
}

static TERMINAL: Danger = Danger {
    words: "a terminal",
    category: Some("TerminalEmulator"),
    names: LazyLock::new(|| {
        names(r".*term(inal|inator|ite)?|konsole|yakuake|kitty|alacritty|foot|u?rxvt|tilix|guake|kgx|ptyxis|ghostty|st")
    }),
};
static BROWSER: Danger = Danger {
    words: "a browser, or built on one",
    category: Some("WebBrowser"),
    names: LazyLock::new(|| names("chrom(e|ium)|firefox|msedge|brave|vivaldi|opera|epiphany|falkon|qutebrowser")),
};
static PROMPT: Danger = Danger {
    words: "a part of the system that asks for passwords or runs commands",
    category: None,
    names: LazyLock::new(|| {
        names(
            "pinentry|.*askpass|.*polkit|.*policykit|gcr-prompter|k(walletd|runner).?|gnome-shell|plasmashell|cinnamon\
             |.*-panel|lxpanel|xfdesktop|xfce4-appfinder|rofi|dmenu|tabshell",
        )
    }),
};
static INTERPRETERS: LazyLock<Regex> =
    LazyLock::new(|| names(r"(python|perl|ruby|wish|tclsh|lua)\d*|gjs|node|mono|java"));
/// Chromium and Firefox keep one of these beside their executable, whatever that is called.
const BROWSER_FILES: [&str; 3] = ["resources.pak", "libxul.so", "chrome_crashpad_handler"];

/// Matches a file's name that is one of these, perhaps with a suffix such as `-bin` or `.11`.
fn names(choices: &str) -> Regex {
    Regex::new(&format!("^(?:{choices})(?:$|[-._ ])")).expect("a valid pattern")
}

pub struct Process {
    pub number: u32,
    /// In clock ticks. With the number, it tells this process from any later one.
    pub started: u64,
    pub id: String,
    /// The other ids that rules and approvals know it by. A launcher and its program are one application.
    pub aliases: Vec<String>,
    /// Its executable, and then its script if that is an interpreter.
    programs: Vec<PathBuf>,
}

/// From `/proc/N/stat`.
pub struct Status {
    parent: u32,
    pub group: u32,
    started: u64,
    is_busy: bool,
}

impl Status {
    pub fn of(number: u32) -> Option<Self> {
        Self::read(&file_of(number, "stat"))
    }

    fn read(file: &Path) -> Option<Self> {
        let text = fs::read(file).ok()?;
        let text = String::from_utf8_lossy(&text);
        // The process chooses the name in the brackets, which may hold anything.
        let fields: Vec<_> = text.rsplit_once(") ")?.1.split(' ').collect();
        let [state, parent, group, ..] = fields[..] else { return None };
        let status = Self {
            parent: parent.parse().ok()?,
            group: group.parse().ok()?,
            started: fields.get(19)?.parse().ok()?,
            is_busy: ["R", "D"].contains(&state),
        };
        (state != "Z").then_some(status)
    }
}

impl Process {
    /// `None` if it has ended, or is another user's.
    pub fn of(number: u32) -> Option<Self> {
        let started = Status::of(number)?.started;
        let link = file_of(number, "exe");
        let executable = fs::read_link(&link).ok()?;
        // The file may have been replaced since, or the path be one in a container.
        let is_that_file = same_file::is_same_file(&link, &executable).unwrap_or(false);
        let mut id =
            if is_that_file { id_of_program(&executable) } else { format!("unverified:{}", executable.display()) };
        let script = script_of(number).filter(|_| INTERPRETERS.is_match(&name_of(&executable)));
        // A process can rewrite its arguments, so a script's name never stands alone.
        id.extend(script.iter().map(|script| format!(":{}", id_of_program(script))));
        let launcher = launcher_beside(&executable).filter(|_| is_that_file && script.is_none());
        let aliases = launcher.map(|launcher| mem::replace(&mut id, id_of_program(&launcher))).into_iter().collect();
        Some(Self { number, started, id, aliases, programs: iter::once(executable).chain(script).collect() })
    }

    pub fn is_running(number: u32, started: u64) -> bool {
        Status::of(number).is_some_and(|status| status.started == started)
    }

    /// Whether one of its threads has work to do. `false` for one that has ended.
    pub fn is_busy(&self) -> bool {
        let threads = fs::read_dir(file_of(self.number, "task")).into_iter().flatten().flatten();
        threads.filter_map(|thread| Status::read(&thread.path().join("stat"))).any(|status| status.is_busy)
    }

    pub fn ids(&self) -> impl Iterator<Item = &String> {
        iter::once(&self.id).chain(&self.aliases)
    }

    /// Whether this is what an entry of the menu starts.
    pub fn runs(&self, entry: &Entry) -> bool {
        self.ids().any(|id| *id == entry.id)
            || self.programs.last().is_some_and(|program| id_of_program(program) == entry.id)
    }

    /// What it is, if that is a reason to deny it by default.
    pub fn danger(&self, catalog: &[Entry]) -> Option<&'static str> {
        let mut ancestors = iter::successors(Some(std::process::id()), |number| Some(Status::of(*number)?.parent));
        if ancestors.any(|number| number == self.number) {
            return Some("the program that runs tabshell, and shows its questions");
        }
        let by_program = self.programs.iter().find_map(|program| danger_of(program, catalog));
        by_program.or_else(|| self.holds_terminal().then_some(TERMINAL.words))
    }

    /// Whatever shows a shell holds the master side of a pseudo-terminal, an editor's panel too.
    fn holds_terminal(&self) -> bool {
        let descriptors = fs::read_dir(file_of(self.number, "fd")).into_iter().flatten().flatten();
        descriptors
            .flat_map(|it| fs::read_link(it.path()))
            .any(|file| file.starts_with("/dev") && file.ends_with("ptmx"))
    }
}

/// What the program at a real path is, if that is a reason to deny it by default.
pub fn danger_of(program: &Path, catalog: &[Entry]) -> Option<&'static str> {
    let (name, id) = (name_of(program), id_of_program(program));
    let categories: Vec<_> = catalog.iter().filter(|entry| entry.id == id).flat_map(|it| &it.categories).collect();
    let is_it = |danger: &&Danger| {
        danger.names.is_match(&name) || categories.iter().any(|category| Some(category.as_str()) == danger.category)
    };
    let has_engine = || BROWSER_FILES.iter().any(|file| program.with_file_name(file).exists());
    [&TERMINAL, &BROWSER, &PROMPT]
        .into_iter()
        .find(is_it)
        .or_else(|| has_engine().then_some(&BROWSER))
        .map(|it| it.words)
}

/// The `soffice` beside `soffice.bin`. Whoever can change one of them can change the other.
fn launcher_beside(program: &Path) -> Option<PathBuf> {
    let name = program.file_name()?.to_str()?;
    let stem = [".bin", "-bin", ".real", "-real"].into_iter().find_map(|suffix| name.strip_suffix(suffix))?;
    Some(program.with_file_name(stem)).filter(|launcher| launcher.is_file())
}

fn script_of(number: u32) -> Option<PathBuf> {
    let command = fs::read(file_of(number, "cmdline")).ok()?;
    let command = String::from_utf8_lossy(&command);
    let first = command.split('\0').skip(1).find(|word| !word.starts_with('-'))?;
    file_of(number, "cwd").join(first).canonicalize().ok().filter(|script| script.is_file())
}

fn name_of(program: &Path) -> String {
    program.file_name().unwrap_or_default().to_string_lossy().to_lowercase()
}

fn file_of(number: u32, name: &str) -> PathBuf {
    PathBuf::from(format!("/proc/{number}/{name}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn dangerous_programs_are_known_by_their_files() {
        let danger = |name: &str| danger_of(&Path::new("/nowhere").join(name), &[]);
        for name in ["xterm", "gnome-terminal-server", "wezterm-gui", "st", "konsole (deleted)"] {
            assert_eq!(danger(name), Some(TERMINAL.words), "{name}");
        }
        assert_eq!(["firefox-esr", "chrome"].map(danger), [Some(BROWSER.words); 2]);
        assert_eq!(["pinentry-gtk-2", "ksshaskpass", "lxpolkit"].map(danger), [Some(PROMPT.words); 3]);
        assert_eq!(["mousepad", "stellarium", "football", "soffice.bin"].map(danger), [None; 4]);
    }

    #[test]
    #[cfg(target_os = "linux")]
    fn what_runs_tabshell_is_dangerous() {
        let parent = Status::of(std::process::id()).unwrap().parent;
        assert!(Process::of(parent).unwrap().danger(&[]).unwrap().contains("runs tabshell"));
    }
}
