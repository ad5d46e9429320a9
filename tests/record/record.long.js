import assert from "node:assert/strict";
import { readFile, readdir } from "node:fs/promises";
import path from "node:path";
import { after, beforeEach, test } from "node:test";
import { ROUTES } from "../apps/routes.js";
import { startServer } from "../support/server.js";
import { createWorkspace } from "../support/tabshell.js";
import { startStudio, type } from "./person.js";
import { startTracker } from "./tracker.js";

const workspace = await createWorkspace();
const [server, other] = await Promise.all([startServer({ ...ROUTES }), startServer({})]);
const otherSite = other.origin.replace("127.0.0.1", "localhost");
const { record, replay } = await startStudio(workspace);
after(() => Promise.all([workspace.dispose(), server.close(), other.close()]));

/** What the pages have told of with `tell()`, since this was last called. */
const told = [];
const takeTold = () => told.splice(0);
beforeEach(takeTold);
const TELL = `<!doctype html><meta charset="utf-8"><script>
  function tell(what) {
    const request = new XMLHttpRequest();
    request.open("GET", "/tell?what=" + encodeURIComponent(what), false);
    request.send();
  }</script>`;
for (const { routes } of [server, other]) {
  routes["/tell"] = (request, response) => {
    told.push(new URL(request.url, server.origin).searchParams.get("what"));
    response.writeHead(200, { "cache-control": "no-store" }).end();
  };
}

function serve(at, html) {
  server.routes[at] = TELL + html;
  return server.origin + at;
}

async function replayWell(name, inputs) {
  takeTold();
  const { status, stdout, stderr } = await replay(name, inputs);
  assert.equal(status, 0, stderr);
  return stdout;
}

/** Gives every id and class another name as soon as it is set, in the page and its styles. The root keeps its own. */
const RENAMING = `<script>
  const renamed = (names) => names.replace(/(?<!\\S)(?!z-)(?=\\S)/g, "z-");
  new MutationObserver(() => {
    for (const element of document.querySelectorAll("body :not(#ui, #todoapp)")) {
      for (const name of ["id", "class", "for", "aria-labelledby", "aria-controls"]) {
        const value = element.getAttribute(name);
        if (value && value !== renamed(value)) element.setAttribute(name, renamed(value));
      }
    }
  }).observe(document, { subtree: true, childList: true, attributes: true });
  for (const sheet of document.styleSheets) {
    for (const rule of sheet.cssRules) rule.selectorText &&= rule.selectorText.replace(/[.#](?=[a-z])/gi, "$&z-");
  }</script>`;
