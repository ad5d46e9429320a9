// No request reaches a denied site. Each route is then taken to an allowed twin, which shows that the route works and
// that the browser has had its chance.

import assert from "node:assert/strict";
import { createSocket } from "node:dgram";
import { EventEmitter, once } from "node:events";
import { createServer } from "node:http";
import { test } from "node:test";
import { startWithPort } from "../chrome/users-browser.js";
import { origin, serverFor, sessionOf, workspaceWith } from "./support.js";

/** Counts requests and even bare connections, and emits the path of each request. */
async function startTarget(context, host = "127.0.0.1") {
  const target = Object.assign(new EventEmitter(), { contacts: 0 });
  const server = createServer((request, response) => {
    target.contacts++;
    target.emit(request.url);
    response.writeHead(200, { "content-type": "text/html", connection: "close" }).end("<h1>Private</h1>");
  });
  server.on("connection", () => target.contacts++);
  server.on("upgrade", (request, socket) => (target.emit(request.url), socket.destroy()));
  await once(server.listen(0, "127.0.0.1"), "listening");
  context.after(() => (server.close(), server.closeAllConnections()));
  const { port } = server.address();
  return Object.assign(target, { port, origin: `http://${host}:${port}` });
}

const script = (code) => `<body><script>${code}</script>`;
const fetching = (url) => `fetch("${url}", { mode: "no-cors" })`;
const reachesFrom = (session, url) =>
  session.output(`await page.evaluate(() => ${fetching(url)}.then(() => true, () => false))`).then(JSON.parse);
const speculation = (kind, url) =>
  `<script type=speculationrules>{"${kind}": [{"urls": ["${url}"], "eagerness": "immediate"}]}</script>`;

/** Each gives the HTML of a page that goes for `url`. */
const ROUTES = {
  redirect: (url, site) => script(`location = "${site.redirect(url)}"`),
  "redirect of a resource": (url, site) => `<img src="${site.redirect(url)}">`,
  "meta refresh": (url) => `<meta http-equiv=refresh content="0;url=${url}">`,
  script: (url) => script(`location = "${url}"`),
  link: (url) => `<a href="${url}">a</a>${script("document.links[0].click()")}`,
  download: (url) => `<a download href="${url}">a</a>${script("document.links[0].click()")}`,
  form: (url) => `<form method=post action="${url}"></form>${script("document.forms[0].submit()")}`,
  "pop-up": (url) => script(`open("${url}")`),
  "pop-up without opener": (url) => script(`open("${url}", "", "noopener")`),
  frame: (url) => `<iframe src="${url}"></iframe>`,
  "frame in a cross-site frame": (url, site) =>
    `<iframe src="${site.cross.html(`<iframe src="${url}">` + "</iframe>")}"></iframe>`,
  image: (url) => `<img src="${url}">`,
  fetch: (url) => script(fetching(url)),
  beacon: (url) => script(`navigator.sendBeacon("${url}")`),
  worker: (url, site) => script(`new Worker("${site.script(fetching(url))}")`),
  "shared worker": (url, site) => script(`new SharedWorker("${site.script(fetching(url))}")`),
  "service worker": (url, site) => script(`navigator.serviceWorker.register("${site.script(fetching(url))}")`),
  socket: (url) => script(`new WebSocket("${url.replace("http", "ws")}")`),
  "socket of a worker": (url, site) =>
    script(`new Worker("${site.script(`new WebSocket("${url.replace("http", "ws")}")`)}")`),
  prefetch: (url) => `<link rel=preconnect href="${url}"><link rel=prefetch href="${url}">`,
  "speculative prefetch": (url) => speculation("prefetch", url),
};

const POLICIES = {
  "a flag": ({ denied }) => ({ args: ["--deny-site", denied.origin] }),
  "a default of deny": ({ allowed, site }) => ({
    config:
      origin("default", { access: "deny" }) +
      [allowed, site, site.cross].map((it) => origin(it.origin, { access: "allow" })).join(""),
  }),
};

