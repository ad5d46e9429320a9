// Rare turns in the life of pages, frames, requests and handles.

import {
  SHORT,
  attachFrame,
  collect,
  createTopic,
  during,
  failsWith,
  iframe,
  isRefused,
  remove,
  timesOut,
} from "../helpers.js";

export const { cases, test } = createTopic();

test("goto follows a page that replaces itself before it has loaded", async ({ page, site, expect }) => {
  await page.goto(
    site.html(`<script>location.replace("${site.empty}")</script><img src="${site.reply({ hold: site.unique() })}">`),
  );
  expect(page.url()).toBe(site.empty);
});

test("goto to a fragment is at once reflected in url", async ({ page, site, expect }) => {
  await page.goto(site.empty);
  for (const fragment of ["#a", "#b", "#b"]) {
    expect(await page.goto(site.empty + fragment)).toBe(null);
    expect(page.url()).toBe(site.empty + fragment);
  }
});

test("goto comes back when the page stops its own loading", async ({ page, site, expect }) => {
  await page.goto(site.html("<title>a</title><script>stop()</script>"), { waitUntil: "commit" });
  await expect(page).toHaveTitle("a");
});

test("goto fails when its page is closed meanwhile", async ({ page, site }) => {
  const url = site.reply({ hold: site.unique() });
  const going = isRefused(page.goto(url));
  await page.waitForRequest(url);
  await page.close();
  await going;
});

test("a frame's goto fails when the frame is removed meanwhile", async ({ page, site }) => {
  await page.goto(site.empty);
  const frame = await attachFrame(page, site.empty);
  const url = site.reply({ hold: site.unique() });
  const going = isRefused(frame.goto(url));
  await page.waitForRequest(url);
  await remove(page, "iframe");
  await going;
});

test("frames that navigate side by side each get their own response", async ({ page, site, expect }) => {
  await page.goto(site.html(iframe(site.empty).repeat(3)));
  const responses = await Promise.all(
    page
      .frames()
      .slice(1)
      .map((frame, index) => frame.goto(site.text(`n${index}`))),
  );
  expect(await Promise.all(responses.map((response) => response.text()))).toEqual(["n0", "n1", "n2"]);
});

test("an error page has its status", async ({ page, site, expect }) => {
  expect((await page.goto(site.reply({ status: 404, body: "x" }))).status()).toBe(404);
});

test("reload works on a data URL, on a blank page and after a post", async ({ page, site, expect }) => {
  await page.reload();
  await page.goto("data:text/html,<p>kept");
  expect(await page.reload()).toBe(null);
  await page.goto(site.html(`<form method="post" action="/echo"><button>Go</button></form>`));
  await page.click("button");
  await page.waitForLoadState();
  expect((await page.reload()).request().method()).toBe("POST");
});

test("a frame goes back through its own history", async ({ page, site, expect }) => {
  await page.goto(site.html(iframe(site.blank("one"))));
  await page.frames()[1].goto(site.blank("two"));
  await Promise.all([page.frames()[1].waitForURL("**/one"), page.evaluate(() => history.back())]);
  expect(page.frames()[1].url()).toBe(site.blank("one"));
});

test("a page with a lazy frame out of sight loads and can be searched", async ({ page, site, expect }) => {
  await page.goto(site.html(`<div style="height: 20000px">top</div>${iframe(site.cross.empty, 'loading="lazy"')}`));
  expect([page.frames().length, await page.getByText("top").count()]).toEqual([2, 1]);
});

test("a frame that may not run scripts can still be read and filled", async ({ page, site, expect }) => {
  await page.goto(site.html(iframe(site.html("<input>"), "sandbox")));
  const input = page.frameLocator("iframe").locator("input");
  await input.fill("text");
  expect(await input.inputValue()).toBe("text");
});

