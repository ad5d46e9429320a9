// The library without its default feature, `cli`.
import assert from "node:assert/strict";
import { test } from "node:test";
import { command } from "./cargo.js";

const WITHOUT_CLI = ["--locked", "--package", "tabshell", "--no-default-features"];
const COMMAND_ONLY = ["axum", "clap", "clap_complete", "csv", "indicatif", "rmcp", "rustyline"];

async function commandOnlyCrates(args) {
  const tree = await command("cargo", ["tree", "--edges", "no-dev", "--prefix", "none", ...args]);
  const crates = new Set(tree.match(/^\S+/gm));
  return COMMAND_ONLY.filter((name) => crates.has(name));
}

test("a host that turns `cli` off compiles none of the command's dependencies", async () => {
  assert.deepEqual(await commandOnlyCrates(["--locked", "--package", "tabshell"]), COMMAND_ONLY);
  assert.deepEqual(await commandOnlyCrates(WITHOUT_CLI), []);
});

test("the library compiles without `cli`, and without a warning", async () => {
  await command("cargo", ["clippy", ...WITHOUT_CLI, "--lib", "--", "--deny", "warnings"]);
});
