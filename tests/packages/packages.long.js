import { test } from "node:test";
import { jobs } from "./jobs.js";
import { checkJob } from "./support.js";

for (const [name, job] of Object.entries(jobs)) {
  test(`as under Node.js: ${name}`, (context) => checkJob(context, import.meta.dirname, job));
}
