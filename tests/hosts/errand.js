// What the model does in every host, and the two ways in which a person answers it.

import assert from "node:assert/strict";
import { EventEmitter, on, once } from "node:events";
import { startServer } from "../support/server.js";
import { launchPersonsBrowser, openView, startWatch } from "../watch/support.js";

const SHOP = `<title>Shop</title><script>new EventSource("/open")</script>
  <label>Name <input></label><button onclick="out.value = 'Ordered for ' + document.querySelector('input').value">Order</button>
  <output id=out></output><div style="height: 5000px"></div>`;

/** `tabClosed` resolves once its page is no longer open. */
export async function startShop(context) {
  const closed = Promise.withResolvers();
  const open = (_, response) => {
    response.writeHead(200, { "content-type": "text/event-stream" }).write(":\n\n");
    closed.resolve(once(response, "close"));
  };
  const server = await startServer({ "/": SHOP, "/open": open });
  context.after(() => server.close());
  return { origin: server.origin, tabClosed: closed.promise };
}

/** One turn, up to its end: an approval, a form, a picture too tall for a model, and a hand-off. */
export async function runErrand({ model }, shop, person) {
  const opening = model.js(`const tab = await browser.tabs.new(), page = tab.playwright;
    await tab.goto("${shop.origin}"); await tab.snapshot()`);
  const [snapshot] = await Promise.all([opening, person.allow(shop.origin)]);
  assert.match(snapshot, /button \\?"Order\\?" e\d+/);

  const ordered = await model.js(`await page.getByLabel("Name").fill("Ann"); await page.getByRole("button").click();
    await display(await tab.screenshot({ fullPage: true })); console.log(await page.getByRole("status").textContent())`);
  assert.match(ordered, /Ordered for Ann/);
  assert.match(ordered, /scaled from 1280x\d+ to \d+x2000/);

  const handOff = model.js(`await tab.requestManualHandoff("Sign in to the shop"); "went" + " on"`);
  assert.match((await Promise.all([handOff, person.do("Sign in to the shop")]))[0], /went on/);
  model.endTurn();
}

/** A turn in which the host has nobody to show a form to. */
export async function runUnattended({ model }, shop) {
  const refused = await model.js(`const tab = await browser.tabs.new(); await tab.goto("${shop.origin}")`);
  assert.ok(refused.includes(`--allow-site ${shop.origin} would allow it`), refused);
  assert.doesNotMatch(refused, /the user declined/);
  const step = await model.js(`await tab.requestManualHandoff("Sign in to the bank"); "went" + " on"`);
  assert.match(step, /\[policy\] .*the step/);
  assert.doesNotMatch(step, /went on|the user declined/);
  model.endTurn();
}

/** A person at the host's own forms. The host calls `show` with each, and sends back what that gives. */
export function personAtForms() {
  const host = new EventEmitter();
  const forms = on(host, "form");
  async function choose(words, choice) {
    const [message, { properties }, answer] = (await forms.next()).value;
    const [[name, field]] = Object.entries(properties);
    assert.ok(message.includes(words) && field.enum.includes(choice), message);
    answer({ action: "accept", content: { [name]: choice } });
  }
  return {
    show: (message, schema) => new Promise((answer) => host.emit("form", message, schema, answer)),
    allow: (site) => choose(site, "session"),
    do: (step) => choose(step, "done"),
  };
}

/** A person at `tabshell watch`, for a host without forms. The server must be running. */
export async function personAtLiveView(context, user) {
  const [browser, { url }] = await Promise.all([launchPersonsBrowser(context), startWatch(user, ["mcp"])]);
  const view = await openView(browser, url);
  view.setDefaultTimeout(0);
  await view.getByRole("button", { name: "Pause" }).waitFor();
  async function press(words, button) {
    await view.getByRole("alert").getByText(words).waitFor();
    await view.press(button);
  }
  return { allow: (site) => press(site, "Allow for this session"), do: (step) => press(step, "Done") };
}