for (const [name, policyFor] of Object.entries(POLICIES)) {
  test(`no route reaches a site that is denied by ${name}`, async (t) => {
    const [site, allowed, denied] = [await serverFor(t), await startTarget(t), await startTarget(t)];
    const { args, ...files } = policyFor({ site, allowed, denied });
    // A session that guards files makes no speculative prefetch at all.
    const session = await sessionOf(await workspaceWith(t, files), ["--allow", "send_files=*", ...(args ?? [])]);
    const visit = (url) => session.js(`await (await browser.tabs.new()).goto("${url}", { waitUntil: "commit" })`);

    for (const [route, html] of Object.entries(ROUTES)) {
      await t.test(route, { timeout: 60_000 }, async () => {
        const [path, before] = [`/${site.unique()}`, denied.contacts];
        const arrival = once(allowed, path);
        for (const target of [denied, allowed]) await visit(site.html(html(target.origin + path, site)));
        await arrival;
        assert.equal(denied.contacts, before);
        await session.output(
          "for (const { id } of (await browser.tabs.list()).slice(1)) await (await browser.tabs.get(id)).close().catch(() => {})",
        );
      });
    }

    await t.test("the script is told the rule, by whichever way it gets there", async () => {
      const rule = args ? `--deny-site ${denied.origin}` : 'default_origin_policy.access = "deny" in ';
      assert.ok((await session.refusal(`await tab.goto("${denied.origin}")`)).includes(rule));
      assert.ok((await session.refusal(`await tab.goto("${site.redirect(denied.origin)}")`)).includes(rule));
      await session.refusal("await page.content()");
      await session.refusal("await tab.reload()");
      await session.output(`await tab.goto("${site.empty}")`);
      await session.refusal("await tab.back()");
      await session.js("await Promise.all([page.waitForEvent('framenavigated'), page.evaluate(() => history.back())])");
      await session.refusal("await tab.title()");
      const { notices } = await session.js(`await tab.goto("${site.html(`<img src="${denied.origin}/a.png">`)}")`);
      assert.ok(notices.includes(`a request to ${denied.origin} was denied by`) && notices.includes(rule), notices);
    });

    await t.test("other spellings of its address are denied too, for the script and for the page", async () => {
      const hosts = [
        "127.1",
        "0x7f.0.0.1",
        "2130706433",
        "0177.0.0.1",
        "127.0.0.1.",
        "[::ffff:127.0.0.1]",
        "１２７。0。0。1",
      ];
      const urls = [...hosts, `127.0.0.1:${allowed.port}@127.0.0.1`].map((host) => `HTTP://${host}:${denied.port}/`);
      for (const url of urls) await session.refusal(`await tab.goto("${url}")`);
      const tryEach = "(urls) => Promise.allSettled(urls.map((url) => fetch(url, { mode: 'no-cors' })))";
      await session.output(`await page.evaluate(${tryEach}, ${JSON.stringify(urls)})`);
      const wrapped = ["view-source:", "blob:", "filesystem:", "jar:"].map((scheme) => `${scheme}${denied.origin}/`);
      for (const url of [
        ...wrapped,
        "javascript:1",
        "chrome://version",
        "about:version",
        `ftp://127.0.0.1:${denied.port}/`,
      ]) {
        await session.refusal(`await tab.goto("${url}")`);
      }
    });
    assert.equal(denied.contacts, 0);
  });
}

test("a name is denied with its subdomains and its trailing dot, within what every layer allows", async (t) => {
  const [site, shared, outside] = [await serverFor(t), await startTarget(t), await startTarget(t)];
  const onlyLocalhost = origin("default", { access: "deny" }) + origin("http://**.localhost:*", { access: "allow" });
  const workspace = await workspaceWith(t, {
    requirements: onlyLocalhost + origin("http://**.bank.localhost:*", { access: "deny" }),
  });
  const allowed = [`localhost:${site.port}`, `*.localhost:${shared.port}`, outside.origin].flatMap((it) => [
    "--allow-site",
    it,
  ]);
  const session = await sessionOf(workspace, ["--deny-site", "*", ...allowed]);
  await session.output(`await tab.goto("${site.cross.empty}")`);
  const reaches = (host, { port }) => reachesFrom(session, `http://${host}:${port}/`);

  for (const host of ["bank.localhost", "www.bank.localhost", "BANK.localhost.", "localhost", "127.0.0.1"]) {
    assert.equal(await reaches(host, shared), false, host);
  }
  for (const host of ["127.0.0.1", "a.localhost"]) assert.equal(await reaches(host, outside), false, host);
  assert.deepEqual([shared.contacts, outside.contacts], [0, 0]);
  for (const host of ["notbank.localhost", "bank.other.localhost."])
    assert.equal(await reaches(host, shared), true, host);
});

