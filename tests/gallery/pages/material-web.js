import "@material/web/all.js";
import { FRUITS, SIZES, TABS, addElements, each } from "../kit/state.js";

const option = (label) => `<md-select-option value="${label}"><div slot=headline>${label}</div></md-select-option>`;
const value = (element) => element.value;
const checked = (_, event) => event.target.checked;

addElements([
  ["Save", `<md-filled-button>Save</md-filled-button>`, "click", () => true],
  ["Name", `<md-outlined-text-field label=Name value="Old name"></md-outlined-text-field>`, "input", value],
  [
    "Notes",
    `<md-filled-text-field type=textarea label=Notes value="Old notes"></md-filled-text-field>`,
    "input",
    value,
  ],
  ["Gift", `<md-checkbox aria-label=Gift></md-checkbox>`, "change", checked],
  ["News", `<md-checkbox aria-label=News checked></md-checkbox>`, "change", checked],
  ["Alerts", `<md-switch aria-label=Alerts></md-switch>`, "change", (element) => element.selected],
  ["Bold", `<md-filter-chip label=Bold></md-filter-chip>`, "click", (element) => element.selected],
  [
    "Size",
    `<div role=radiogroup>${each(SIZES, (size) => `<label><md-radio name=size aria-label=${size} value=${size}></md-radio> ${size}</label>`)}</div>`,
    "change",
    (_, event) => event.target.value,
  ],
  ["Fruit", `<md-outlined-select label=Fruit>${each(FRUITS, option)}</md-outlined-select>`, "change", value],
  ["Volume", `<md-slider aria-label=Volume value=20></md-slider>`, "change", value],
  [
    "Section",
    `<md-tabs>${each(TABS, (tab) => `<md-primary-tab>${tab}</md-primary-tab>`)}</md-tabs>`,
    "change",
    (element) => TABS[element.activeTabIndex],
  ],
]);
