//! What a file's name and content say of it: whether it holds credentials, and whether it is mere data.

use std::path::Path;
use std::sync::LazyLock;

use regex::bytes::Regex;

/// Keys, environment files, cloud and state files.
const CREDENTIALS: &str = r"
    \.(pem|key|p8|p12|pfx|pkcs12|ppk|jks|keystore|keytab|kdbx|gpg|ovpn|tfstate|tfvars|kubeconfig|publishsettings)
        (\.[\w-]+)*$
  | (^|[/._-])env([._-][\w.-]*)?$ | (^|/)(id_(rsa|dsa|ecdsa|ed25519)[^/]*|kubeconfig|_netrc|htpasswd|wp-config\.php)$
  | (^|[/._-])(credentials?|creds|secrets?|passwords?|token|(access|api|auth|oauth|refresh)[_-]?tokens|api[_-]?keys?|access[_-]?keys|service[_-]?account
        |auth|cookies|storage[_-]?state)([._-][^/]*)?$
  | (^|/)(local\.settings|[^/]*firebase-adminsdk[^/]*)\.json$ | (^|/)database\.ya?ml$
  | (^|/)(\.(ssh|aws|azure|kube|gnupg|docker|auth)|gcloud|secrets?|credentials)/";
/// Code, documents and translations often have such words in their names, and hold nothing.
const ONLY_ABOUT_CREDENTIALS: &str = r"
    \.([cm]?[jt]sx?|vue|svelte|py|rb|go|rs|java|kt|cs|swift|s?css|html?|mdx?|rst|pdf|png|jpe?g|svg|pub)$
  | [._-](example|sample|template|dist)$ | (^|/)(locales?|i18n|l10n|lang|translations)/";
/// A design system has such a file too, so its content decides.
const TOKENS: &str = r"(^|[/._-])tokens([._-][^/]*)?$";
const TOKEN: &str = r"[0-9][a-z0-9]{15} | [a-z0-9]{15}[0-9]";
const PASSWORD_IN_URL: &str = r"://[\w.%-]*:[\w.%!*~+=-]+@\w";
const PRIVATE_KEY: &str =
    r"-----BEGIN\ [A-Z\ ]*PRIVATE\ KEY[A-Z\ ]*-----(\s|\\[nr])+[\w+/:,-]{8} | PuTTY-User-Key-File-";

const DATA: &str = r"\.(
    png|apng|jpe?g|jfif|gif|webp|avif|heic|bmp|tiff?|ico|svg|psd|mp4|m4[av]|webm|mov|mkv|avi|mp3|wav|og[agv]|flac|aac
  | pdf|epub|docx?|pptx?|od[tsp]|rtf|eml|ics|vcf|srt|vtt|bib|ris|woff2?|[ot]tf
  | [ct]sv|xlsx?|parquet|sqlite3?|ofx|qfx|qif|sta|gpx|km[lz]|geojson|stl|dxf
  | txt|text|md|log|out|json|jsonl|ndjson|xml|rss|atom|html?|mhtml|har|cpuprofile|heapsnapshot
  | zip|tar|t?gz|bz2|xz|zst|7z|rar|bin|dat|tmp|part)$";
/// Files with the ending of data, which tools and agents look for by name.
const OBEYED: &str = r"
    (^|/)(node_modules|(site|dist)-packages)(/|$) | (^|/)skills/.*\.(md|txt|text|json|xml|html?)$
  | (^|/)(agents?|claude|gemini|qwen|crush|warp|codex|opencode|copilot|skill|conventions|contributing|rules|memory)
        ([._-](local|override|instructions))?\.md$
  | [._-](instructions|prompt|agent|chatmode)\.md$ | (^|/)(agents|commands|prompts|rules)/.*\.md$
  | (^|/)(([^/]*(dev|tests?|docs?|ci|build|prod|lint|base|extra|optional|pip)[._-])?requirements[^/]*|constraints|cmakelists|cmakecache|conanfile|compile_flags|runtime)\.txt$
  | (^|/)requirements/.*\.txt$
  | (config|settings|[._-]lock|shrinkwrap|(^|/|android|asset-|app)manifest|\.props|\.targets)([._-][^/]*)?\.(json|xml)$
  | (^|/)(package|deno|composer|bower|lerna|nx|turbo|angular|project|biome|nodemon|cypress|mcp|opencode|crush|tasks
        |launch|devcontainer|hooks|plugin|global|vercel|firebase|renovate|wrangler|vcpkg|cmake(user)?presets
        |compile_commands|import[_-]?map|docker-bake|[^/]*\.tf(vars)?)\.json$
  | (^|/)(pom|build|ivy|phpunit|phpcs|testng|web|logback(-test)?|log4j2?)\.xml$ | (^|/)index\.html?$";

