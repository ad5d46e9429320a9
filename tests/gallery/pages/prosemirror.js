import "prosemirror-view/style/prosemirror.css";
import { exampleSetup } from "prosemirror-example-setup";
import { schema } from "prosemirror-schema-basic";
import { EditorState } from "prosemirror-state";
import { EditorView } from "prosemirror-view";
import { addField, readFrom } from "../kit/state.js";

const doc = schema.node(
  "doc",
  null,
  ["Old text", "Second line"].map((text) => schema.node("paragraph", null, schema.text(text))),
);
const plugins = exampleSetup({ schema, menuBar: false });
const view = new EditorView(addField("Article", "<div class=editor></div>"), {
  state: EditorState.create({ doc, plugins }),
});
readFrom("Article", () => view.state.doc.textBetween(0, view.state.doc.content.size, "\n", "\n"));
