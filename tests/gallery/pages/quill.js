import "quill/dist/quill.snow.css";
import Quill from "quill";
import { addField, readFrom } from "../kit/state.js";

const editorFor = (name) =>
  new Quill(addField(name, "<div><p>Old <b>text</b></p><p>Second line</p></div>"), { theme: "snow" });

const [article, headline] = [editorFor("Article"), editorFor("Headline")];
readFrom("Article", () => article.getText().slice(0, -1));
readFrom("Headline", () => headline.getFormat(0, 4).bold === true);