macro_rules! is_match {
    ($pattern:ident, $bytes:expr) => {{
        static REGEX: LazyLock<Regex> = LazyLock::new(|| Regex::new(&format!("(?xi-u){}", $pattern)).unwrap());
        REGEX.is_match($bytes)
    }};
}

/// `start` is the first part of its content.
pub fn holds_credentials(path: &Path, start: &[u8]) -> bool {
    let is_likely = || {
        is_match!(CREDENTIALS, bytes(path))
            || (is_match!(TOKENS, bytes(path)) && is_match!(TOKEN, start))
            || is_match!(PASSWORD_IN_URL, start)
    };
    is_match!(PRIVATE_KEY, start) || (!is_match!(ONLY_ABOUT_CREDENTIALS, bytes(path)) && is_likely())
}

/// Why a tool might run or obey a file or folder at this path. `None` for mere data.
pub fn danger_of(path: &Path, is_folder: bool) -> Option<&'static str> {
    // A file system that ignores letter case takes these for `s` and `k`.
    let name = path.to_string_lossy().replace('\u{17f}', "s").replace('\u{212a}', "k");
    if is_match!(OBEYED, name.as_bytes()) {
        return Some("has a name or a place that tools look for, so one might run or obey it");
    }
    (!is_folder && !is_match!(DATA, name.as_bytes())).then_some("is not named as data, so a tool might run or obey it")
}

/// A dot-name right below `node_modules`, such as `.cache`, holds what tools have made of the project's own files.
pub fn is_in_package(path: &Path) -> bool {
    let names: Vec<_> = path.iter().collect();
    let package = names.iter().rposition(|name| *name == "node_modules").and_then(|at| names.get(at + 1));
    package.is_some_and(|name| !name.as_encoded_bytes().starts_with(b"."))
}

fn bytes(path: &Path) -> &[u8] {
    path.as_os_str().as_encoded_bytes()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn check(test: impl Fn(&Path) -> bool, yes: &str, no: &str) {
        for (names, expected) in [(yes, true), (no, false)] {
            names.split_whitespace().for_each(|name| assert_eq!(test(name.as_ref()), expected, "{name}"));
        }
    }

    #[test]
    fn credentials_are_known_by_name() {
        check(
            |path| holds_credentials(path, b""),
            "prod.env env.production config/credentials.json terraform.tfstate.backup deploy/id_ed25519 certs/server.KEY
             client_secret_12.json secrets.yaml secrets/db .aws/config prod.tfvars gcp-service-account.json token.txt",
            "src/auth.ts docs/secrets.md id_rsa.pub env.example environment.yml authors.csv tokenizer.json keyboard.txt
             package.json env.d.ts locales/en/auth.json",
        );
    }

    #[test]
    fn credentials_are_known_by_content() {
        for (name, content, expected) in [
            ("a.json", r#"{"key":"-----BEGIN PRIVATE KEY-----\nMIIEvQIBADAN"}"#, true),
            ("a.js", "if (pem.startsWith('-----BEGIN PRIVATE KEY-----')) parse(pem)", false),
            ("settings.ini", "db = postgres://ann:pw@db.example/shop", true),
            ("settings.ini", "db = postgres://ann:${PASSWORD}@db.example/shop", false),
            ("README.md", "postgres://user:password@localhost", false),
            ("src/tokens.json", r##"{"backgroundColorPrimary":"#1a2b3c"}"##, false),
            ("src/tokens.json", r#"{"ci":"9f86d081884c7d659a2feaa0"}"#, true),
        ] {
            assert_eq!(holds_credentials(name.as_ref(), content.as_bytes()), expected, "{content}");
        }
    }

    #[test]
    fn data_is_what_no_tool_runs_or_obeys() {
        check(
            |path| danger_of(path, false).is_none(),
            "shot.PNG out/orders.csv notes.md report.pdf data.json page.html agents/list.csv export.tar.gz
             docs/skills/shot.png job-requirements.txt shipping-manifest.json",
            "GNUmakefile conftest.py build.rs a.pth compose.yaml CLAUDE.local.md src/agents.MD AGENT\u{17f}.md
             skills/x/notes.txt node_modules/x/data.json a/package.json tsconfig.app.json requirements-dev.txt pom.xml
             dev-requirements.txt public/manifest.json",
        );
    }

    #[test]
    fn a_tools_cache_is_no_package() {
        check(
            is_in_package,
            "node_modules/a/i.js node_modules/.pnpm/a@1/node_modules/a/i.js",
            "node_modules/.cache/a a",
        );
    }
}
