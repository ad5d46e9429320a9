import {
  SHORT,
  attachFrame,
  createTopic,
  during,
  failsWith,
  failure,
  fetchJson,
  fetchText,
  iframe,
  isRefused,
  remove,
  result,
  timesOut,
  waitsFor,
} from "../helpers.js";

const { cases, test } = createTopic();
export { cases };

const heldImage = (site, key) => `<img src="${site.text("", { hold: key })}">`;
const heldScript = (site, key) => `<p>early</p><script src="${site.script("", { hold: key })}"></script>`;

test("goto gives the response, and url and title follow", async ({ page, site, expect }) => {
  const url = site.html("<title> Two  words </title>");
  const response = await page.goto(`${url}?q=1#part`);
  expect([response.url(), response.status(), response.ok()]).toEqual([`${url}?q=1`, 200, true]);
  expect([page.url(), await page.title()]).toEqual([`${url}?q=1#part`, "Two words"]);
});

for (const status of [404, 500]) {
  test(`goto gives a ${status} response without failing`, async ({ page, site, expect }) => {
    const response = await page.goto(site.html("<p>Sorry", { status }));
    expect([response.status(), response.ok(), await page.textContent("p")]).toEqual([status, false, "Sorry"]);
  });
}

for (const status of [301, 303, 307]) {
  test(`goto follows a ${status} across sites`, async ({ page, site, expect }) => {
    const response = await page.goto(site.redirect(site.redirect(site.cross.empty), { status }));
    expect([response.status(), response.url(), page.url()]).toEqual([200, site.cross.empty, site.cross.empty]);
  });
}

for (const [name, target] of [
  ["about:blank", () => "about:blank"],
  ["a data URL", () => "data:text/html,hello"],
  ["a fragment", (site) => `${site.empty}#a`],
]) {
  test(`goto ${name} has no response`, async ({ page, site, expect }) => {
    await page.goto(site.empty);
    expect([await page.goto(target(site)), page.url()]).toEqual([null, target(site)]);
  });
}

for (const [code, target] of [
  ["ERR_EMPTY_RESPONSE", (site) => site.dropped],
  ["ERR_ABORTED", (site) => site.reply({ status: 204 })],
  ["ERR_SSL_PROTOCOL_ERROR", (site) => site.empty.replace("http", "https")],
  ["ERR_TOO_MANY_REDIRECTS", (site) => site.redirect("redirect")],
]) {
  test(`goto fails with ${code}, and the page goes on`, async ({ page, site, expect }) => {
    const errorPage = code === "ERR_ABORTED" ? null : page.waitForEvent("load");
    await failsWith(page.goto(target(site)), `net::${code}`);
    await errorPage;
    expect((await page.goto(site.empty)).status()).toBe(200);
  });
}

test("goto refuses a malformed URL and an unknown state", async ({ page, site }) => {
  await isRefused(page.goto("not a url"));
  await isRefused(page.goto(site.empty, { waitUntil: "whenever" }));
});

test("goto times out on a silent server, and a later goto works", async ({ page, site, expect }) => {
  await timesOut(page.goto(site.html("", { hold: site.unique() }), SHORT));
  expect((await page.goto(site.empty)).ok()).toBe(true);
});

for (const setter of ["setDefaultTimeout", "setDefaultNavigationTimeout"]) {
  test(`${setter} bounds goto`, async ({ page, site }) => {
    page[setter](200);
    await timesOut(page.goto(site.html("", { hold: site.unique() })));
  });
}

test("a second goto ends the first", async ({ page, site, expect }) => {
  const held = site.html("", { hold: site.unique() });
  const requested = page.waitForRequest(held);
  const first = isRefused(page.goto(held));
  await requested;
  await page.goto(site.empty);
  await first;
  expect(page.url()).toBe(site.empty);
});

test("goto to the same URL loads it again", async ({ page, site, expect }) => {
  const url = site.blank(site.unique());
  await page.goto(url);
  await page.goto(url);
  expect(await fetchJson(page, site.hits(url))).toBe(2);
});

test("goto sends a referer", async ({ page, site, expect }) => {
  const response = await page.goto(site.echo, { referer: site.cross.url("/from") });
  expect((await response.json()).headers.referer).toBe(site.cross.url("/from"));
});

test("goto follows a script that leaves during the load", async ({ page, site, expect }) => {
  await page.goto(site.html(`${heldImage(site, site.unique())}<script>location.replace("${site.empty}")</script>`));
  expect(page.url()).toBe(site.empty);
});

