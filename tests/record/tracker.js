// A small issue tracker to record on. Tests change `site` to make it refuse, or to rename what it shows.

import { text } from "node:stream/consumers";
import { startServer } from "../support/server.js";

export async function startTracker() {
  const usual = { title: "Title", create: "Create", refusal: null, needsLogin: false };
  const site = { ...usual, issues: [], signIns: 0, reset: () => Object.assign(site, usual) };
  const send = (response, body, status = 200, headers = {}) =>
    response.writeHead(status, { "content-type": "text/html", ...headers }).end(`<!doctype html>${body}`);
  const redirect = (response, location, headers) => send(response, "", 303, { location, ...headers });
  const form = (
    error = "",
  ) => `<nav aria-label="All"><a href="/">Issues</a></nav><nav aria-label="Here"><a href="/">Issues${site.issues.length ? ` <b>${site.issues.length}</b>` : ""}</a></nav>
    ${error && `<p class="alert alert-danger">${error}</p>`}
    <form method="post" action="/issues"><label>${site.title} <input name="title" required maxlength="40"></label>
    <label>Owner <input name="owner" pattern="[a-z]*"></label>
    <button type="button">Preview</button> <button class="primary">${site.create}</button></form>
    <script>fetch("/presence", { method: "POST" })</script>`;
  const isSignedIn = (request) => request.headers.cookie?.includes("user=");

  const server = await startServer({
    "/": (request, response) =>
      site.needsLogin && !isSignedIn(request) ? redirect(response, "/login") : send(response, form()),
    "/presence": "",
    async "/login"(request, response) {
      if (isSignedIn(request)) return redirect(response, "/");
      const fields = `<label>User <input name="user"></label><label>Password <input type="password" name="word"></label>`;
      if (request.method === "GET")
        return send(response, `<form method="post">${fields}<button>Sign in</button></form>`);
      const given = new URLSearchParams(await text(request));
      site.signIns++;
      redirect(response, "/", { "set-cookie": `user=${given.get("user")}; Max-Age=3600` });
    },
    async "/issues"(request, response) {
      const title = new URLSearchParams(await text(request)).get("title");
      if (site.refusal === "status") return send(response, "No", 403);
      if (site.refusal === "form" || title === "Spam") return send(response, form("That title is taken"));
      const id = site.issues.push(title);
      const shown = `<p class="message success">Issue ${id} was created as "${title}" at ${Date.now()}</p><h1>${title} #${id}</h1>`;
      if (site.refusal === "flash") site.issues.pop();
      server.routes[`/issues/${id}`] = site.refusal === "flash" ? form("The disk is full") : shown;
      redirect(response, `/issues/${id}`);
    },
  });
  return { server, site };
}

/** Runs the cells in a new session, records them, and gives what `record` printed. */
export async function recordCells(workspace, name, cells, flags = []) {
  const REF = `globalThis.ref = async (name) => tab.ref(new RegExp('"' + name + '".*? (e[0-9]+)').exec(await tab.snapshot())[1]);`;
  const opening = `globalThis.tab = await browser.tabs.new(); globalThis.page = tab.playwright; ${REF}`;
  for (const [index, cell] of cells.entries()) {
    const ran = await workspace.run(["eval", "--session", name, index === 0 ? opening + cell : cell]);
    if (ran.status !== 0) throw new Error(ran.stderr);
  }
  return workspace.run(["record", name, "--session", name, ...flags]);
}
