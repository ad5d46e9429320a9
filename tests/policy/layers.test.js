import assert from "node:assert/strict";
import { mkdir, readFile, symlink } from "node:fs/promises";
import path from "node:path";
import { test } from "node:test";
import { REJECTED, origin, serverFor, sessionOf, workspaceWith } from "./support.js";

const SITE = "https://app.example.com";
const LOGINS = ["--profile", "work"];
const [allow, ask, deny] = ["allow", "ask", "deny"].map((access) => origin(SITE, { access }));
const denyAll = origin("default", { access: "deny" });

async function explain(workspace, args = [], url = `${SITE}/a?b`, options = {}) {
  const { stdout, stderr } = await workspace.run(["policy", "explain", url, "--json", ...args], options);
  assert.ok(JSON.parse(stdout).permissions, stdout + stderr);
  return JSON.parse(stdout).permissions;
}

// The answers are for access, evaluate, downloads, uploads, cookies, raw CDP and history.
const DENIED = "deny deny deny deny deny deny";
for (const [name, files, args, expected, url] of [
  ["a throwaway profile", {}, [], "allow allow allow allow allow allow allow"],
  ["a browser with logins", {}, LOGINS, "ask ask ask ask deny deny deny"],
  ["a standing approval", { config: allow }, LOGINS, "allow allow ask ask deny deny deny"],
  [
    "flags",
    {},
    [...LOGINS, "--allow-site", "**.example.com", "--allow", `uploads=${SITE}`, "--allow", "history=*"],
    "allow allow ask allow deny deny allow",
  ],
  [
    "raw CDP while another site is denied",
    {},
    ["--deny-site", "other.test"],
    "allow allow allow allow allow deny allow",
  ],
  [
    "the strictest matching rule",
    { config: allow + origin("https://*.example.com", { access: "deny" }) },
    [],
    `${DENIED} allow`,
  ],
  [
    "each field by itself",
    { config: origin("default", { uploads: "deny", downloads: "ask" }) + origin(SITE, { uploads: "allow" }) },
    [],
    "allow allow ask allow allow allow allow",
  ],
  [
    "a flag against the user's default",
    { config: denyAll },
    ["--allow-site", SITE],
    "allow allow allow allow allow deny allow",
  ],
  [
    "a flag against the user's ask",
    { config: ask },
    ["--allow-site", SITE],
    "allow allow allow allow allow deny allow",
  ],
  ["a flag against the user's deny", { config: deny }, ["--allow-site", SITE], `${DENIED} allow`],
  [
    "the user against the administrator",
    { requirements: denyAll, config: allow },
    ["--allow-site", SITE],
    `${DENIED} allow`,
  ],
  ["the administrator's allow", { requirements: allow }, LOGINS, "ask ask ask ask deny deny deny"],
  [
    "a project that would widen",
    { project: origin(SITE, { access: "allow", cookies: "allow" }) },
    LOGINS,
    "ask ask ask ask deny deny deny",
  ],
  ["a project that narrows", { project: ask, config: allow }, [], "ask ask ask ask ask deny allow"],
  [
    "history",
    { config: "[browser_use]\nallow_history_access = false" },
    [],
    "allow allow allow allow allow allow deny",
  ],
  [
    "the gate for raw CDP",
    { requirements: "[features]\nbrowser_use_full_cdp_access = false" },
    ["--allow", "cdp=*"],
    "allow allow allow allow allow deny allow",
  ],
  [
    "the gate for external browsers",
    { requirements: "[features]\nbrowser_use_external = false" },
    [],
    "allow allow allow allow allow allow allow",
  ],
  ["the gate for the isolated browser", { requirements: "[features]\nin_app_browser = false" }, [], `${DENIED} deny`],
  [
    "no approval of every site",
    {
      requirements: "[browser_use]\nallow_global_persistent_approval = false",
      config: origin("default", { access: "allow" }),
    },
    LOGINS,
    "ask ask ask ask deny deny deny",
  ],
  [
    "no standing approval",
    { requirements: origin(SITE, { persistent_approval: false }), config: allow },
    LOGINS,
    "ask ask ask ask deny deny deny",
  ],
  [
    "keys for the desktop",
    { config: '[computer_use]\ndefault_app_access = "deny"' },
    [],
    "allow allow allow allow allow allow allow",
  ],
  ["a flag that allows another site", {}, ["--allow-site", "other.test"], "ask ask ask ask ask deny allow"],
  ["a flag that allows every site", {}, ["--allow-site", "*"], "allow allow allow allow allow allow allow"],
  ["a flag for uploads elsewhere", {}, ["--allow", "uploads=other.test"], "allow allow allow ask allow allow allow"],
  ["a flag for raw CDP elsewhere", {}, [...LOGINS, "--allow", "cdp=other.test"], "ask ask ask ask deny deny deny"],
  [
    "a flag beside the user's own allow",
    { config: allow },
    ["--allow-site", "other.test"],
    "allow allow allow allow allow deny allow",
  ],
  ["a name below a denied localhost", {}, ["--deny-site", "localhost"], `${DENIED} allow`, "http://a.b.localhost:81"],
  ["a link-local address", {}, [], `${DENIED} allow`, "http://169.254.1.1"],
  ["a link-local address under a wildcard", {}, ["--allow-site", "*"], `${DENIED} allow`, "http://[fe80::1]"],
  [
    "a link-local address that is named",
    {},
    ["--allow-site", "169.254.1.1"],
    "allow allow allow allow allow deny allow",
    "http://169.254.1.1",
  ],
  ["another scheme", {}, [], `${DENIED} allow`, "chrome://settings"],
  ["a file outside the granted folders", {}, [], `${DENIED} allow`, "file:///etc/hostname"],
]) {
  test(`policy explain: ${name}`, async (t) => {
    const permissions = await explain(await workspaceWith(t, files), args, url);
    assert.equal(permissions.map(({ answer }) => answer).join(" "), expected);
  });
}

