// What must hold while other programs share the desktop, and when an application or the screen stops answering.

import assert from "node:assert/strict";
import { readFile, readdir, writeFile } from "node:fs/promises";
import { after } from "node:test";
import { ON_TOP } from "../support/desktop.js";
import { desktopSession, desktopWorkspace, openWindow, test } from "./support.js";

const place = await desktopWorkspace({ after });
const { workspace, desktop } = place;
const session = await desktopSession(place);
const [RED, GREY] = ["ff0000", "808080"];
const OK = '{ role: "button", name: "OK" }';

/** A red terminal. `heard()` ends it, and gives the keys and clicks that it got. */
async function openBystander(context, ...options) {
  const listen = String.raw`stty raw -echo; printf '\033[?1000h\033]2;listening\007'; exec cat > heard`;
  const child = await openWindow(context, desktop, "xterm", "-bg", "#ff0000", ...options, "-e", "sh", "-c", listen);
  await desktop.run("xdotool", "search", "--sync", "--name", "^listening$");
  child.focus = () => desktop.run("xdotool", "windowactivate", child.window);
  child.heard = async () => {
    // A key of the test's own shows that it does hear, and that all before has arrived.
    await desktop.run("xdotool", "windowactivate", "--sync", child.window, "type", ".");
    let heard = "";
    while (!heard.endsWith(".")) heard = await readFile(`${desktop.folder}/heard`, "utf8");
    await child.end();
    return heard.slice(0, -1);
  };
  return child;
}

/** Types a long text, which must stop for `turnAway`. What it says it has typed must then be what the dialog holds. */
async function interruptTyping(dialog, turnAway, afterwards) {
  const text = "the quick brown fox ".repeat(1000);
  await session.output(`var typing = app.typeText("${text}"); typing.catch(() => {}); await shown(app, /Value: the/)`);
  await turnAway();
  const { code, message, outcome } = await session.errorOf("typing");
  assert.deepEqual([code, outcome], ["user-acted", "unknown"]);
  await afterwards();
  await session.output("await app.pressKey('Return')");
  assert.equal((await dialog.ended).stdout, `${text.slice(0, /after (\d+) of the text's 20000/.exec(message)[1])}\n`);
}

test("typing stops when the user turns to another window, and says how far it got", async (t) => {
  const dialog = await session.open(t, "zenity", "--entry");
  const bystander = await openBystander(t);
  await interruptTyping(dialog, bystander.focus, async () => {
    assert.equal(await desktop.run("xdotool", "getwindowfocus"), String(bystander.window));
    assert.equal(await bystander.heard(), "");
  });
});

test("so it does before the window manager has told of it", async (t) => {
  const dialog = await session.open(t, "zenity", "--entry");
  const bystander = await openBystander(t);
  t.after(() => desktop.manager.kill("SIGCONT"));
  const turnAway = () => (desktop.manager.kill("SIGSTOP"), desktop.run("xdotool", "windowfocus", bystander.window));
  await interruptTyping(dialog, turnAway, async () => {
    desktop.manager.kill("SIGCONT");
    assert.equal(await bystander.heard(), "");
  });
});

test("so it does when the user turns to an empty workspace", async (t) => {
  const turnTo = (workspace) => () => desktop.run("xdotool", "set_desktop", workspace);
  await interruptTyping(await session.open(t, "zenity", "--entry"), turnTo(1), turnTo(0));
});

test("a drag fails if the user takes the pointer", async (t) => {
  await session.open(t, "zenity", "--entry");
  let isDragging = true;
  const dragging = session.errorOf("app.drag([10, 10], [60, 10])").finally(() => (isDragging = false));
  while (isDragging) await desktop.run("xdotool", "mousemove_relative", "0", "1");
  assert.deepEqual([(await dragging).code, (await dragging).outcome], ["user-acted", "unknown"]);
});

