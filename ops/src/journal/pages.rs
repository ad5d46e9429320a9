//! Bounds the lines that tell of pages, so that they never push out those of the script.

/// Past this many bytes in one file, the oldest go.
pub const MOST_BYTES: u64 = 32 << 20;
/// What then stays of the pictures of failures, and of all else.
const KEPT_BYTES: [usize; 2] = [8 << 20, 16 << 20];
const STARTS: [&str; 3] = [r#"{"type":"picture""#, r#"{"type":"request""#, r#"{"type":"log""#];

pub fn size_in(lines: &str) -> u64 {
    lines.split_inclusive('\n').filter(|line| is_of_page(line)).map(|line| line.len() as u64).sum()
}

pub fn without_oldest(lines: &str) -> String {
    let mut sizes = [0; 2];
    let mut stays = |line: &str| {
        let kind = usize::from(!line.contains(r#""moment":"failure""#));
        sizes[kind] += line.len();
        sizes[kind] <= KEPT_BYTES[kind]
    };
    let kept: Vec<_> = lines.split_inclusive('\n').rev().filter(|line| !is_of_page(line) || stays(line)).collect();
    kept.into_iter().rev().collect()
}

fn is_of_page(line: &str) -> bool {
    STARTS.iter().any(|start| line.starts_with(start))
}
