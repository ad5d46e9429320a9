import { test } from "node:test";
import { createWorkspace } from "../support/tabshell.js";
import { killAndResume, ORDER } from "./killed-batch.js";

test("200 rows that are killed midway resume with nothing lost or doubled", async (context) =>
  killAndResume(await createWorkspace(context), ORDER.byFetch));