const BY_ID_OR_CLASS = /locator\("[^"]*[#.]\w|\.nth\(/;

test("TodoMVC replays with other inputs, after its ids and classes are changed", async () => {
  const folder = "/npm/todomvc/examples/react/";
  const original = await readFile(path.join(ROUTES["/npm/"].folder, "todomvc/examples/react/index.html"), "utf8");
  const watching = `<script>localStorage.clear();
    Storage.prototype.setItem = (_, list) => tell(JSON.parse(list).map((it) => it.title + (it.completed ? "!" : "")));
    </script>`;
  const address = serve(`${folder}todo.html`, watching + original);
  const { script, steps, manifest } = await record("todo", address, async (page) => {
    await page.locator("#new-todo").click();
    for (const title of ["Milk", "Milk and eggs", "Bread"]) {
      await page.keyboard.type(`${title}x`);
      await page.keyboard.press("Backspace");
      await page.keyboard.press("Enter");
    }
    await page.locator(".toggle").first().click();
    await page.getByText("Bread").dblclick();
    await page.keyboard.type(" rolls\n");
    await page.getByText("Milk and eggs").hover();
    await page.locator(".destroy").nth(1).click();
    await page.getByText("Active").click();
    await page.close();
  });
  assert.equal(takeTold().at(-1), "Milk!,Bread rolls");
  assert.doesNotMatch(script, BY_ID_OR_CLASS);
  assert.deepEqual(
    steps.map((line) => /\.(\w+)\([^()]*\);$/.exec(line)[1]).join(" "),
    "goto fill press fill press fill press check dblclick fill press hover click click",
  );
  assert.ok(manifest.includes(`  sites:\n    - "${server.origin}"\n---`), manifest);

  server.routes[`${folder}todo.html`] += RENAMING;
  const output = await replayWell("todo", { whatNeedsToBeDone: "Tea", whatNeedsToBeDone2: "Jam" });
  assert.equal(takeTold().at(-1), "Tea!,Bread rolls");
  assert.match(output, /#\/active/);
});

test("Swagger UI replays after its ids and classes are changed", async () => {
  server.routes["/api/orders/north"] = async (request, response) => {
    told.push(`${request.url} ${Buffer.concat(await request.toArray())}`);
    response.writeHead(201).end();
  };
  const { script } = await record("order", `${server.origin}/swagger-ui`, async (page) => {
    await page.getByText("Place an order").click();
    await page.locator(".try-out__btn").click();
    await type(page.getByPlaceholder("shop"), "north");
    await page.locator(".parameters select").focus();
    await page.keyboard.press("End");
    await page.locator("textarea").click();
    await page.keyboard.press("ControlOrMeta+a");
    await page.keyboard.type('{\n"cups": 2}');
    await Promise.all([page.waitForResponse("**/api/orders/**"), page.locator(".execute").click()]);
  });
  const expected = ['/api/orders/north?speed=fast {\n"cups": 2}'];
  assert.deepEqual(takeTold(), expected);
  assert.doesNotMatch(script, BY_ID_OR_CLASS);

  server.routes["/swagger-ui"] += RENAMING;
  await replayWell("order");
  assert.deepEqual(takeTold(), expected);
});

test("frames of any site, pop-ups, dialogs and the browser's own controls", async () => {
  other.routes["/pay"] = `${TELL}<label>Holder <input oninput="value.length > 2 && tell(value)"></label>
    <iframe title="Terms" src="${server.origin}/terms"></iframe>`;
  serve("/terms", `<button onclick="tell('agreed'); top.postMessage('', '*')">Agree</button>`);
  other.routes["/help"] = `${TELL}<button onclick="tell('helped'); window.close()">Thanks</button>`;
  serve("/next", `<button onclick="tell(confirm('Sure?') + ' ' + prompt('Your name'))">Ask</button>`);
  const typed = serve("/typed", `<script>tell("typed")</script>`);
  const start = serve(
    "/start",
    `<iframe title="Other"></iframe> <iframe title="Payment" width="500" height="300" src="${otherSite}/pay"></iframe>
    <script>onmessage = () => document.querySelector("[title=Payment]").remove()</script>
    <button onclick="window.open('${otherSite}/help')">Help</button> <a href="/next">Next</a>`,
  );
  const { steps, manifest } = await record("tour", start, async (page, untilShown) => {
    const payment = page.frameLocator("[title=Payment]");
    await type(payment.getByLabel("Holder"), "Ann");
    await payment.frameLocator("iframe").getByText("Agree").click({ delay: 100 });
    const [popup] = await Promise.all([page.waitForEvent("popup"), page.getByText("Help").click()]);
    await Promise.all([popup.waitForEvent("close"), popup.getByText("Thanks").click({ noWaitAfter: true })]);
    await page.getByText("Next").click();
    page.on("dialog", (dialog) => dialog.accept("Bo"));
    await page.getByText("Ask").click();
    await page.goto(typed);
    await page.reload();
    await untilShown("reload");
    await page.goBack({ waitUntil: "commit" });
    await untilShown("goBack");
  });
  const expected = ["Ann", "agreed", "helped", "true Bo", "typed", "typed"];
  assert.deepEqual(takeTold(), expected);
  assert.equal(steps.filter((line) => line.includes(".goto(")).length, 2);
  assert.ok(manifest.includes(`    - "${otherSite}"`), manifest);
  assert.match(await replayWell("tour"), /\/next/);
  assert.deepEqual(takeTold(), expected);
});

test("choices, uploads, editors and menus; and a replay stops at a target that is missing or ambiguous", async () => {
  const row = (name) => `<tr><td>7</td><td>${name}</td><td><button onclick="tell('${name}')">Remove</button>`;
  const card = (name) => `<div><h3>${name}</h3><p><button onclick="tell('${name}')">Buy</button></div>`;
  const form = (...names) => `<style>li ul { display: none } li:hover ul { display: block }</style>
    <label><input type="checkbox" hidden onchange="tell(checked)"> Gift</label>
    <label>Photo <input type="file" onchange="tell(files[0].name)"></label>
    <input type="file" hidden onchange="tell('chose ' + files[0].name)">
    <button onclick="previousElementSibling.click()">Attach</button>
    <div contenteditable aria-label="Note" onblur="tell(innerText)"></div>
    <textarea aria-label="Chat" onkeydown="if (event.key == 'Enter') { tell(value); value = ''; return false }"></textarea>
    <button onclick="this.nextElementSibling.click()">Relay</button><button onclick="tell('relayed')">Far</button>
    ${card("Tea")}${card("Jam")}<table>${names.map(row).join("")}</table>
    <ul><li><a href="#">More</a><ul><li><button onclick="tell('archived')">Archive</button></ul></ul>`;
  await workspace.write({ "files/a.txt": "a" });
  const file = path.join(workspace.cwd, "files/a.txt");
  const { script } = await record("form", serve("/form", form("Joanna", "Ann")), async (page) => {
    await page.getByText("Gift").click();
    await page.getByLabel("Photo").setInputFiles(file);
    const [chooser] = await Promise.all([page.waitForEvent("filechooser"), page.getByText("Attach").click()]);
    await chooser.setFiles(file);
    await type(page.getByLabel("Note"), "one\ntwo");
    await type(page.getByLabel("Chat"), "hello\n");
    await page.getByText("Relay").click();
    await page.getByText("Buy").last().click();
    await page.getByText("Remove").last().click();
    await page.getByText("More").hover();
    await page.getByText("Archive").click();
  });
  const expected = ["true", "a.txt", "chose a.txt", "one\ntwo", "hello", "relayed", "Jam", "Ann", "archived"];
  assert.deepEqual(takeTold(), expected);
  assert.doesNotMatch(script, BY_ID_OR_CLASS);
  serve("/form", form("Ann", "Bo", "Joanna"));
  await replayWell("form");
  assert.deepEqual(takeTold(), expected);

  const line = script.split("\n").findIndex((text) => text.includes("Remove")) + 1;
  for (const [names, cause] of [
    [["Joanna"], /Timeout/],
    [["Ann", "Ann"], /strict mode violation/],
  ]) {
    serve("/form", form(...names));
    const { status, stderr } = await replay("form");
    assert.equal(status, 1);
    assert.match(stderr, cause);
    assert.ok(stderr.includes(`main.js:${line}:`), stderr);
    assert.deepEqual(takeTold(), expected.slice(0, -2));
  }
});

test("a person's refused attempts and the browser's shortcuts are left out, and the replay checks itself", async () => {
  const tracker = await startTracker();
  after(() => tracker.server.close());
  const { site } = tracker;
  site.needsLogin = true;
  const { script, examples, stdout } = await record("issue", `${tracker.server.origin}/login`, async (page) => {
    assert.ok(await page.evaluate(() => innerHeight <= outerHeight), "the foot of the page is in the window");
    await type(page.getByLabel("User"), "ann");
    await type(page.getByLabel("Password"), "walnut-word\n");
    await type(page.getByLabel("Title"), "First bug");
    await page.keyboard.press("ControlOrMeta+d");
    await type(page.getByLabel("Owner"), "NOT VALID");
    await page.getByText("Create").click();
    await page.getByLabel("Owner").fill("bo");
    await page.getByText("Create").click();
    await page.getByText("was created").waitFor();
  });
  assert.deepEqual(examples, { user: "ann", title: "First bug", owner: "bo" });
  assert.doesNotMatch(script, /Meta\+d|presence/);
  assert.match(script, /expectMessage\(page, `was created as "\$\{input.title\}" at`, input.title\)/);
  assert.match(stdout, /tabshell skills approve issue\n.*tabshell run issue --browser (URL|chrome) /);

  await replayWell("issue", { title: "Second bug" });
  assert.deepEqual([site.issues, site.signIns], [["First bug", "Second bug"], 1]);
  site.refusal = "form";
  assert.match((await replay("issue")).stderr, /status 200, where the recording had 303/);
});

test("no secret is in any file or at the terminal, and a replay types the stored ones", async () => {
  const address = serve(
    "/login",
    `<label>Word <input type="password" id="word" oninput="echo.textContent = 'Use ' + value"></label>
    <button onclick="word.type = 'text'">Show</button> <label>Again <input id="again"></label>
    <label>Number <input id="card"></label> <p>${'<input maxlength="1" oninput="nextSibling?.focus()">'.repeat(4)}</p>
    <button id="echo" onclick="tell([...document.querySelectorAll('input')].map((it) => it.value))">Use</button>`,
  );
  const { terminal, stdout, manifest } = await record("login", `${address}?token=walnut-token`, async (page) => {
    await page.keyboard.type("walnut-astray");
    await page.getByText("Show").click();
    await type(page.locator("#word"), "walnut-word");
    await type(page.locator("#again"), "walnut-word");
    await type(page.locator("#card"), "4111 1111 1111 1111");
    await type(page.locator("[maxlength]").first(), "9053");
    await page.locator("#echo").click();
  });
  const files = await readdir(workspace.root, { recursive: true, withFileTypes: true });
  const ours = files.filter((file) => file.isFile() && !file.parentPath.includes("profile-"));
  const written = await Promise.all(ours.map((file) => readFile(path.join(file.parentPath, file.name), "utf8")));
  assert.deepEqual([...written, terminal, stdout].join().match(/walnut.{0,20}|4111 1111|"9053"|"[9053]"/g), null);
  assert.match(terminal, /Not recorded: characters typed outside any field/);
  assert.match(manifest, /secrets:\n {4}- "login-code"\n {4}- "login-number"\n {4}- "login-word"\n/);

  for (const [name, input] of Object.entries({ word: "hazel", number: "5555", code: "1234" })) {
    assert.ok(stdout.includes(`tabshell secret set login-${name} --site ${server.origin}`), stdout);
    await workspace.run(["secret", "set", `login-${name}`, "--site", server.origin], { input });
  }
  await replayWell("login", { address });
  assert.deepEqual(takeTold(), ["hazel,hazel,5555,1,2,3,4"]);
});

test("a page's text stays text, and a page's own events are no steps", async () => {
  const words = ['"); tell("out"); ("', "`${x}` */ \\ \u001b[2J \u202e", "a\n---\nsites: ['*'] #\u0085"];
  const address = serve(
    "/words",
    `<body><script>
    for (const text of ${JSON.stringify(words)}) {
      const field = document.body.appendChild(document.createElement("input"));
      field.ariaLabel = text;
      field.onchange = () => tell(field.value);
    }
    const last = document.body.appendChild(document.createElement("button"));
    last.textContent = ${JSON.stringify(words[1])};
    last.onclick = () => {
      tell(typeof tabshellReport + " " + typeof recorder);
      const [field] = document.querySelectorAll("input");
      for (const type of ["pointerdown", "pointerup", "input"]) field.dispatchEvent(new Event(type, { bubbles: true }));
      field.dispatchEvent(new KeyboardEvent("keydown", { key: "Enter", bubbles: true }));
    };</script>`,
  );
  const value = '"\\ ${1} \u2028 é👩';
  const { script, manifest, terminal, steps } = await record("words", address, async (page) => {
    for (const field of await page.locator("input").all()) {
      await field.click();
      await page.keyboard.insertText(value);
    }
    await page.locator("button").click();
  });
  const expected = [value, value, value, "undefined undefined"];
  assert.deepEqual(takeTold(), expected);
  assert.equal(steps.length, 5);
  assert.doesNotMatch((script + manifest + terminal).replaceAll("\n", ""), /[\p{Cc}\u2028\u202e]/u);
  assert.equal(manifest.match(/^---$/gm).length, 2);
  await replayWell("words");
  assert.deepEqual(takeTold(), expected);
});
