import "codemirror5/lib/codemirror.css";
import CodeMirror from "codemirror5";
import "codemirror5/addon/edit/closebrackets.js";
import "codemirror5/mode/javascript/javascript.js";
import { OLD_CODE, addField, readFrom } from "../kit/state.js";

for (const name of ["Source", "Listing"]) {
  const value = OLD_CODE.repeat(name === "Listing" ? 500 : 1);
  const editor = CodeMirror(addField(name, "<div class=editor></div>"), {
    value,
    lineNumbers: true,
    autoCloseBrackets: true,
    screenReaderLabel: name,
  });
  editor.setSize(null, 220);
  readFrom(name, () => editor.getValue());
}