test("a window on top gets no click, and is not in the screenshot", async (t) => {
  const dialog = await session.open(t, "zenity", "--entry");
  const bystander = await openBystander(t, "-name", ON_TOP, "-geometry", "200x60+0+0");
  const covered = { layer: "desktop", code: "covered", message: /a window of "xterm"/, outcome: "not-sent" };
  await session.output("await indexOf(app, 'button OK')");
  await session.waitsInVain(`app.click(${OK}, { timeout })`, covered);
  await session.waitsInVain(`app.scroll([5, 5], "down", 1, { timeout })`, covered);
  const hidden = await session.picture();
  assert.deepEqual([hidden.count(RED), hidden.count(GREY)], [0, hidden.width * hidden.height]);
  assert.match(hidden.notices, /Another window lies over/);
  assert.equal(await bystander.heard(), "");

  const bare = await session.picture();
  assert.deepEqual([bare.count(RED), bare.notices], [0, ""]);
  assert.ok(bare.count(GREY) < 100);
  await session.output(`await app.click(${OK})`);
  assert.equal((await dialog.ended).status, 0);
});

test("an ordinary window in front is passed, and leaves no pixel behind", async (t) => {
  await session.open(t, "zenity", "--entry");
  const bystander = await openBystander(t, "-geometry", "200x60+0+0");
  const picture = await session.picture();
  assert.deepEqual([picture.count(RED), picture.notices], [0, ""]);
  await session.fails("app.click([-20, -20])", { message: /outside the window/, outcome: "not-sent" });
  assert.equal(await bystander.heard(), "");
});

test("the desktop's shortcuts are refused, and nothing joins what the user holds down", async (t) => {
  const dialog = await session.open(t, "zenity", "--entry");
  for (const chord of ["alt+Tab", "alt+F4", "super+d"]) {
    await session.fails(`app.pressKey("${chord}")`, { code: "desktop-shortcut", outcome: "not-sent" });
  }
  await desktop.run("xdotool", "keydown", "ctrl");
  await session.waitsInVain(`app.typeText("a", { timeout })`, { code: "input-taken", outcome: "not-sent" });
  await desktop.run("xdotool", "keyup", "ctrl", "key", "Caps_Lock");
  await session.output("await app.typeText('aB')");
  await desktop.run("xdotool", "key", "c", "key", "Caps_Lock", "key", "Return");
  assert.equal((await dialog.ended).stdout, "aBC\n");
});

test("a key that is held is let go when its cell is stopped", async (t) => {
  const dialog = await session.open(t, "zenity", "--entry");
  await session.output("await indexOf(app, 'textbox')");
  const { text } = await session.js("await app.pressKey('Shift_L', { durationMs: 60_000 })", { timeout_ms: 1000 });
  assert.match(text, /outcome: unknown/);
  await session.output("await app.typeText('a\\n')");
  assert.equal((await dialog.ended).stdout, "a\n");
});

test("passwords and PINs are in neither the tree nor the journal", async (t) => {
  const form = await session.open(t, "zenity", "--forms", "--add-password=Word", "--add-entry=PIN", "--add-entry=City");
  const state = await session.output(`
    const [word, pin, city] = await Promise.all(["Word", "PIN", "City"].map((label) => indexOf(app, "textbox " + label)));
    await app.click(word);
    await app.typeText("walnut-word");
    await app.setValue(pin, "739152");
    await app.setValue(city, "Bergen");
    await stateOf(app)`);
  assert.equal(state.match(/Value: ••••••(?!•)/g).length, 2, state);
  assert.doesNotMatch(state, /walnut|739152/);
  assert.match(await session.output("await app.getAXState({ find: /7391/, emit: false })"), /no matches/);
  await session.fails("app.selectText(pin, '7')", { code: "wrong-element" });
  assert.ok((await session.picture()).count(GREY) > 1000, "the PIN's field is blanked");
  await session.output(`await app.click(${OK})`);
  assert.equal((await form.ended).stdout, "walnut-word|739152|Bergen\n");

  let journal = "";
  const [file] = await readdir(`${workspace.home}/journal`);
  while (!/Bergen[^]*"app.click"/.test(journal)) journal = await readFile(`${workspace.home}/journal/${file}`, "utf8");
  assert.doesNotMatch(journal, /walnut|739152/);
});

test("a stored secret goes only into its own application", async (t) => {
  await workspace.run(["secret", "set", "ours", "--app", "zenity"], { input: "hazel-nut" });
  await workspace.run(["secret", "set", "theirs", "--app", "mousepad"], { input: "pecan-nut" });
  const dialog = await session.open(t, "zenity", "--entry");
  await session.fails("app.typeText(secret('theirs'))", { code: "secret-site", outcome: "not-sent" });
  assert.match(
    await session.output("await app.typeText(secret('ours')); await stateOf(app)"),
    /Value: \[secret:ours\]/,
  );
  await session.output("await app.pressKey('Return')");
  assert.equal((await dialog.ended).stdout, "hazel-nut\n");
});