test("goto survives a history change during the load", async ({ page, site, expect }) => {
  const response = await page.goto(site.html(`<script>history.replaceState(null, "", "/moved")</script>`));
  expect([response.status(), page.url()]).toEqual([200, site.url("/moved")]);
});

for (const [name, html] of [
  ["an image", heldImage],
  ["a frame", (site, key) => iframe(site.cross.html(heldImage(site, key)))],
]) {
  test(`goto waits for ${name}`, async ({ page, site }) => {
    const key = site.unique();
    const parsed = page.waitForEvent("domcontentloaded");
    const going = page.goto(site.html(html(site, key)));
    await parsed;
    await waitsFor(page, going, () => fetchText(page, site.release(key)));
  });
}

for (const [waitUntil, html, readyState, next] of [
  ["commit", heldScript, "loading", "domcontentloaded"],
  ["domcontentloaded", heldImage, "interactive", "load"],
]) {
  test(`waitUntil ${waitUntil} returns before ${next}`, async ({ page, site, expect }) => {
    const key = site.unique();
    await page.goto(site.html(html(site, key)), { waitUntil });
    expect(await page.evaluate(() => document.readyState)).toBe(readyState);
    await waitsFor(page, page.waitForLoadState(next), () => fetchText(page, site.release(key)));
  });
}

test("networkidle waits for requests that follow the load", async ({ page, site, expect }) => {
  const html = `<script>onload = () =>
    setTimeout(async () => window.result = await (await fetch("${site.text("late")}")).text(), 50)</script>`;
  await page.goto(site.html(html), { waitUntil: "networkidle" });
  expect(await result(page)).toBe("late");
});

test("networkidle does not come while a request is open", async ({ page, site }) => {
  const key = site.unique();
  await page.goto(site.html(`<script>fetch("${site.text("", { hold: key })}").then((reply) => reply.text())</script>`));
  await timesOut(page.waitForLoadState("networkidle", { timeout: 700 }));
  await fetchText(page, site.release(key));
  await page.waitForLoadState("networkidle");
});

test("load events come in order, with the page", async ({ page, site, expect }) => {
  const events = [];
  for (const event of ["load", "domcontentloaded"]) page.on(event, (source) => events.push([event, source === page]));
  await page.goto(site.empty);
  await page.waitForLoadState();
  expect(events).toEqual([
    ["domcontentloaded", true],
    ["load", true],
  ]);
});

test("goBack and goForward give responses, and null at the end", async ({ page, site, expect }) => {
  await page.goto(site.blank("one"));
  await page.goto(site.cross.blank("two"));
  expect((await page.goBack()).url()).toBe(site.blank("one"));
  expect(await page.evaluate(() => location.pathname)).toBe("/empty/one");
  expect((await page.goForward()).url()).toBe(site.cross.blank("two"));
  expect(await page.goForward()).toBe(null);
});

test("goBack and goForward walk pushState entries", async ({ page, site, expect }) => {
  await page.goto(site.empty);
  await page.evaluate(() => ["/a", "/b"].forEach((path) => history.pushState(null, "", path)));
  expect(page.url()).toBe(site.url("/b"));
  expect([await page.goBack(), page.url()]).toEqual([null, site.url("/a")]);
  expect([await page.goForward(), page.url()]).toEqual([null, site.url("/b")]);
});

test("reload makes a new document and keeps the fragment", async ({ page, site, expect }) => {
  await page.goto(`${site.empty}#part`);
  await page.evaluate("window.result = 1");
  const response = await page.reload();
  expect([response.status(), await result(page), page.url()]).toEqual([200, undefined, `${site.empty}#part`]);
});

for (const [name, script, path, status] of [
  ["a new document", "location.href = '/empty/next'", "/empty/next", 200],
  ["a reload", "location.reload()", "/empty.html", 200],
  ["a fragment", "location.hash = 'a'", "/empty.html#a"],
  ["pushState", "history.pushState(null, '', '/pushed')", "/pushed"],
  ["replaceState", "history.replaceState(null, '', '/replaced')", "/replaced"],
]) {
  test(`waitForNavigation sees ${name}`, async ({ page, site, expect }) => {
    await page.goto(site.empty);
    const response = await during(page.waitForNavigation(), () => page.evaluate(script));
    expect([response?.status(), page.url()]).toEqual([status, site.url(path)]);
  });
}

test("waitForNavigation skips other URLs", async ({ page, site, expect }) => {
  const waiting = page.waitForNavigation({ url: /two$/ });
  await page.goto(site.blank("one"));
  expect((await waitsFor(page, waiting, () => page.goto(site.blank("two")))).url()).toBe(site.blank("two"));
});

