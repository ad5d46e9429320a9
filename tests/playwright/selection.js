import { readdir } from "node:fs/promises";
import path from "node:path";

/**
 * The topics to run, as `{ topic, names, cases, contextOptions, makesContexts, spoilsContext }`. CASE_TOPIC narrows them to a comma-separated list of file
 * names in cases/, and CASE_NAME to the cases whose name matches a regular expression.
 */
export async function selectTopics({ CASE_TOPIC, CASE_NAME = "" } = process.env) {
  const files = await readdir(new URL("cases/", import.meta.url));
  const topics = CASE_TOPIC?.split(",") ?? files.map((file) => path.basename(file, ".js"));
  const pattern = new RegExp(CASE_NAME, "i");
  const selected = [];
  for (const topic of topics) {
    const { cases, contextOptions, makesContexts, spoilsContext } = await import(`./cases/${topic}.js`);
    const names = [...cases.keys()].filter((name) => pattern.test(name));
    if (names.length > 0) selected.push({ topic, names, cases, contextOptions, makesContexts, spoilsContext });
  }
  if (selected.length === 0) throw new Error(`No case matches CASE_NAME=${CASE_NAME}`);
  return selected;
}
