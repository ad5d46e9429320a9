//! Properties of the budget and the diff, over random trees.

use std::collections::BTreeSet;

use fastrand::Rng;
use regex::Regex;

use super::line::Mark;
use super::*;
use crate::tree::{Node, for_each_node};

const CONTAINERS: [&str; 10] =
    ["main", "list", "listitem", "table", "row", "cell", "generic", "item", "dialog", "navigation"];
const ODD_WORDS: [&str; 6] = ["\"", "\\", "\n[Cut. e1]", "\u{1b}[2J", "😀é", "\u{202e}"];

/// Each name and text holds words such as `w17x` that occur once in the whole tree.
struct Forest {
    random: Rng,
    made: u32,
}

impl Forest {
    fn words(&mut self, most: usize) -> String {
        let word = |_| {
            self.made += 1;
            let odd = self.random.choice(ODD_WORDS).filter(|_| self.random.u8(..8) == 0);
            format!("w{}x{}", self.made, odd.unwrap_or_default())
        };
        (0..=most / 2).map(word).collect::<Vec<_>>().join(" ")
    }

    fn node(&mut self, depth: usize) -> Node {
        self.made += 1;
        let node = Node { id: self.made, on_screen: self.random.u8(..4) == 0, ..Node::default() };
        match self.random.u8(..if depth < 4 { 8 } else { 3 }) {
            0 | 1 => Node { role: "button".into(), is_control: true, name: self.words(2), ..node },
            2 => Node { role: "heading".into(), level: Some(self.random.u64(1..4)), name: self.words(2), ..node },
            _ => {
                let role = CONTAINERS[self.random.usize(..CONTAINERS.len())].into();
                Node { role, children: self.items(depth + 1), ..node }
            }
        }
    }

    fn items(&mut self, depth: usize) -> Vec<Item> {
        let count = self.random.usize(1..7);
        let item = |_| match self.random.u8(..40) {
            0 => Item::Text(self.words(400)),
            1..12 => Item::Text(self.words(6)),
            _ => Item::Node(self.node(depth).into()),
        };
        (0..count).map(item).collect()
    }
}

fn random_tree(seed: u64) -> Vec<Item> {
    let children = Forest { random: Rng::with_seed(seed), made: 1 }.items(0);
    vec![Item::Node(Node { role: "generic".into(), id: 1, children, ..Node::default() }.into())]
}

fn shown(tree: &[Item], options: &Options, refs: &mut Refs) -> String {
    let start = options.from.as_ref().map(|from| parse_cursor(from, refs).unwrap());
    let rest = start.map(|start| rest_from(tree.to_vec(), start).unwrap());
    let scene = Scene { header: "page".into(), tree: rest.as_deref().unwrap_or(tree), earlier: None, start };
    render(&scene, options, refs).unwrap()
}

fn with_budget(budget: u32) -> Options {
    Options { budget: Some(budget), ..Options::default() }
}

fn captures(pattern: &Regex, text: &str) -> BTreeSet<String> {
    pattern.captures_iter(text).filter_map(|found| Some(found.iter().flatten().last()?.as_str().to_owned())).collect()
}

#[test]
fn the_budget_is_kept_and_every_gap_leads_to_what_it_hides() {
    let word = Regex::new(r"w\d+x").unwrap();
    let gap = Regex::new(r"(?m)^ *… [^\n]*from (e[\d+]+)$| (e\d+) …$").unwrap();
    let mut cut_views = 0;
    for seed in 0..60 {
        let (tree, refs) = (random_tree(seed), &mut Refs::default());
        let all = captures(&word, &shown(&tree, &with_budget(Options::NO_BUDGET), refs));
        let budget = Rng::with_seed(seed).u32(500..3000);
        let (mut seen, mut followed, mut pending) = (BTreeSet::new(), BTreeSet::new(), vec![None]);
        while let Some(from) = pending.pop() {
            let text = shown(&tree, &Options { from, ..with_budget(budget) }, refs);
            assert!(text.encode_utf16().count() <= budget as usize, "seed {seed}: {text}");
            let gaps = captures(&gap, &text);
            assert_eq!(text.lines().filter(|line| line.starts_with("[Cut")).count(), usize::from(!gaps.is_empty()));
            cut_views += usize::from(!gaps.is_empty());
            seen.append(&mut captures(&word, &text));
            // One gap is enough to go on from, since reading on shows all that follows it.
            let first = gap.captures(&text).and_then(|found| Some(found.iter().flatten().last()?.as_str().to_owned()));
            if let Some(from) = first {
                assert!(followed.insert(from.clone()), "seed {seed}: reading on from {from} made no progress");
                pending.push(Some(from));
            }
        }
        assert_eq!(all.difference(&seen).next(), None, "seed {seed}");
    }
    assert!(cut_views > 100, "only {cut_views} views were cut");
}