test("a flag that allows one site keeps tabs and fetch from the others, and the refusal says why", async (t) => {
  const [site, other] = [await serverFor(t), await serverFor(t)];
  const session = await sessionOf(await workspaceWith(t), ["--allow-site", site.origin]);
  await session.output(`await tab.goto("${site.empty}"); await fetch("${site.empty}")`);
  for (const call of ["tab.goto", "fetch"]) {
    const text = await session.refusal(`await ${call}("${other.empty}")`);
    assert.ok(text.includes(`once --allow-site ${site.origin} is given; --allow-site ${other.origin} would`), text);
  }
  assert.deepEqual(other.requests, []);
});

test("a file reads the same however it was saved, and an answer names its rule, file and line", async (t) => {
  const clean = `# Ours\n\n${deny}`;
  const workspace = await workspaceWith(t, { config: clean });
  const expected = await explain(workspace);
  const file = path.join(workspace.home, "config.toml");
  const rule = `browser_use.origins."${SITE}".access = "deny"`;
  assert.deepEqual(expected[0], { permission: "access", answer: "deny", rule, file, line: 4 });
  assert.ok(
    (await workspace.run(["policy", "explain", SITE])).stdout.startsWith(
      `access           deny   ${rule} in ${file}:4\n`,
    ),
  );
  const spellings = [SITE.toUpperCase(), `${SITE}/`, `${SITE}:443`, `${SITE}.`, ` ${SITE} `].map((site) =>
    clean.replace(SITE, site),
  );
  for (const text of [`\ufeff${clean}`, clean.replaceAll("\n", "\r\n"), clean.trimEnd(), ...spellings]) {
    await workspace.write({ [file]: text });
    assert.deepEqual(await explain(workspace), expected, JSON.stringify(text));
  }
});

for (const [name, files, where] of [
  ["a misspelt key", { config: `\n${origin(SITE, { acess: "deny" })}` }, /config\.toml:3: unknown field `acess`/],
  ["a misspelt table", { project: "[browseruse]" }, /tabshell\.toml:1: unknown field `browseruse`/],
  ["a wrong value", { requirements: origin(SITE, { access: "no" }) }, /requirements\.toml:2: unknown variant `no`/],
  ["broken syntax", { config: "\r\n[browser_use\r\n" }, /config\.toml:2: /],
  [
    "a pattern with a path",
    { config: `\n${origin(`${SITE}/admin`, { access: "deny" })}` },
    /config\.toml:2: .* is not a site pattern/,
  ],
  [
    "a key of the administrator's",
    { project: "[features]\nbrowser_use = true" },
    /tabshell\.toml:2: .* only in the requirements/,
  ],
  ["bytes that are not text", { config: Buffer.from([0xff, 0xfe, 0]) }, /cannot read .*config\.toml/],
]) {
  test(`${name} is a wrong configuration, and nothing runs`, async (t) => {
    const workspace = await workspaceWith(t, files);
    for (const args of [[], ["eval", "-"], ["mcp"], ["policy", "explain", SITE]]) {
      const { status, stdout, stderr } = await workspace.run(args, { input: "console.log('ran')" });
      assert.deepEqual([status, stdout], [2, ""], args.join(" "));
      assert.match(stderr, where);
      assert.doesNotMatch(stderr, REJECTED);
    }
  });
}

