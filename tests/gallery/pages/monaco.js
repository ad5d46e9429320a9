import * as monaco from "monaco-editor";
import { OLD_CODE, addField, readFrom } from "../kit/state.js";

// Nothing here needs the language services, which run in workers.
globalThis.MonacoEnvironment = { getWorker: () => new Worker("data:text/javascript,") };

for (const [name, editContext] of [
  ["Source", true],
  ["Script", false],
]) {
  const holder = addField(name, `<div class=editor style="overflow: hidden"></div>`);
  const editor = monaco.editor.create(holder, { value: OLD_CODE, language: "java", ariaLabel: name, editContext });
  readFrom(name, () => editor.getValue());
}
