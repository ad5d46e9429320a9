// Shows what is controlled, and lets the user stop it.

const select = (/** @type {string} */ selector) => /** @type {HTMLElement} */ (document.querySelector(selector));
const press = (/** @type {Press} */ button) => () => chrome.runtime.sendMessage(button);

/** Strings among the children stay text. @param {string} tag @param {object} properties @param {(Node | string)[]} children */
function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

/** @param {TabStatus} status */
async function rowsOf({ id, isOwn, step }) {
  const tab = await chrome.tabs.get(id).catch(() => null);
  if (!tab) return [];
  const show = () =>
    Promise.all([chrome.tabs.update(id, { active: true }), chrome.windows.update(tab.windowId, { focused: true })]);
  const address = tab.url || tab.pendingUrl || "";
  const title = element("button", { className: "tab", title: address, onclick: show }, tab.title || address);
  const release = element("button", { className: "release", onclick: press({ release: id }) }, "Release");
  const row = element("li", {}, title, element("small", {}, isOwn ? "opened by it" : "your tab"), release);
  if (step === null) return [row];
  const done = element("button", { onclick: press({ done: id }) }, "Done");
  return [row, element("li", { className: "step" }, element("span", {}, `The script asks you: ${step}`), done)];
}

/** @param {SessionStatus} session */
async function sectionOf({ name, color, tabs }) {
  const rows = (await Promise.all(tabs.map(rowsOf))).flat();
  const note = element("small", {}, "No tabs");
  const heading = element("h2", { style: `--group: ${color}` }, name);
  return element("section", {}, heading, rows.length > 0 ? element("ul", {}, ...rows) : note);
}

/** @param {number} count @param {boolean} isStopped */
function summarize(count, isStopped) {
  if (isStopped) return "Stopped. No session can use this browser until you resume.";
  if (count === 0) return "No tab is being controlled.";
  return count === 1 ? "1 tab is being controlled." : `${count} tabs are being controlled.`;
}

async function render() {
  const { profile } = await chrome.storage.local.get();
  const { sessions = [], isStopped = false, problem } = await chrome.storage.session.get();
  const shown = problem ? [] : sessions;
  select("main").replaceChildren(...(await Promise.all(shown.map(sectionOf))));
  select("#profile").textContent = `chrome:${profile}`;
  select("#summary").textContent = problem
    ? `Not connected. ${problem} Run “tabshell doctor --browser chrome”.`
    : summarize(shown.flatMap(({ tabs }) => tabs).length, isStopped);
  select("#stop").hidden = isStopped || shown.length === 0;
  select("#resume").hidden = !isStopped || Boolean(problem);
}

let rendered = render();
const renderAgain = () => (rendered = rendered.then(render));
chrome.storage.session.onChanged.addListener(renderAgain);
chrome.tabs.onUpdated.addListener(renderAgain);
select("#stop").onclick = press("stop");
select("#resume").onclick = press("resume");
