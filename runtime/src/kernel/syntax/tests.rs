use fastrand::Rng;

use super::{Position, is_incomplete, prepare_cell};

/// Each `@` becomes a name of its own, and each `#` a number.
const STATEMENTS: [&str; 14] = [
    "const a = @, { b, c: [d = @] } = @",
    "let e",
    "var f = '😀é', g = @",
    "function h() { return @ }",
    "class I extends @ { m() { @ } }",
    "for (var j = @; @; ) { var k = @ }",
    "for (var l of @) @",
    "if (@) var m = @; else @",
    "import n, { o as p } from './q.js'",
    "export const r# = @",
    "try { @ } catch { @ }",
    "import.meta.url + @",
    "await @(`${@}`)",
    "/* 注 */ @",
];
const TYPED: [&str; 3] = ["const s: number = @", "interface T { u: string }", "enum V { W }"];

fn program(random: &mut Rng, statements: &[&str]) -> (String, Vec<String>) {
    let (mut code, mut names) = (String::new(), Vec::new());
    for _ in 0..random.usize(1..8) {
        for (index, part) in random.choice(statements).unwrap().split('@').enumerate() {
            if index > 0 {
                names.push(format!("name{}x", names.len()));
                code += names.last().unwrap();
            }
            code += &part.replace('#', &names.len().to_string());
        }
        code += random.choice([";", "\n", ";\r\n  ", "\n\n"]).unwrap();
    }
    (code, names)
}

#[test]
fn every_name_maps_back_to_where_it_was_written() {
    let mut random = Rng::with_seed(2);
    let with_types = [&STATEMENTS[..], &TYPED].concat();
    for round in 0..tabshell_ops::fuzz_rounds(600) {
        let (code, names) = program(&mut random, if round % 2 == 0 { &STATEMENTS } else { &with_types });
        let (source, outcome) = prepare_cell(&code);
        assert!(outcome.is_ok(), "{code}: {outcome:?}");
        for name in names {
            let generated = Position::of(source.code(), source.code().find(&name).unwrap());
            let written = Position::of(&code, code.find(&name).unwrap());
            assert_eq!(source.original_position(generated), written, "{name} in {code}");
        }
    }
}

#[test]
fn damaged_code_is_rewritten_or_refused_at_a_place_inside_it() {
    let mut random = Rng::with_seed(3);
    let statements = [&STATEMENTS[..], &TYPED].concat();
    for _ in 0..tabshell_ops::fuzz_rounds(3000) {
        let mut characters: Vec<char> = program(&mut random, &statements).0.chars().collect();
        for _ in 0..random.usize(1..4) {
            let at = random.usize(..characters.len());
            characters[at] = random.choice(" {}()<>;,=:`'/\n😀".chars().collect::<Vec<_>>()).unwrap();
        }
        let code = String::from_iter(characters);
        if let (source, Err(error)) = prepare_cell(&code) {
            assert!(error.position <= Position::of(&code, code.len()), "{code}");
            let (excerpt, caret) = source.excerpt(error.position);
            assert!(!excerpt.contains('\n') && caret <= 71, "{code}");
        }
    }
}

#[test]
fn only_unfinished_code_is_incomplete() {
    for code in ["function f() {", "const a = [1,", "`a", "`a${1}b", "/* a", "a +", "if (a)", "const a: {", "{ a: 1,"] {
        assert!(is_incomplete(code), "{code}");
    }
    for code in ["", "1", "a b", "'a", "f(]", "{ a: 1 }", "// {", "}", ".help"] {
        assert!(!is_incomplete(code), "{code}");
    }
}
