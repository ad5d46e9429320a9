import "tom-select/dist/css/tom-select.css";
import TomSelect from "tom-select";
import { FRUITS, ROOMS, TOPPINGS, addField, findCities, readFrom } from "../kit/state.js";

const entries = (labels) => labels.map((text) => ({ text, value: text }));

document.querySelector("#app").className = "fields";
for (const [name, settings] of Object.entries({
  Fruit: { options: entries(FRUITS), items: ["Apple"], controlInput: null },
  Toppings: { options: entries(TOPPINGS), items: ["Basil"], maxItems: null },
  Room: { options: entries(ROOMS), plugins: ["dropdown_input"] },
  City: { load: (query, answer) => findCities(query).then(entries).then(answer) },
})) {
  const select = new TomSelect(
    addField(name, `<select aria-label=${name} ${name === "Toppings" ? "multiple" : ""}></select>`),
    settings,
  );
  readFrom(name, () => select.getValue());
}