/** Serves one object on the test's bus, and fills it in with one call of python-dbusmock's. */
async function mockService(name, path, face, method, ...args) {
  const child = desktop.open("/usr/bin/python3", "-m", "dbusmock", name, path, face);
  await desktop.waitForName(name);
  await desktop.run(
    "gdbus",
    "call",
    "-e",
    "-d",
    name,
    "-o",
    path,
    "-m",
    `org.freedesktop.DBus.Mock.${method}`,
    ...args,
  );
  return child;
}

const [SAVER, LOGIN] = ["org.freedesktop.ScreenSaver", "org.freedesktop.login1"];
const LOCKERS = {
  i3lock: async () => {
    const child = desktop.open("i3lock", "--nofork");
    while ((await session.errorOf("cua.listWindows({ emit: false })")).code === "none");
    return child;
  },
  "a screen saver": () =>
    mockService(SAVER, "/org/freedesktop/ScreenSaver", SAVER, "AddMethod", SAVER, "GetActive", "", "b", "ret = True"),
  "the login manager": () => {
    const [path, face] = ["/org/freedesktop/login1/session/auto", `${LOGIN}.Session`];
    return mockService(LOGIN, path, face, "AddProperty", face, "LockedHint", "<true>");
  },
};

for (const [name, lock] of Object.entries(LOCKERS)) {
  test(`nothing is done on a screen that ${name} has locked`, async (t) => {
    const dialog = await session.open(t, "zenity", "--entry");
    await session.output("var field = await indexOf(app, 'textbox')");
    const locker = await lock();
    t.after(() => locker.end());
    const reads = ["cua.listApps()", "cua.getApp('zenity')", "app.getAXState()", "app.getScreenshot()"];
    const actions = ["app.typeText('a')", "app.setValue(field, 'a')", `app.click(${OK})`];
    for (const call of [...reads, ...actions, "cua.computer.launch_app({ app: 'mousepad' })"]) {
      await session.fails(call, { layer: "desktop", code: "screen-locked" });
    }
    await locker.end();
    await session.output("await app.typeText('after\\n')");
    assert.equal((await dialog.ended).stdout, "after\n");
  });
}

test("an application that hangs is named in time, is sent nothing, and holds up no other", async (t) => {
  await writeFile(`${desktop.folder}/note.txt`, "Some words");
  await session.open(t, "featherpad", "--standalone", "note.txt");
  await session.output("const other = app");
  const dialog = await session.open(t, "zenity", "--entry");
  await session.output("await indexOf(app, 'textbox')");
  dialog.kill("SIGSTOP");
  const hung = { layer: "desktop", code: "app-hung", message: /Timeout 300ms exceeded: "zenity" is not answering/ };
  for (const read of ["getAXState", "getScreenshot"]) await session.fails(`app.${read}({ timeout: 300 })`, hung);
  await session.fails("app.typeText('lost', { timeout: 300 })", { ...hung, outcome: "not-sent" });
  await session.output("await cua.listWindows(); await shown(other, /Some words/)");
  dialog.kill("SIGCONT");
  await session.output("await app.typeText('awake\\n')");
  assert.equal((await dialog.ended).stdout, "awake\n");
});

test("an application that closes ends a wait at once, and a later run is not taken for it", async (t) => {
  const dialog = await session.open(t, "zenity", "--entry");
  await session.output(`
    const stale = await indexOf(app, "button OK"), closed = app;
    const waiting = app.click({ name: "Absent" }, { timeout: 600_000 });
    waiting.catch(() => {});
    await stateOf(app)`);
  await dialog.end();
  const gone = { layer: "desktop", code: "app-closed", message: /"zenity" has closed/, outcome: "not-sent" };
  await session.fails("waiting", gone);
  await session.open(t, "zenity", "--entry");
  await session.fails("closed.click(stale)", gone);
  await session.fails("app.click(stale)", { code: "stale-index", outcome: "not-sent" });
});
