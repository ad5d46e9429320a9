// `tabshell extension`, and how doctor tells the broken layer.

import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { copyFile, link, mkdir, readdir, readFile, rename, rm, symlink, writeFile } from "node:fs/promises";
import path from "node:path";
import { test } from "node:test";
import { exitOf } from "../runtime/support.js";
import { binary, createWorkspace } from "../support/tabshell.js";
import { createProfile, eventually, startBrowser, startWithExtension } from "./users-browser.js";

const MANIFEST = "NativeMessagingHosts/tabshell.native_host.json";

/** The code of the first failure, or "ok". */
async function diagnose(workspace, options) {
  const { status, stdout } = await workspace.run(["doctor", "--browser", "chrome", "--json"], options);
  const failed = JSON.parse(stdout).checks.find(({ ok }) => !ok);
  assert.equal(status, failed ? 1 : 0);
  return failed?.error.code ?? "ok";
}

test("the host is registered with each browser found, and only tabshell's own files are removed", async (context) => {
  const workspace = await createWorkspace(context);
  const base = workspace.env.XDG_CONFIG_HOME;
  const none = await workspace.run(["extension", "install"]);
  assert.deepEqual([none.status, /no profile of Chrome/.test(none.stderr)], [2, true]);

  const browsers = ["google-chrome", "chromium", "microsoft-edge", "BraveSoftware/Brave-Browser", "net.imput.helium"];
  const other = path.join(base, "chromium/NativeMessagingHosts/other.json");
  await Promise.all(browsers.map((folder) => mkdir(path.join(base, folder), { recursive: true })));
  await workspace.write({ [other]: "{}" });
  const { manifests, extension } = JSON.parse((await workspace.run(["extension", "install", "--json"])).stdout);
  assert.deepEqual(
    manifests,
    browsers.map((folder) => path.join(base, folder, MANIFEST)),
  );
  assert.equal(extension, path.join(workspace.home, "extension"));

  await workspace.run(["extension", "uninstall", "--user-data-dir", path.join(base, "chromium")]);
  assert.deepEqual([manifests[0], manifests[1], extension].map(existsSync), [true, false, true]);
  for (let round = 0; round < 2; round++) assert.equal((await workspace.run(["extension", "uninstall"])).status, 0);
  assert.deepEqual([...manifests, extension, other].filter(existsSync), [other]);
});

test("Beta, snap and flatpak profiles are found too", { skip: process.platform !== "linux" }, async (context) => {
  const workspace = await createWorkspace(context);
  const folders = [
    "config/google-chrome-beta",
    "snap/chromium/common/chromium",
    ".var/app/com.google.Chrome/config/google-chrome",
  ].map((folder) => path.join(workspace.root, folder));
  await Promise.all(folders.map((folder) => mkdir(folder, { recursive: true })));
  const { stdout } = await workspace.run(["extension", "install"], { env: { HOME: workspace.root } });
  assert.ok(folders.every((folder) => existsSync(path.join(folder, MANIFEST))));
  assert.deepEqual(stdout.match(/(?<=a snap or a flatpak.*--browser ).*/g), folders.slice(1));
});

test("doctor names each broken layer in turn", async (context) => {
  const workspace = await createWorkspace(context);
  assert.equal(await diagnose(workspace), "no-browser");
  await mkdir(path.join(workspace.env.XDG_CONFIG_HOME, "google-chrome"), { recursive: true });
  assert.equal(await diagnose(workspace), "host-missing");

  const profile = await createProfile(workspace);
  const install = () => workspace.run(["extension", "install", "--user-data-dir", profile.folder]);
  await install();
  assert.equal(await diagnose(workspace), "not-running");
  await writeFile(path.join(profile.folder, MANIFEST), JSON.stringify({ path: "/gone" }));
  assert.equal(await diagnose(workspace), "host-stale");
  await install();

  const bare = startBrowser(workspace, profile);
  await eventually(async () => (await readdir(profile.folder)).includes("SingletonLock"));
  assert.equal(await diagnose(workspace), "no-extension");
  await bare.close();

  const manifest = path.join(workspace.home, "extension/manifest.json");
  await writeFile(manifest, JSON.stringify({ ...JSON.parse(await readFile(manifest)), version: "0.0.1" }));
  const outdated = startBrowser(workspace, profile, { flags: [`--load-extension=${path.dirname(manifest)}`] });
  await eventually(async () => (await diagnose(workspace)) === "version-mismatch");
  await outdated.close();

  const { host } = await startWithExtension(workspace);
  assert.equal(await diagnose(workspace), "ok");
  assert.match((await workspace.run(["doctor"])).stdout, /ok +chrome +the extension answers in chrome:\w{8}/);
  process.kill(host, "SIGSTOP");
  assert.equal(await diagnose(workspace), "socket-unreachable");
});

test("the host outlives an upgrade behind a link, and a move is reported with its fix", async (context) => {
  const workspace = await createWorkspace(context);
  const [first, second, command] = ["1.0/tabshell", "2.0/tabshell", "it's $bin/tabshell"].map((name) =>
    path.join(workspace.root, name),
  );
  await Promise.all([first, second, command].map((file) => mkdir(path.dirname(file))));
  await link(binary, first).catch(() => copyFile(binary, first));
  await symlink(first, command);
  const { host } = await startWithExtension(workspace, { command });

  await rename(first, second);
  await rm(command);
  const moved = await workspace.run(["doctor", "--browser", "chrome"], { command: second });
  assert.match(moved.stdout, /where tabshell no longer is\n.*tabshell extension install/);

  await symlink(second, command);
  process.kill(host, "SIGKILL");
  await exitOf(host);
  await eventually(async () => (await diagnose(workspace, { command })) === "ok");
});
