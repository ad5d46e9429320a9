//! The host's own functions, modules, policy and approver.

use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use serde_json::{Value, json};
use tabshell::{CancellationToken, Cell, Code, Consent, HostError, Layer, Question};

use crate::{ASK_FOR_EACH_SITE, error, serve, settings, start, value};

#[tokio::test]
async fn a_function_takes_and_gives_data_and_its_errors_can_be_caught() {
    const SOLD_OUT: Code = Code::new(Layer::Script, "sold-out", "Order another.");
    async fn parse(text: String) -> Result<u8, HostError> {
        Ok(text.parse()?)
    }
    let (session, _root) = start(|it| {
        it.function("parse", parse)
            .function("swap", |(left, right): (Value, Value)| async move { Ok((right, left)) })
            .function("order", |(): ()| async { Err::<(), _>(SOLD_OUT.error("none is left").into()) })
            .function("crash", |early: bool| {
                assert!(!early, "before its future");
                async move { Ok(early.then_some(0).expect("in its future")) }
            })
    });
    let both = "await Promise.all([parse('7'), swap({ a: [1] }, 'é\\n\"')])";
    assert_eq!(value::<Value>(&session, both).await, json!([7, ["é\n\"", { "a": [1] }]]));
    for (call, code, message) in [
        ("parse('x')", "host-function", "parse: invalid digit found in string"),
        ("parse(1)", "host-argument", "parse: wrong argument: invalid type: integer `1`, expected a string"),
        ("parse(() => {})", "not-data", "the argument of parse cannot be given to the host: it is a function"),
        ("order()", "sold-out", "none is left"),
        ("crash(true)", "host-panic", "crash panicked: before its future"),
        ("crash(false)", "host-panic", "crash panicked: in its future"),
    ] {
        let caught = format!("await {call}.catch((error) => [error instanceof Error, error.code, error.message])");
        assert_eq!(value::<Value>(&session, &caught).await, json!([true, code, message]));
    }
    assert_eq!(session.run("\nawait order()").await.failure.unwrap().location.unwrap().line, 2);
    session.reset().await.unwrap();
    assert_eq!(value::<u8>(&session, "await parse('8')").await, 8);
}

#[tokio::test]
async fn a_function_learns_its_cell() {
    let (session, _root) = start(|it| {
        it.function_with_caller(
            "who",
            |caller, (): ()| async move { Ok(json!([caller.cell(), caller.request_meta()])) },
        )
    });
    let cell = |code: &str, user: &str| {
        let mut cell = Cell::new(code);
        cell.request_meta.insert("user".into(), user.into());
        cell
    };
    let first = cell(
        "const { promise, resolve } = Promise.withResolvers(), late = promise.then(() => who()); await who()",
        "Ann",
    );
    assert_eq!(session.eval::<Value>(first).await.unwrap().value, json!([1, { "user": "Ann" }]));
    let second = session.eval::<Value>(cell("resolve(); [await late, await who()]", "Bo")).await;
    assert_eq!(second.unwrap().value, json!([[1, null], [2, { "user": "Bo" }]]));
}

#[tokio::test]
async fn a_function_is_dropped_with_its_cell() {
    let (cell, dropped) = (Cell::new("await wait()"), CancellationToken::new());
    let tokens = (cell.cancellation.clone(), dropped.clone());
    let (session, _root) = start(|it| {
        it.function("wait", move |(): ()| {
            let (cancellation, dropped) = tokens.clone();
            async move {
                let _guard = dropped.drop_guard();
                cancellation.cancel();
                std::future::pending::<Result<(), _>>().await
            }
        })
    });
    assert_eq!(error(&session, cell).await.message, "the cell was cancelled while waiting for wait");
    tokio::time::timeout(Duration::from_secs(30), dropped.cancelled()).await.unwrap();
}

#[tokio::test]
async fn a_function_cannot_take_the_name_of_a_built_in() {
    let (session, _root) = start(|it| it.function("browser", |(): ()| async { Ok(()) }));
    assert!(error(&session, "1").await.message.contains("\"browser\" has the name of a built-in"));
}

