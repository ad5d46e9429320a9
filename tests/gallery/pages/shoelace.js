import "@shoelace-style/shoelace/dist/themes/light.css";
import "@shoelace-style/shoelace/dist/shoelace.js";
import { FRUITS, PERIODS, SIZES, TABS, TOPPINGS, addElements, each } from "../kit/state.js";

// A value may have no spaces.
const options = (labels) =>
  each(labels, (label) => `<sl-option value="${label.replace(" ", "_")}">${label}</sl-option>`);
const radios = (tag, labels) =>
  `<sl-radio-group value=${labels[0]}>${each(labels, (label) => `<${tag} value=${label}>${label}</${tag}>`)}</sl-radio-group>`;
const value = (element) => element.value;
const checked = (element) => element.checked;

addElements([
  ["Save", `<sl-button>Save</sl-button>`, "click", () => true],
  ["Name", `<sl-input label=Name value="Old name"></sl-input>`, "sl-input", value],
  ["Notes", `<sl-textarea label=Notes value="Old notes"></sl-textarea>`, "sl-input", value],
  ["Gift", `<sl-checkbox>Gift</sl-checkbox>`, "sl-change", checked],
  ["News", `<sl-checkbox checked>News</sl-checkbox>`, "sl-change", checked],
  ["Alerts", `<sl-switch>Alerts</sl-switch>`, "sl-change", checked],
  ["Size", radios("sl-radio", SIZES), "sl-change", value],
  ["Period", radios("sl-radio-button", PERIODS), "sl-change", value],
  ["Stars", `<sl-rating label=Stars value=1></sl-rating>`, "sl-change", value],
  ["Fruit", `<sl-select label=Fruit value=Apple>${options(FRUITS)}</sl-select>`, "sl-change", value],
  ["Toppings", `<sl-select label=Toppings multiple value=Basil>${options(TOPPINGS)}</sl-select>`, "sl-change", value],
  ["Volume", `<sl-range label=Volume value=20></sl-range>`, "sl-change", value],
  ["Guests", `<sl-input label=Guests type=number value=2></sl-input>`, "sl-input", (element) => element.valueAsNumber],
  [
    "Section",
    `<sl-tab-group>${each(TABS, (tab) => `<sl-tab slot=nav panel=${tab}>${tab}</sl-tab><sl-tab-panel name=${tab}></sl-tab-panel>`)}</sl-tab-group>`,
    "sl-tab-show",
    (_, event) => event.detail.name,
  ],
  ["Details", `<sl-details summary=Details>More</sl-details>`, "sl-show", () => true],
]);
