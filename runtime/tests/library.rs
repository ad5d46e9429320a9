//! A host with no binary: the kernel runs on a thread.

use std::sync::mpsc;
use std::time::Duration;

use tabshell::{Cell, Folders, Layer, Output, Session, SessionConfig};
use tempfile::TempDir;

fn start() -> (Session, TempDir) {
    let root = tempfile::tempdir().expect("a temporary folder");
    let config = SessionConfig::new(&Folders::under(&root.path().join("home")), root.path().into());
    (Session::new(config).expect("a session"), root)
}

#[tokio::test]
async fn bindings_outlast_a_throw_and_a_timeout_but_not_a_reset() {
    let (session, root) = start();
    let thrown = session.run(Cell::new("const n = 20;\nconsole.log('before'); null.x")).await;
    assert_eq!(thrown.output, "before\n");
    let failure = thrown.failure.unwrap();
    assert_eq!((failure.error.layer, failure.location.unwrap().line), (Layer::Script, 2));

    let mut endless = Cell::new("for (;;);");
    endless.timeout = Some(Duration::from_millis(50));
    assert_eq!(session.run(endless).await.failure.unwrap().error.code, "cell-timeout");
    assert_eq!(session.run(Cell::new("n + 1")).await.output, "21");

    session.reset().await.unwrap();
    assert_eq!(session.run(Cell::new("typeof n")).await.output, "undefined");

    session.close().await;
    assert_eq!(session.run(Cell::new("1")).await.failure.unwrap().error.code, "session-closed");
    assert_eq!(root.path().join("home/scratch").read_dir().unwrap().count(), 0);
}

#[tokio::test(flavor = "multi_thread")]
async fn output_streams_and_a_dropped_cell_is_cancelled() {
    let (session, _root) = start();
    let (heard, mut hear) = tokio::sync::mpsc::unbounded_channel();
    let endless =
        session.stream(Cell::new("console.log('started'); for (;;);"), move |output| drop(heard.send(output)));
    tokio::select! {
        result = endless => panic!("the cell ended: {result:?}"),
        output = hear.recv() => assert_eq!(output, Some(Output::Text("started\n".into()))),
    }
    let (sink, outputs) = mpsc::channel();
    session.stream(Cell::new("'free'"), move |output| drop(sink.send(output))).await;
    assert_eq!(outputs.try_iter().collect::<Vec<_>>(), [Output::Value("free".into())]);
    session.close().await;
}

#[tokio::test]
async fn two_sessions_share_nothing() {
    let ((first, _first_root), (second, _second_root)) = (start(), start());
    first.run(Cell::new("const onlyInFirst = 1")).await;
    assert_eq!(second.run(Cell::new("typeof onlyInFirst")).await.output, "undefined");
    tokio::join!(first.close(), second.close());
}
