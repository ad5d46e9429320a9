import { collect, createTopic, during, result } from "../helpers.js";

export const { cases, test } = createTopic();

/** Opens `window.socket`, whose events are noted in `window.result`. */
function connect(page, url, protocols = []) {
  return page.evaluate(
    ([url, protocols]) => {
      window.result = [];
      const socket = (window.socket = Object.assign(new WebSocket(url, protocols), { binaryType: "arraybuffer" }));
      socket.onopen = () => window.result.push(`open ${socket.protocol}`.trim());
      socket.onmessage = ({ data }) => window.result.push(data.byteLength ? `${new Uint8Array(data)}` : data);
      socket.addEventListener("close", ({ code, reason }) => window.result.push(`close ${code} ${reason}`.trim()));
    },
    [url, protocols],
  );
}

const send = (page, data) => page.evaluate((it) => window.socket.send(it.map ? new Uint8Array(it) : it), data);
const sees = (page, expect, lines) => expect.poll(() => result(page), { timeout: 15_000 }).toEqual(lines);

test("a socket tells of its frames and its end", async ({ page, site, expect }) => {
  await page.goto(site.empty);
  const seen = [];
  page.on("websocket", (socket) => {
    const note = (way) => (frame) => seen.push(`${way} ${frame.payload.toString("hex")}`);
    socket.on("framesent", note("sent")).on("framereceived", note("received"));
  });
  const socket = await during(page.waitForEvent("websocket"), () => connect(page, site.socket));
  await sees(page, expect, ["open", "hello"]);
  await during(
    socket.waitForEvent("framereceived", ({ payload }) => payload !== "hello"),
    () => send(page, [1, 255]),
  );
  await during(socket.waitForEvent("close"), () => send(page, "bye"));
  expect(seen).toEqual(["received hello", "sent 01ff", "received 01ff", "sent bye"]);
  expect([socket.url(), socket.isClosed()]).toEqual([site.socket, true]);
});

test("a refused socket tells of its error", async ({ page, site, expect }) => {
  await page.goto(site.empty);
  const error = new Promise((resolve) => page.on("websocket", (socket) => socket.on("socketerror", resolve)));
  await connect(page, site.socket.replace("/socket", "/nothing"));
  // Through the extension, the browser does not say why.
  expect(await error).toMatch(/400|gives no reason/);
});

test("a route stands in for the server", async ({ page, site, expect, toBytes }) => {
  const real = collect(page, "websocket");
  let asked;
  await page.routeWebSocket("**/socket", (route) => {
    asked = [route.url(), route.protocols()];
    route.onMessage((message) => {
      if (message === "end") return route.close({ code: 3001, reason: "done" });
      route.send(typeof message === "string" ? message.toUpperCase() : toBytes([...message].reverse()));
    });
  });
  await page.goto(site.empty);
  await connect(page, "/socket", ["chat"]);
  await sees(page, expect, ["open chat"]);
  for (const message of ["tea", [1, 2], "end"]) await send(page, message);
  await sees(page, expect, ["open chat", "TEA", "2,1", "close 3001 done"]);
  expect([asked, real]).toEqual([[site.socket, ["chat"]], []]);
});

test("a route changes what passes between the page and its server", async ({ page, site, expect }) => {
  await page.routeWebSocket(/socket/, (route) => {
    const server = route.connectToServer();
    route.onMessage((message) => message !== "blocked" && server.send(message.replace("tea", "coffee")));
  });
  await page.goto(site.empty);
  await connect(page, site.socket, ["one", "two"]);
  await sees(page, expect, ["open two", "hello"]);
  for (const message of ["blocked", "tea", "bye"]) await send(page, message);
  await sees(page, expect, ["open two", "hello", "coffee", "close 4000 asked"]);
});

test("a socket that no route wants reaches its server", async ({ page, site, expect }) => {
  await page.routeWebSocket("**/other", () => {});
  await page.goto(site.empty);
  await connect(page, site.socket);
  await sees(page, expect, ["open", "hello"]);
  await send(page, [7]);
  await sees(page, expect, ["open", "hello", "7"]);
  await page.evaluate(() => window.socket.close(3002, "enough"));
  await sees(page, expect, ["open", "hello", "7", "close 3002 enough"]);
});

test("a route hears the page close its socket, or leave", async ({ page, site, expect }) => {
  const closes = [];
  await page.routeWebSocket("**/socket", (route) => route.onClose((code, reason) => closes.push([code, reason])));
  await page.goto(site.empty);
  for (const end of [() => page.evaluate(() => window.socket.close(3003, "mine")), () => page.reload()]) {
    await connect(page, site.socket);
    await sees(page, expect, ["open"]);
    await end();
  }
  await expect
    .poll(() => closes.slice(0, 2))
    .toEqual([
      [3003, "mine"],
      [undefined, undefined],
    ]);
});
