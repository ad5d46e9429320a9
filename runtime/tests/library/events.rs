//! What listeners hear.

use serde_json::{Value, json};
use tabshell::{Cell, Consent, Event, EventKind, Events};

use crate::{ASK_FOR_EACH_SITE, error, serve, start, value};

async fn rest(mut events: Events) -> Vec<Event> {
    let mut all = Vec::new();
    while let Some(event) = events.next().await {
        all.push(event);
    }
    all
}

#[tokio::test]
async fn a_listener_hears_each_kind_in_order_with_no_secret_and_the_journal_agrees() {
    let origin = serve().await;
    let (session, _root) = start(|it| it.policy(ASK_FOR_EACH_SITE).approver(|_| async { Consent::Session }));
    let events = session.subscribe();
    let mut cell = Cell::new(format!(
        "const tab = await browser.tabs.new(), page = tab.playwright;
         await tab.goto('{origin}');
         await page.setContent('<input type=password>');
         await page.locator('input').fill('correct horse');
         console.warn(await page.evaluate(() => document.querySelector('input').value));
         await nodeRepl.emitImage(new TextEncoder().encode('GIF89a'));
         Promise.reject(new Error('stray')); await new Promise((resolve) => setTimeout(resolve));"
    ));
    cell.title = Some("Sign in".into());
    assert_eq!(session.eval::<()>(cell).await.unwrap().text, "correct horse\n");
    session.close().await;

    let events = rest(events).await;
    let heard = json!(events);
    assert!(!heard.to_string().contains("horse"), "{heard}");
    let mut remaining = heard.as_array().unwrap().iter();
    for expected in [
        json!({ "type": "cell-started", "title": "Sign in", "cell": 1 }),
        json!({ "type": "asked", "question": format!("Let the script open, read and act on {origin}?") }),
        json!({ "type": "answered", "consent": "session" }),
        json!({ "type": "decision", "answer": "approved" }),
        json!({ "type": "action", "call": "locator.fill", "outcome": "done", "masked": true }),
        json!({ "type": "output", "stream": "diagnostic", "text": "***\n" }),
        json!({ "type": "image", "format": "gif", "base64": "R0lGODlh" }),
        json!({ "type": "notice", "kind": "warning" }),
        json!({ "type": "cell", "outcome": "done" }),
    ] {
        let fits = |event: &Value| expected.as_object().unwrap().iter().all(|(name, value)| event[name] == *value);
        assert!(remaining.any(fits), "{expected} is not next in {heard:#}");
    }
    let journal = std::fs::read_to_string(session.journal_file().unwrap()).unwrap();
    let lines: Vec<Event> = journal.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert!(matches!(lines[0].kind, EventKind::SessionStarted { .. }));
    let mut told = lines[1..].iter().filter(|line| !matches!(line.kind, EventKind::Note { .. }));
    assert!(lines.len() > 5 && told.all(|line| events.contains(line)), "{journal}");
}

#[tokio::test]
async fn a_late_listener_hears_the_running_cell_and_its_open_question_even_with_no_journal() {
    let (asked, mut questions) = tokio::sync::mpsc::unbounded_channel();
    let approver = move |question| {
        asked.send(question).unwrap();
        std::future::pending()
    };
    let (session, root) = start(|it| it.journal(false).policy(ASK_FOR_EACH_SITE).approver(approver));
    value::<()>(&session, "console.log('unheard')").await;
    let cell = Cell::new(format!("await fetch('{}')", serve().await));
    let cancellation = cell.cancellation.clone();
    let (_, events) = tokio::join!(error(&session, cell), async {
        questions.recv().await;
        let events = session.subscribe();
        cancellation.cancel();
        events
    });
    session.close().await;
    let heard: Vec<_> = rest(events).await.into_iter().map(|event| event.kind).collect();
    use EventKind::{Action, Answered, Asked, CellEnded, CellStarted};
    assert!(
        matches!(
            heard[..],
            [CellStarted { .. }, Asked { .. }, Answered { consent: None, .. }, Action { .. }, CellEnded { .. }]
        ),
        "{heard:?}"
    );
    assert!(!root.path().join("home/journal").exists());
    assert_eq!(session.subscribe().next().await, None);
}

#[tokio::test]
async fn a_listener_that_never_reads_holds_nothing_up_and_learns_of_the_gap() {
    let (session, _root) = start(|it| it.timeout(None));
    let events = session.subscribe();
    let flood = "const image = new Uint8Array(2 ** 20); image.set(new TextEncoder().encode('GIF89a'));
                 for (let i = 0; i < 16; i++) await nodeRepl.emitImage(image)";
    value::<()>(&session, flood).await;
    session.close().await;
    let heard = rest(events).await;
    assert!(heard.iter().any(|event| matches!(event.kind, EventKind::Gap { entries: 1.. })));
    assert!(matches!(heard.last().unwrap().kind, EventKind::CellEnded { .. }));
}
