import { readFileSync } from "node:fs";
import { PYTHON_DOCS } from "../support/python-docs.js";
import { BATCH_ROWS } from "./batch.js";
import { CATALOG_ROWS } from "./families.js";
import { DOWNLOAD_BYTES } from "./wide.js";

const repeat = (count, make) => Array.from({ length: count }, (_, index) => make(index));

export const FIELD_LABELS = repeat(20, (index) => `Field ${String(index).padStart(2, "0")}`);

// Pages report trusted events only, so that a contender that merely imitates input gets a wrong result.
const REPORTER = `<script>
  let events = [];
  const report = (event, text) => void (event.isTrusted && events.push(text));
  const takeEvents = () => events.splice(0).join("|");
</script>`;

const FORM = `<!doctype html><title>Order form</title>${REPORTER}
<h1>Order</h1>
<button name="Add to basket" onclick="report(event, 'click')">Add to basket</button>
<label>Note <input name="Note"></label>
<form onsubmit="event.preventDefault(); report(event, [...new FormData(this).values()].join())">
  ${FIELD_LABELS.map((label) => `<div><label>${label} <input name="${label}"></label></div>`).join("")}
  <button name="Send">Send</button>
</form>
<script>
  const note = document.querySelector("[name=Note]");
  note.addEventListener("input", () => (events = [note.value]));
</script>`;

const catalogRow = (row) => `<tr data-row="${row}">
  <td><a href="#${row}" data-row="${row}" title="Details ${row}." data-testid="link-${row}">Product ${row}.</a>
  <td><label>Quantity ${row}. <input data-row="${row}" placeholder="Amount ${row}." value="${row}"></label>
  <td><img alt="Photo ${row}." data-row="${row}">
  <td><span><template shadowrootmode="open"><b class="badge" data-row="${row}">New</b></template></span>`;

const catalog = (rows) => `<table>${repeat(rows, catalogRow).join("")}</table>`;

/** The index of Python's manual: 1.7 MB, with 17,000 links. */
const INDEX = /<body>([^]*)<\/body>/.exec(readFileSync(`${PYTHON_DOCS}/genindex-all.html`, "utf8"))[1];

/** Prices of which a hundred change in every frame. `churn()` gives the page's own time for 20,000 changes. */
const ticker = (isRunning) => `<div id="prices">${repeat(1000, (price) => `<b>${price}</b> `).join("")}</div><script>
  let changes = 0;
  const cells = [...prices.children];
  function change(count) {
    while (count--) Object.assign(cells[++changes % cells.length], { textContent: changes % 900 + 100, title: changes });
  }
  const tick = () => (change(100), requestAnimationFrame(tick));
  if (${isRunning}) tick();
  async function churn() {
    const start = performance.now();
    for (let batch = 0; batch < 200; batch++) await change(100);
    return performance.now() - start;
  }
</script>`;

const ANIMATION = `<canvas id="dial" width="40" height="40"></canvas><script>
  (function draw(time = 0) {
    Object.assign(dial.getContext("2d"), { fillStyle: "hsl(" + (time % 360) + " 50% 50%)" }).fillRect(0, 0, 40, 40);
    requestAnimationFrame(draw);
  })();
</script>`;

const WORKBENCH = `<!doctype html><title>Workbench</title>${REPORTER}
<style>body { margin: 0; height: 2000px } #pad, #source, #bin { width: 200px; height: 50px; background: tan }</style>
<div id="pad" onclick="report(event, event.clientX + ',' + event.clientY)"></div>
${repeat(2, (side) => `<button onmouseenter="report(event, 'over ${side}')">Side ${side}</button>`).join("")}
<button ondblclick="report(event, 'double')">Open</button>
<label><input type="checkbox" onchange="report(event, this.checked)"> Gift</label>
<label>Size <select>${repeat(50, (size) => `<option value="v${size}">Size ${size}`).join("")}</select></label>
<input aria-label="Message">
<input aria-label="Key" onkeydown="report(event, event.key)">
<input aria-label="Attachment" type="file">
<div id="source" draggable="true">Parcel</div>
<div id="bin" ondragover="event.preventDefault()" ondrop="report(event, 'drop')">Bin</div>
<button onclick="report(event, prompt('Name?'))">Ask</button>
<a href="/titled" target="_blank">Help</a>
<a href="/report">Report</a>
<a href="/archive">Archive</a>
<output></output>`;

const framed = (host, path = "/counter", size = 300) => `<!doctype html><title>Frames</title>
<iframe width="${size}" height="${size / 2}"></iframe>
<script>document.querySelector("iframe").src = "//${host}:" + location.port + "${path}"</script>`;

const pathOfShop = (shop) => {
  const get = { summary: `Orders of shop${shop}.` };
  return [`/echo/shop${shop}`, { get: { ...get, responses: { 200: { description: "The orders." } } } }];
};
const API = {
  openapi: "3.0.3",
  info: { title: "Shops", version: "1" },
  paths: Object.fromEntries(repeat(BATCH_ROWS, pathOfShop)),
};
const SWAGGER_UI = `<!doctype html><link rel="stylesheet" href="/swagger-ui/swagger-ui.css"><div id="ui"></div>
  <script src="/swagger-ui/swagger-ui-bundle.js"></script>
  <script>SwaggerUIBundle({ url: "/openapi.json", dom_id: "#ui", validatorUrl: null })</script>`;

const entry = (number) => `<p>Entry ${number}: ${"some words of a long log, ".repeat(8)}`;

const attachment = (name) => ({ "content-disposition": `attachment; filename=${name}` });

export const ROUTES = {
  "/form": FORM,
  "/form-in-catalog": FORM + catalog(10 * CATALOG_ROWS),
  "/form-in-index": FORM + INDEX.replaceAll(/<script[^]*?<\/script>/g, ""),
  "/form-in-ticker": FORM + ticker(true),
  "/form-in-stopped-ticker": FORM + ticker(false),
  "/form-in-animation": FORM + ANIMATION,
  "/catalog": `<!doctype html><title>Catalog</title>${catalog(CATALOG_ROWS)}`,
  "/workbench": WORKBENCH,
  "/same-site-frame": framed("127.0.0.1"),
  "/cross-site-frame": framed("localhost"),
  "/deep-frames": framed("one.localhost", "/deeper-frames", 600),
  "/deeper-frames": framed("two.localhost", "/cross-site-frame", 450),
  "/counter": `<!doctype html><input aria-label="Step"><button onclick="result.value = step.value">Apply</button>
    <output id="result"></output><script>const step = document.querySelector("input")</script>`,
  "/titled": `<!doctype html><script>document.title = "Page" + location.search</script>`,
  "/report": { body: "a,b\n1,2\n", type: "text/csv", headers: attachment("a.csv") },
  "/archive": (_, response) => response.writeHead(200, attachment("a.bin")).end(Buffer.alloc(DOWNLOAD_BYTES)),
  "/ten-megabytes": `<!doctype html><title>Log</title>${repeat(45_000, entry).join("")}<p>The last entry`,
  "/swagger-ui": SWAGGER_UI,
  "/swagger-ui/": { folder: `${import.meta.dirname}/node_modules/swagger-ui-dist` },
  "/openapi.json": { type: "application/json", body: JSON.stringify(API) },
  "/python/": { folder: PYTHON_DOCS },
};