for (const source of ["javascript:''", "about:blank", ""]) {
  test(`a frame at "${source}" that the page writes can be clicked`, async ({ page, site, expect }) => {
    await page.goto(site.html(`<iframe src="${source}"></iframe>`));
    await page.evaluate(() => {
      const inner = frames[0].document;
      inner.write(`<button onclick="parent.clicked = true">Go</button>`);
      inner.close();
    });
    await page.frameLocator("iframe").getByRole("button").click();
    expect(await page.evaluate("window.clicked")).toBe(true);
  });
}

test("a frame that is put back is a new frame", async ({ page, site, expect }) => {
  await page.goto(site.html(iframe(site.empty)));
  const [, first] = page.frames();
  const second = await during(page.waitForEvent("frameattached"), () =>
    page.evaluate(() => document.body.append(document.querySelector("iframe"))),
  );
  expect([first.isDetached(), second === first]).toEqual([true, false]);
});

test("evaluate in a frame fails when the frame is removed", async ({ page, site }) => {
  await page.goto(site.empty);
  const frame = await attachFrame(page, site.cross.empty);
  const pending = isRefused(frame.evaluate(() => new Promise(() => {})));
  await remove(page, "iframe");
  await pending;
});

test("evaluate works from a navigation's event", async ({ page, site, expect }) => {
  const [value] = await Promise.all([
    page.waitForEvent("framenavigated").then((frame) => frame.evaluate(() => 6 * 7)),
    page.goto(site.cross.empty),
  ]);
  expect(value).toBe(42);
});

test("evaluate may call methods in short form, and text may end in a comment", async ({ page, expect }) => {
  const methods = {
    sum([a, b]) {
      return a + b;
    },
    async double(a) {
      return a * 2;
    },
  };
  expect([await page.evaluate(methods.sum, [1, 2]), await page.evaluate(methods.double, 2)]).toEqual([3, 4]);
  expect(await page.evaluate("1; 2 + 5;\n// done")).toBe(7);
});

test("a function in evaluate is not strict, and its this is no object of ours", async ({ page, expect }) => {
  expect(await page.evaluate(new Function("undeclared = 3; return window.undeclared"))).toBe(3);
  expect(
    await page.evaluate(function () {
      return typeof this?.run;
    }),
  ).toBe("undefined");
});

test("evaluate gives what it can of browser objects", async ({ page, expect }) => {
  const value = await page.evaluate(() => ({
    box: new DOMRect(1, 2, 3, 4),
    sparse: Object.assign([], { 2: 1 }),
    bare: Object.create(null),
  }));
  expect([value.box.right, value.sparse, value.bare]).toEqual([4, [undefined, undefined, 1], {}]);
  expect(typeof (await page.evaluate(() => performance)).timeOrigin).toBe("number");
});

test("evaluate reports thrown values that are no errors", async ({ page }) => {
  await failsWith(
    page.evaluate(() => Promise.reject(100500)),
    "100500",
  );
  await failsWith(
    page.evaluate(() => Promise.reject("words")),
    "words",
  );
});

test("evaluate takes a very long string", async ({ page, expect }) => {
  expect(await page.evaluate((text) => text.length, "é".repeat(5e6))).toBe(5e6);
});

test("a handle to the document scopes queries, and one to a shadow root too", async ({ page, expect }) => {
  await page.setContent(`<div><template shadowrootmode="open"><b>in</b></template></div><i>out</i>`);
  expect(await (await (await page.evaluateHandle("document")).$("i")).textContent()).toBe("out");
  const root = await page.evaluateHandle(() => document.querySelector("div").shadowRoot);
  expect(await root.$eval("b", (element) => element.textContent)).toBe("in");
});

test("a console message's element can be evaluated on", async ({ page, expect }) => {
  await page.setContent("<p>here</p>");
  const message = await during(page.waitForEvent("console"), () =>
    page.evaluate(() => console.log(document.querySelector("p"))),
  );
  expect(await message.args()[0].evaluate((element) => element.textContent)).toBe("here");
});

