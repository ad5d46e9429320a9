import ace from "ace-builds";
import "ace-builds/src-noconflict/mode-javascript.js";
import { OLD_CODE, addField, readFrom } from "../kit/state.js";

for (const name of ["Source", "Listing"]) {
  const value = OLD_CODE.repeat(name === "Listing" ? 500 : 1);
  const editor = ace.edit(addField(name, "<div class=editor></div>"), {
    value,
    mode: "ace/mode/javascript",
    useWorker: false,
  });
  readFrom(name, () => editor.getValue());
}
