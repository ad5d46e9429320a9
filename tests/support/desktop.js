// A desktop of a test's own: a display, message buses and a window manager, on which real applications run.

import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdir, readFile, writeFile } from "node:fs/promises";
import path from "node:path";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";

/** It starts no service by itself, so nothing is left behind. */
const BUS_CONFIG = (socket) => `<busconfig>
  <type>session</type>
  <listen>unix:path=${socket}</listen>
  <policy context="default"><allow own="*"/><allow send_destination="*"/><allow receive_sender="*"/></policy>
</busconfig>`;

/** Openbox keeps a window of this name over all others. */
export const ON_TOP = "on-top";

const firstLine = async (child) => (await once(createInterface(child.stdout), "line"))[0];

/** Starts one for a workspace, and ends it with that. Pass its `env` to tabshell. */
export async function startDesktop(workspace, manager = "openbox") {
  const desktop = new Desktop(path.join(workspace.root, "desktop"));
  workspace.defer(() => desktop.close());
  // Its programs are in groups of their own, which Ctrl-C does not reach.
  for (const signal of ["SIGINT", "SIGTERM"]) process.once(signal, () => desktop.close().then(() => process.exit(1)));
  await desktop.start(manager);
  return desktop;
}

class Desktop {
  #children = [];

  constructor(folder) {
    this.folder = folder;
    const bus = `unix:path=${folder}/bus`;
    this.env = {
      ...{
        DBUS_SESSION_BUS_ADDRESS: bus,
        DBUS_SYSTEM_BUS_ADDRESS: bus,
        AT_SPI_BUS_ADDRESS: undefined,
        NO_AT_BRIDGE: undefined,
      },
      ...{ HOME: folder, XDG_RUNTIME_DIR: folder, XDG_CONFIG_HOME: folder, XDG_DATA_HOME: folder },
      ...{
        WAYLAND_DISPLAY: undefined,
        XDG_SESSION_TYPE: "x11",
        XDG_CURRENT_DESKTOP: "",
        LC_ALL: "C.UTF-8",
        LANGUAGE: "",
      },
      ...{ GSETTINGS_BACKEND: "memory", GIO_USE_VFS: "local", GSK_RENDERER: "cairo", QT_XCB_GL_INTEGRATION: "none" },
      QT_LINUX_ACCESSIBILITY_ALWAYS_ON: "1",
    };
  }

  async start(manager) {
    await mkdir(this.folder, { mode: 0o700 });
    await writeFile(`${this.folder}/bus.conf`, BUS_CONFIG(`${this.folder}/bus`));
    const screen = ["-screen", "0", "1280x900x24"];
    this.env.DISPLAY = `:${await firstLine(this.open("Xvfb", "-displayfd", "1", "-noreset", "-nolisten", "tcp", ...screen))}`;
    await firstLine(this.open("dbus-daemon", `--config-file=${this.folder}/bus.conf`, "--print-address"));
    this.open("/usr/libexec/at-spi-bus-launcher", "--launch-immediately");
    await Promise.all([
      manager === "openbox" ? this.#startOpenbox() : this.#startManager(manager),
      this.waitForName("org.a11y.Bus"),
    ]);
  }

  async #startManager(command) {
    this.open(command);
    // This fails until there is a window manager.
    while (!(await this.run("xdotool", "get_num_desktops").catch(() => ""))) await sleep(50);
  }

  async #startOpenbox() {
    const rule = `<application name="${ON_TOP}"><layer>above</layer><decor>no</decor></application></applications>`;
    const usual = await readFile("/etc/xdg/openbox/rc.xml", "utf8");
    await writeFile(`${this.folder}/rc.xml`, usual.replace("</applications>", rule));
    this.manager = this.open("openbox", "--config-file", "rc.xml", "--startup", "echo ready");
    await firstLine(this.manager);
  }

  /** Starts a program, and returns its ChildProcess. `ended` resolves with its status and all that it printed. */
  open(command, ...args) {
    const env = { ...process.env, ...this.env };
    const child = spawn(command, args, { env, cwd: this.folder, detached: true, stdio: ["pipe", "pipe", "ignore"] });
    let stdout = "";
    child.stdout.setEncoding("utf8").on("data", (text) => (stdout += text));
    child.ended = once(child, "close").then(([status]) => ({ status, stdout }));
    child.end = () => (killGroup(child), child.ended);
    this.#children.push(child);
    return child;
  }

  /** Runs a tool to its end, and returns what it printed. */
  async run(command, ...args) {
    return (await promisify(execFile)(command, args, { env: { ...process.env, ...this.env } })).stdout.trim();
  }

  waitForName(name) {
    return this.run("gdbus", "wait", "--session", name);
  }

  /** The id of a program's window, once it shows. */
  async windowOf(child) {
    return Number(await this.run("xdotool", "search", "--sync", "--onlyvisible", "--limit", "1", "--pid", child.pid));
  }

  /** Applications that tabshell started end with the display. */
  async close() {
    for (const child of this.#children.toReversed()) await child.end();
  }
}

/** Xvfb must clear its socket away, while an application may be stopped, or ask about unsaved work. */
function killGroup(child) {
  if (child.exitCode === null && child.signalCode === null) {
    process.kill(-child.pid, child.spawnfile === "Xvfb" ? "SIGTERM" : "SIGKILL");
  }
}