test("a pop-up that opens a dialog at once can be answered", async ({ page, context, site, expect }) => {
  await page.goto(site.empty);
  const answer = (dialog) => dialog.accept("yes");
  context.once("dialog", answer);
  expect(await page.evaluate(() => window.open("").prompt("?"))).toBe("yes");
});

test("a click that closes its own page succeeds", async ({ page, site, expect }) => {
  await page.goto(site.empty);
  const url = site.html(`<button onclick="window.close()">Close</button>`);
  const popup = await during(page.waitForEvent("popup"), () => page.evaluate((url) => void window.open(url), url));
  await Promise.all([popup.waitForEvent("close"), popup.click("button").catch(() => {})]);
  expect(popup.isClosed()).toBe(true);
});

for (const [name, link] of [
  ["no content", (site) => site.reply({ status: 204 })],
  ["a script", () => "javascript:void 0"],
  ["a scheme that nothing opens", () => "nothing-opens-this:x"],
]) {
  test(`a click on a link to ${name} returns, and the page stays`, async ({ page, site, expect }) => {
    await page.goto(site.html(`<a href="${link(site)}">Go</a>`));
    await page.click("a");
    expect(await page.textContent("a")).toBe("Go");
  });
}

test("a click waits for a navigation that a script starts twice", async ({ page, site, expect }) => {
  await page.goto(site.html(`<button onclick="location = '/empty/first'; location = '/empty/second'">Go</button>`));
  await page.click("button");
  expect(page.url()).toBe(site.blank("second"));
});

test("a click times out on a navigation that is not answered", async ({ page, site }) => {
  const hold = site.unique();
  await page.goto(site.html(`<a href="${site.reply({ hold })}">Go</a>`));
  await timesOut(page.click("a", { timeout: 1500 }));
  await fetch(site.release(hold));
});

test("routes serve a synchronous request and a worker's", async ({ page, site, expect }) => {
  await page.goto(site.empty);
  await page.route("**/made", (route) => route.fulfill({ body: "routed" }));
  const worker = site.script(`fetch("/made").then((response) => response.text()).then(postMessage)`);
  const texts = await page.evaluate(async (worker) => {
    const request = new XMLHttpRequest();
    request.open("GET", "/made", false);
    request.send();
    return [
      request.responseText,
      await new Promise((done) => (new Worker(worker).onmessage = ({ data }) => done(data))),
    ];
  }, worker);
  expect(texts).toEqual(["routed", "routed"]);
});

test("a route sees a blob's and a beacon's request, and no data URL", async ({ page, site, expect }) => {
  await page.goto(site.empty);
  const seen = [];
  await page.route("**/*", (route) => (seen.push(route.request().url()), route.continue()));
  await page.evaluate(() => Promise.all([fetch("data:,a"), fetch("/echo", { method: "POST", body: new Blob(["b"]) })]));
  await during(page.waitForResponse("**/empty/beacon"), () =>
    page.evaluate(() => navigator.sendBeacon("/empty/beacon", "c")),
  );
  expect(seen.filter((url) => !url.endsWith(".ico"))).toEqual([site.echo, site.blank("beacon")]);
});

test("a route that is answered after its request was cancelled does not fail", async ({ page, site, expect }) => {
  await page.goto(site.empty);
  const { promise: held, resolve } = Promise.withResolvers();
  await page.route("**/late", resolve);
  await page.evaluate(
    () => void fetch("/late", { signal: (window.stopper = new AbortController()).signal }).catch(() => {}),
  );
  const route = await held;
  await during(page.waitForEvent("requestfailed"), () => page.evaluate("stopper.abort()"));
  expect(await route.continue()).toBe(undefined);
});

test("a routed request's headers can be read whole in its handler", async ({ page, context, site, expect }) => {
  await context.addCookies([{ name: "a", value: "1", url: site.origin }]);
  let headers;
  await page.route("**/echo", async (route) => ((headers = await route.request().allHeaders()), route.continue()));
  await page.goto(site.echo);
  expect(headers.cookie).toBe("a=1");
});