for (const [name, rulesFor] of Object.entries({
  "by name": ({ denied }) => ["--deny-site", "**.bank.test", "--deny-site", denied.origin],
  "by default": ({ site }) =>
    ["*.shop.test", site.origin, `*.localhost:${site.port}`].reduce(
      (flags, open) => [...flags, "--allow-site", open],
      ["--deny-site", "*"],
    ),
})) {
  test(`the environment's proxy carries the open sites, and none that is denied ${name}`, async (t) => {
    const [site, proxy, denied] = [await serverFor(t), await serverFor(t), await startTarget(t)];
    const env = { http_proxy: proxy.origin, no_proxy: "" };
    const session = await sessionOf(await workspaceWith(t), rulesFor({ site, denied }), { env });
    await session.output(`await tab.goto("${site.empty}")`);
    for (const url of ["http://www.shop.test/", site.on("a.localhost").empty]) {
      assert.ok(await reachesFrom(session, url), url);
    }
    for (const url of ["http://bank.test/", "http://www.BANK.test./", denied.origin]) {
      assert.ok(!(await reachesFrom(session, url)), url);
    }
    const carried = proxy.requests.map(({ host }) => host).filter((host) => /\.test|localhost|^127/.test(host));
    assert.deepEqual([carried, denied.contacts], [["www.shop.test"], 0]);
  });
}

test("an address that is denied on every port is denied in its IPv6 form, and a name in punycode", async (t) => {
  const [site, target] = [await serverFor(t), await startTarget(t)];
  const denials = ["--deny-site", "127.0.0.1", "--deny-site", "bücher.localhost"];
  const session = await sessionOf(await workspaceWith(t), denials);
  await session.output(`await tab.goto("${site.cross.empty}")`);
  for (const host of ["[::ffff:127.0.0.1]", "xn--bcher-kva.localhost", "BÜCHER.localhost"]) {
    await session.refusal(`await tab.goto("http://${host}:${target.port}/")`);
    assert.ok(!(await reachesFrom(session, `http://${host}:${target.port}/`)), host);
  }
  assert.equal(target.contacts, 0);
  assert.ok(await reachesFrom(session, `http://bucher.localhost:${target.port}/`));
});

test("WebRTC sends no packet while a site is denied", async (t) => {
  const stun = createSocket("udp4");
  await once(stun.bind(0, "127.0.0.1"), "listening");
  t.after(() => stun.close());
  const session = await sessionOf(await workspaceWith(t), ["--deny-site", "bank.localhost"]);
  const gathering = session.output(`await page.evaluate(async () => {
    const peer = new RTCPeerConnection({ iceServers: [{ urls: "stun:127.0.0.1:${stun.address().port}" }] });
    const gathered = new Promise((resolve) => (peer.onicecandidate = ({ candidate }) => candidate || resolve("done")));
    peer.createDataChannel("");
    await peer.setLocalDescription();
    return gathered;
  })`);
  assert.equal(await Promise.race([gathering, once(stun, "message").then(() => "a packet")]), "done");
});

test("in a browser that is attached by URL, requests are stopped", async (t) => {
  const [site, denied, workspace] = [await serverFor(t), await serverFor(t), await workspaceWith(t)];
  const { socket } = await startWithPort(workspace);
  const session = await workspace.mcp(["--browser", socket, "--allow-site", site.origin, "--deny-site", denied.origin]);
  await session.output("const tab = await browser.tabs.new()");
  await session.output(
    `await tab.goto("${site.html(`<img src="${denied.empty}"><iframe src="${denied.empty}"></iframe>`)}")`,
  );
  assert.match((await session.js(`await tab.goto("${site.redirect(denied.empty)}")`)).text, /denied by --deny-site/);
  assert.match((await session.js(`await tab.goto("${site.cross.empty}")`)).text, /a browser that holds logins/);
  assert.deepEqual(denied.requests, []);
});