test("waitForNavigation fails with the navigation", async ({ page, site }) => {
  await page.goto(site.empty);
  await during(failsWith(page.waitForNavigation(), "net::ERR_"), () =>
    page.evaluate(`location.href = "${site.dropped}"`),
  );
});

for (const [name, pattern] of [
  ["a whole URL", (site) => site.blank("two?x=1")],
  ["a glob", () => "**/empty/t*"],
  ["a pattern", () => /x=\d$/],
  ["a predicate", () => (url) => url.searchParams.get("x") === "1"],
]) {
  test(`waitForURL takes ${name}`, async ({ page, site }) => {
    await page.goto(site.blank("one"));
    await waitsFor(page, page.waitForURL(pattern(site)), () => page.evaluate("location.href = 'two?x=1'"));
    await page.waitForURL(pattern(site));
  });
}

test("waitForURL sees pushState, and a string must match in full", async ({ page, site }) => {
  await page.goto(site.empty);
  await waitsFor(page, page.waitForURL("**/pushed"), () => page.evaluate("history.pushState(null, '', '/pushed')"));
  await timesOut(page.waitForURL("pushed", SHORT));
});

test("waitForURL sees a meta refresh", async ({ page, site, expect }) => {
  await page.goto(site.html(`<meta http-equiv="refresh" content="0; url=${site.empty}">`), { waitUntil: "commit" });
  await page.waitForURL(site.empty);
  expect(await page.evaluate(() => location.pathname)).toBe("/empty.html");
});

for (const [html, expected] of [
  ["<p>é 世界 😀</p>", "<html><head></head><body><p>é 世界 😀</p></body></html>"],
  ["<!doctype html><title>T</title>", "<!DOCTYPE html><html><head><title>T</title></head><body></body></html>"],
  [`<!DOCTYPE html PUBLIC "a" "b">x`, `<!DOCTYPE html PUBLIC "a" "b"><html><head></head><body>x</body></html>`],
  ["", "<html><head></head><body></body></html>"],
]) {
  test(`setContent and content of ${JSON.stringify(html)}`, async ({ page, expect }) => {
    await page.setContent("<b>old</b>");
    await page.setContent(html);
    expect(await page.content()).toBe(expected);
  });
}

test("setContent keeps the URL, and runs scripts that it loads", async ({ page, site, expect }) => {
  await page.goto(site.empty);
  await page.setContent(`<script src="${site.script("window.result = location.href")}"></script>`);
  expect([page.url(), await result(page)]).toEqual([site.empty, site.empty]);
});

test("setContent waits for the load unless told otherwise", async ({ page, site, expect }) => {
  await page.goto(site.empty);
  await page.setContent(heldImage(site, site.unique()), { waitUntil: "domcontentloaded" });
  expect(await page.locator("img").count()).toBe(1);
  await timesOut(page.setContent(heldImage(site, site.unique()), SHORT));
});

test("reload waits for the new document while the page rewrites its address", async ({ page, site, expect }) => {
  await page.goto(site.empty);
  const key = site.unique();
  await page.evaluate(
    (url) => {
      window.isOld = true;
      history.replaceState({}, "", url);
      // The sixth of these lets the server answer. An endless run would swamp a slow browser.
      onbeforeunload = () => {
        for (let turn = 1; turn <= 30; turn++)
          setTimeout(() => (turn === 6 ? fetch(window.release) : history.replaceState({}, "")), 10 * turn);
      };
    },
    site.html("<p>New", { hold: key }),
  );
  await page.evaluate((url) => (window.release = url), site.release(key));
  expect((await page.reload()).status()).toBe(200);
  expect(await page.evaluate(() => window.isOld)).toBeUndefined();
});

test("goto fails in a frame that is removed while it loads", async ({ page, site }) => {
  await page.goto(site.empty);
  const frame = await attachFrame(page, site.empty);
  const sheet = site.style("", { hold: site.unique() });
  const going = failure(frame.goto(site.html(`<link rel=stylesheet href="${sheet}">`)));
  await page.waitForRequest(sheet);
  await remove(page, "iframe");
  await going;
});

test("networkidle after setContent does not wait for the last content's requests", async ({ page, site }) => {
  await page.goto(site.empty);
  const never = site.text("", { hold: site.unique() });
  await during(page.waitForRequest(never), () => page.setContent(`<script>fetch("${never}")</script>`));
  await page.setContent("<p>Quiet", { waitUntil: "networkidle" });
});
