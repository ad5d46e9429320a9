import Sortable from "sortablejs";
import { CARDS, addField, each, readFrom } from "../kit/state.js";

const cards = `<ul class=cards>${each(CARDS, (card) => `<li class=card data-id=${card}>${card}</li>`)}</ul>`;

document.querySelector("#app").className = "fields";
for (const [name, forceFallback] of [
  ["Cards", true],
  ["Queue", false],
]) {
  const list = new Sortable(addField(name, cards), { animation: 150, forceFallback });
  readFrom(name, () => list.toArray());
}

const open = addField("Board", `${cards}<br><ul class=cards aria-label=Done></ul>`);
const [, done] = [open, open.parentElement.lastElementChild].map(
  (list) => new Sortable(list, { group: "board", animation: 150, forceFallback: true }),
);
readFrom("Board", () => done.toArray());