test("a fulfilled response has its headers, body and odd status", async ({ page, site, expect }) => {
  await page.route("**/made", (route) =>
    route.fulfill({ status: 430, headers: { "X-A": "1" }, contentType: "text/html", body: "b" }),
  );
  const response = await page.goto(site.url("/made"));
  expect([response.status(), (await response.allHeaders())["x-a"], await response.text()]).toEqual([430, "1", "b"]);
});

test("a large post's body is whole", async ({ page, site, expect }) => {
  await page.goto(site.empty);
  const request = await during(page.waitForRequest("**/empty/post"), () =>
    page.evaluate(() => fetch("/empty/post", { method: "POST", body: "x".repeat(300_000) }).then(() => {})),
  );
  expect(request.postData().length).toBe(300_000);
});

test("a cached script is reported with its headers", async ({ page, site, expect }) => {
  const script = site.script("1", { name: site.unique(), headers: { "cache-control": "max-age=600" } });
  const url = site.html(`<script src="${script}"></script>`);
  await page.goto(url);
  const response = await during(page.waitForResponse(script), () => page.goto(url));
  expect((await response.allHeaders())["cache-control"]).toBe("max-age=600");
});

test("networkidle ignores an open event stream", async ({ page, site, expect }) => {
  const open = (type) => site.reply({ type, body: "\n", holdEnd: site.unique() });
  await page.goto(site.html(`<script>new EventSource("${open("text/event-stream")}")</script>`), {
    waitUntil: "networkidle",
  });
  expect(page.isClosed()).toBe(false);
});

test("setContent may be called again and again, and waits for networkidle", async ({ page, expect }) => {
  for (let round = 0; round < 20; round++) await page.setContent(`<p>${round}</p>`);
  await page.setContent("<p>last</p>", { waitUntil: "networkidle" });
  expect(await page.textContent("p")).toBe("last");
});

test("setContent times out on a picture that never comes", async ({ page, site }) => {
  await page.goto(site.empty);
  await timesOut(page.setContent(`<img src="${site.reply({ hold: site.unique() })}">`, SHORT));
});

test("title and content work on text, XML and SVG documents", async ({ page, site, expect }) => {
  for (const [type, body] of [
    ["text/plain", "plain"],
    ["image/svg+xml", `<svg xmlns="http://www.w3.org/2000/svg"><text y="20">plain</text></svg>`],
  ]) {
    await page.goto(site.reply({ type, body }));
    expect([
      await page.title(),
      (await page.content()).includes("plain"),
      await page.getByText("plain").count(),
    ]).toEqual(["", true, 1]);
    expect((await page.screenshot()).length).toBeGreaterThan(100);
  }
});

test("a page's element named title or body does not fool reads", async ({ page, expect }) => {
  await page.setContent(
    `<title>real</title><img name="title"><img name="documentElement"><img name="body"><p>text</p>`,
  );
  expect([await page.title(), (await page.content()).includes("<p>text</p>")]).toEqual(["real", true]);
});

test("an exposed function works after setContent", async ({ page, expect }) => {
  await page.exposeFunction("add", (a, b) => a + b);
  await page.setContent("<p>new</p>");
  expect(await page.evaluate("add(1, 2)")).toBe(3);
});

test("frames tell of each navigation once", async ({ page, site, expect }) => {
  const urls = collect(page, "framenavigated", (frame) => frame.url());
  const inner = site.cross.blank("inner");
  const outer = site.html(iframe(inner));
  await page.goto(outer);
  expect(urls).toEqual([outer, inner]);
});

test("screenshots may be taken side by side, and during a navigation", async ({ page, site, expect }) => {
  await page.goto(site.html("<p>a</p>"));
  const shots = await Promise.all([0, 1, 2].map((x) => page.screenshot({ clip: { x, y: 0, width: 5, height: 5 } })));
  const [shot] = await Promise.all([page.screenshot().catch(() => page.screenshot()), page.goto(site.cross.empty)]);
  expect([...shots, shot].map((bytes) => bytes[1])).toEqual([80, 80, 80, 80]);
});