test("requirements that are named but missing, and flags that are malformed, are wrong calls", async (t) => {
  const workspace = await workspaceWith(t);
  assert.equal((await workspace.run([], { env: { TABSHELL_REQUIREMENTS: "absent.toml" } })).status, 2);
  for (const args of [
    ["--deny-site", "ftp://a.test"],
    ["--deny-site", "a.test,b.test"],
    ["--allow-site", "a*.test"],
    ["--allow", "cookies"],
    ["--allow", "files=*"],
  ]) {
    assert.equal((await workspace.run(args)).status, 2, args.join(" "));
  }
});

test("a gate that is off leaves cells running, without a browser", async (t) => {
  const workspace = await workspaceWith(t, { requirements: "allow_browser_and_computer_use = false" });
  const { status, stdout, stderr } = await workspace.run([], { input: "console.log(1); await browser.tabs.new()" });
  assert.deepEqual([status, stdout], [1, "1\n"]);
  assert.match(stderr, /turned off by allow_browser_and_computer_use = false in .*requirements\.toml:1/);
});

test("a lasting session takes no cell under rules that it does not have", async (t) => {
  const workspace = await workspaceWith(t);
  assert.equal((await workspace.run(["eval", "1", "--deny-site", "a.test"])).stdout, "1\n");
  assert.equal((await workspace.run(["eval", "2"])).stdout, "2\n");
  assert.match((await workspace.run(["eval", "3", "--deny-site", "b.test"])).stderr, /without --deny-site b\.test/);
  await workspace.write({ "tabshell.toml": deny });
  const { status, stderr } = await workspace.run(["eval", "4"]);
  assert.equal(status, 2);
  assert.match(stderr, /without the rules that are now in .*tabshell\.toml/);
});

test("a project's file holds below it, and no script can change one", async (t) => {
  const workspace = await workspaceWith(t);
  await workspace.write({ "rules/shared.toml": deny, "inner/tabshell.toml": ask });
  await symlink("rules/shared.toml", path.join(workspace.cwd, "tabshell.toml"));
  const cwd = path.join(workspace.cwd, "deep/below");
  await mkdir(cwd, { recursive: true });
  assert.equal((await explain(workspace, [], SITE, { cwd }))[0].answer, "deny");
  const session = await sessionOf(workspace, ["--allow-write", "."]);
  for (const file of [
    "tabshell.toml",
    "rules/shared.toml",
    "inner/tabshell.toml",
    "deep/tabshell.toml",
    "deep/TABSHELL.toml",
  ]) {
    await session.refusal(`await page.screenshot({ path: "${file}", type: "png" })`);
  }
  for (const call of [
    "rm('tabshell.toml')",
    "rename('tabshell.toml', 'old')",
    "rename('rules', 'old')",
    "rm('rules', { recursive: true })",
    "rm('inner', { recursive: true })",
  ]) {
    await session.refusal(`await (await import("node:fs/promises")).${call}`);
  }
  assert.equal(await readFile(path.join(workspace.cwd, "tabshell.toml"), "utf8"), deny);
});

test("a file outside the granted folders is refused, by each way to it", async (t) => {
  const [workspace, server] = [await workspaceWith(t), await serverFor(t)];
  const outside = path.join(workspace.root, "outside.js");
  await workspace.write({
    [outside]: "document.title = 'PRIVATE'",
    "page.html": `<script src="../outside.js"></script><iframe src="../outside.js"></iframe>`,
  });
  await symlink(outside, path.join(workspace.cwd, "link.js"));
  const session = await sessionOf(workspace);
  await session.output(`await tab.goto("${server.html("<input type=file>")}")`);
  for (const file of ["../outside.js", "link.js"]) {
    await session.refusal(`await page.setInputFiles("input", "${file}")`);
    await session.refusal(`await import("./${file}")`);
    await session.refusal(`await tab.goto("file://${workspace.cwd}/${file}")`);
  }
  const shown = await session.output(
    `await tab.goto("file://${workspace.cwd}/page.html"); (await tab.title()) + (await page.domSnapshot())`,
  );
  assert.match(shown, /^(?!.*PRIVATE).*iframe/s);
});
