import { HeadingNode, QuoteNode, registerRichText } from "@lexical/rich-text";
import { $createParagraphNode, $createTextNode, $getRoot, createEditor } from "lexical";
import { addField, readFrom } from "../kit/state.js";

const editor = createEditor({ nodes: [HeadingNode, QuoteNode] });
editor.setRootElement(addField("Article", "<div class=editor contenteditable role=textbox aria-label=Article></div>"));
registerRichText(editor);
editor.update(() => {
  for (const text of ["Old text", "Second line"])
    $getRoot().append($createParagraphNode().append($createTextNode(text)));
});
readFrom("Article", () =>
  editor.read(() =>
    $getRoot()
      .getChildren()
      .map((block) => block.getTextContent())
      .join("\n"),
  ),
);
