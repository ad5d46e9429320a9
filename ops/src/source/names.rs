//! What a source file is called, and whose it is.

use percent_encoding::percent_decode_str;
use url::Url;

/// Parts of the names of files that come with packages, bundlers and browser extensions.
const LIBRARY_SIGNS: [&str; 10] = [
    "node_modules",
    "bower_components/",
    "/@vite/",
    "@react-refresh",
    "plugin-vue:",
    "vite/preload-helper",
    "webpack/bootstrap",
    "webpack/runtime/",
    "webpack/startup",
    "chrome-extension://",
];

pub fn is_library(name: &str) -> bool {
    LIBRARY_SIGNS.iter().any(|sign| name.contains(sign))
}

/// A package's file without the folders above the package, which are long and tell nothing.
pub fn within_packages(name: &str) -> &str {
    name.rfind("node_modules/").map_or(name, |start| name[start..].split('?').next().unwrap_or(name))
}

/// The path that an author knows a map's source by. `base` is the address that the map's names are relative to.
pub fn source_name(source: &str, base: &str) -> String {
    // Vite serves files outside its root below this.
    let tidy = |path: &str| path.strip_prefix("@fs").unwrap_or(path).to_owned();
    let whole = Url::parse(base).and_then(|base| base.join(source)).or_else(|_| Url::parse(source));
    let Ok(url) = whole else { return source.trim_start_matches("./").to_owned() };
    let path = percent_decode_str(url.path()).decode_utf8_lossy();
    match url.scheme() {
        "file" => path.into_owned(),
        // Its runtime's names have no namespace before them.
        "webpack" if url.host_str() == Some("webpack") => format!("webpack{path}"),
        _ => tidy(path.trim_start_matches('/')),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_source_is_named_as_in_its_project() {
        for (source, base, expected) in [
            ("pricing.ts", "http://a.test/src/pricing.ts?t=1", "src/pricing.ts"),
            ("../../src/my cart.tsx", "http://a.test/assets/index.js.map", "src/my cart.tsx"),
            ("webpack://shop/./src/cart.js?1a2b", "webpack-internal:///./src/cart.js", "src/cart.js"),
            ("webpack:///./src/cart.js", "http://a.test/main.js.map", "src/cart.js"),
            ("a.ts", "http://a.test/@fs/home/ann/shared/a.ts", "/home/ann/shared/a.ts"),
            ("./a.ts", "bundle.js", "a.ts"),
        ] {
            assert_eq!(source_name(source, base), expected);
        }
    }
}
