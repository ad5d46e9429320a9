import { javascript } from "@codemirror/lang-javascript";
import { EditorView, basicSetup } from "codemirror";
import { OLD_CODE, addField, readFrom } from "../kit/state.js";

for (const name of ["Source", "Listing"]) {
  const parent = addField(name, "<div class=editor></div>");
  const doc = OLD_CODE.repeat(name === "Listing" ? 500 : 1);
  const view = new EditorView({ parent, doc, extensions: [basicSetup, javascript()] });
  readFrom(name, () => view.state.doc.toString());
}