#[tokio::test]
async fn modules_keep_their_state_use_functions_and_never_get_the_bridge() {
    let (session, _root) = start(|it| {
        it.function("step", |(): ()| async { Ok(2) })
            .module("@shop/start.json", "\u{feff}10")
            .module(
                "counter.ts",
                "import start from '@shop/start.json'; let n: number = start;
                 export const next = async () => (n += await step());",
            )
            .module("static", "export { call } from 'tabshell:bridge';")
            .module("dynamic", "await import('tabshell:bridge');")
            .module("broken", "\nnull.x")
    });
    assert_eq!(value::<u8>(&session, "import { next } from 'counter.ts'; const step = 0; await next()").await, 12);
    assert_eq!(value::<u8>(&session, "await (await import('counter.ts')).next()").await, 14);
    for name in ["static", "dynamic"] {
        let refusal = error(&session, format!("await import('{name}')")).await;
        assert_eq!((refusal.layer, &*refusal.code), (Layer::Trust, "no-bridge"));
        assert!(refusal.message.contains(&format!("host:{name}")), "{refusal}");
    }
    let place = session.run("await import('broken')").await.failure.unwrap().location.unwrap();
    assert_eq!((&*place.source, place.line), ("host:broken", 2));
}

#[tokio::test]
async fn a_skill_that_a_cell_calls_gets_no_function_of_the_hosts() {
    let (session, root) = start(|it| it.function("pay", |(): ()| async { Ok(()) }));
    let manifest = "---\nname: look\ndescription: Looks.\nmetadata:\n  entry: main.js\n---\n";
    std::fs::create_dir(root.path().join("look")).unwrap();
    std::fs::write(root.path().join("look/SKILL.md"), manifest).unwrap();
    std::fs::write(root.path().join("look/main.js"), "export default () => typeof pay").unwrap();
    assert_eq!(value::<String>(&session, "await skills.run('./look', {})").await, "undefined");
}

#[tokio::test]
async fn the_hosts_policy_binds_and_its_approver_is_asked() {
    let (welcome, unwelcome, denied) = (serve().await, serve().await, serve().await);
    let asked = Arc::new(Mutex::new(Vec::new()));
    let (log, only) = (asked.clone(), welcome.clone());
    let approver = move |question: Question| {
        let site = question.approval.site.to_string();
        log.lock().push(site.clone());
        std::future::ready(if site == only { Consent::Session } else { Consent::No })
    };
    let policy = format!("{ASK_FOR_EACH_SITE}\n[browser_use.origins.'{denied}']\naccess = 'deny'");
    let (session, _root) = start(|it| it.policy(policy).allow_site(&denied).approver(approver));
    let fetch = |origin: &str| format!("await (await fetch('{origin}')).text()");
    for _ in 0..2 {
        assert_eq!(value::<String>(&session, &fetch(&welcome)).await, "hello");
    }
    assert!(error(&session, fetch(&unwelcome)).await.message.contains("declined"));
    assert!(error(&session, fetch(&denied)).await.message.contains("in the host's policy:4"));
    assert_eq!(*asked.lock(), [welcome, unwelcome.clone()]);

    let mut with_own_approver = Cell::new(fetch(&unwelcome));
    with_own_approver.approver = Some(Arc::new(|_| async { Consent::Once }));
    assert_eq!(session.eval::<String>(with_own_approver).await.unwrap().value, "hello");
}

#[tokio::test]
async fn an_approval_for_always_outlasts_its_session_unless_the_hosts_policy_forbids_it() {
    let (usual, _root) = settings();
    let (asking, fetch) = (usual.policy(ASK_FOR_EACH_SITE), format!("await fetch('{}')", serve().await));
    value::<()>(&asking.clone().approver(|_| async { Consent::Always }).build().unwrap(), &fetch).await;
    value::<()>(&asking.clone().build().unwrap(), &fetch).await;
    let strict = asking.policy("browser_use.default_origin_policy.persistent_approval = false").build().unwrap();
    assert_eq!(error(&strict, fetch).await.layer, Layer::Policy);
}