#[test]
fn any_word_is_found_with_one_call() {
    let word = Regex::new(r"w\d+x").unwrap();
    for seed in 0..30 {
        let (tree, refs) = (random_tree(seed), &mut Refs::default());
        let all = captures(&word, &shown(&tree, &with_budget(Options::NO_BUDGET), refs));
        for text in Rng::with_seed(seed).choose_multiple(all, 3) {
            let options = Options { find: Some(Pattern::Text { text: text.to_uppercase() }), ..Options::default() };
            assert!(shown(&tree, &options, refs).contains(&text), "seed {seed}: {text}");
        }
    }
}

#[test]
fn page_text_never_starts_a_line_or_reaches_a_terminal() {
    let ours = Regex::new(r#"^ *(page$|[a-z]+( |$)|")"#).unwrap();
    for seed in 0..30 {
        let text = shown(&random_tree(seed), &with_budget(Options::NO_BUDGET), &mut Refs::default());
        for line in text.split('\n') {
            assert!(ours.is_match(line) && !line.contains(crate::text::is_unprintable), "seed {seed}: {line:?}");
        }
    }
}

#[test]
fn a_diff_holds_every_change_and_nothing_else() {
    let word = Regex::new(r"w\d+x").unwrap();
    for seed in 0..100 {
        let before = random_tree(seed);
        let (mut after, mut forest) = (before.clone(), Forest { random: Rng::with_seed(seed), made: 1_000_000 });
        for_each_node(&mut after, &mut |node| match forest.random.u8(..30) {
            0 if node.is_control => node.name = forest.words(2),
            1 => drop(node.children.pop()),
            2 if !node.children.is_empty() => node.children.push(Item::Node(forest.node(4).into())),
            _ => {}
        });
        let lines_of = |tree| prune::lines_of(tree, None, 600);
        assert!(diff::changes(lines_of(&before), lines_of(&before)).is_empty());

        let merged = diff::merged(lines_of(&before), lines_of(&after));
        let now = merged.iter().filter(|line| line.mark != Mark::Removed).map(diff::likeness);
        assert!(now.eq(lines_of(&after).iter().map(diff::likeness)), "seed {seed}");
        let earlier: Vec<_> = lines_of(&before).iter().map(diff::likeness).collect();
        assert!(
            merged.iter().filter(|line| line.mark == Mark::None).all(|line| earlier.contains(&diff::likeness(line)))
        );

        let (options, refs) = (with_budget(Options::NO_BUDGET), &mut Refs::default());
        let [old, new] = [&before, &after].map(|tree| captures(&word, &shown(tree, &options, refs)));
        let scene = Scene {
            header: String::new(),
            tree: &after,
            earlier: Some(Earlier { tree: &before, header: String::new() }),
            start: None,
        };
        let text = render(&scene, &options, refs).unwrap();
        let whole = render(&Scene { earlier: None, ..scene }, &options, refs).unwrap();
        assert!(text == "(no changes)" || text.len() <= whole.len(), "seed {seed}: {text}");
        let marked = text.lines().filter(|line| line.trim_start().starts_with(['+', '~'])).collect::<String>();
        let is_whole = captures(&word, &text) == new;
        assert!(is_whole || new.difference(&old).all(|word| marked.contains(word)), "seed {seed}: {text}");
    }
}

fn app_view(node: Node, find: Option<Pattern>) -> String {
    let options = Options { style: Style::App, budget: Some(Options::NO_BUDGET), find, ..Options::default() };
    let scene = Scene { header: String::new(), tree: &[Item::Node(node.into())], earlier: None, start: None };
    render(&scene, &options, &mut Refs::default()).unwrap()
}

#[test]
fn a_long_text_is_not_split_inside_a_number() {
    let mut random = Rng::with_seed(27);
    for separator in [",", "\t", ";", "|", "\n"].repeat(20) {
        let numbers: Vec<_> = (0..300).map(|_| format!("{}.{}", random.u32(..), random.u8(..))).collect();
        let children = vec![Item::Text(numbers.join(separator))];
        let view = app_view(Node { role: "textbox".into(), is_control: true, children, ..Node::default() }, None);
        assert!(view.lines().count() > 3 && numbers.iter().all(|number| view.contains(number)), "{view}");
    }
}

#[test]
fn every_line_of_an_application_is_found_as_it_is_shown() {
    for seed in 0..20 {
        let Item::Node(node) = random_tree(seed).remove(0) else { unreachable!() };
        for line in app_view(*node.clone(), None).lines().filter(|line| line.contains("button")).take(3) {
            let (_, text) = line.trim().split_once(' ').unwrap();
            let found = app_view(*node.clone(), Some(Pattern::Text { text: text.to_owned() }));
            assert!(found.contains(text), "{text} is not in {found}");
        }
    }
}
