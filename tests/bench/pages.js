import { PYTHON_DOCS } from "../support/python-docs.js";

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

const CATALOG = `<!doctype html><title>Catalog</title><table>${repeat(300, catalogRow).join("")}</table>`;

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
<output></output>`;

const framed = (host) => `<!doctype html><title>Frames</title><iframe></iframe>
<script>document.querySelector("iframe").src = "//${host}:" + location.port + "/counter"</script>`;

export const ROUTES = {
  "/form": FORM,
  "/catalog": CATALOG,
  "/workbench": WORKBENCH,
  "/same-site-frame": framed("127.0.0.1"),
  "/cross-site-frame": framed("localhost"),
  "/counter": `<!doctype html><input aria-label="Step"><button onclick="result.value = step.value">Apply</button>
    <output id="result"></output><script>const step = document.querySelector("input")</script>`,
  "/titled": `<!doctype html><script>document.title = "Page" + location.search</script>`,
  "/report": { body: "a,b\n1,2\n", type: "text/csv", headers: { "content-disposition": "attachment; filename=a.csv" } },
  "/python/": { folder: PYTHON_DOCS },
};
