import "@ionic/core/css/core.css";
import { initialize } from "@ionic/core/components";
import { defineCustomElement as alert } from "@ionic/core/components/ion-alert.js";
import { defineCustomElement as button } from "@ionic/core/components/ion-button.js";
import { defineCustomElement as checkbox } from "@ionic/core/components/ion-checkbox.js";
import { defineCustomElement as inputOtp } from "@ionic/core/components/ion-input-otp.js";
import { defineCustomElement as input } from "@ionic/core/components/ion-input.js";
import { defineCustomElement as radioGroup } from "@ionic/core/components/ion-radio-group.js";
import { defineCustomElement as radio } from "@ionic/core/components/ion-radio.js";
import { defineCustomElement as range } from "@ionic/core/components/ion-range.js";
import { defineCustomElement as segmentButton } from "@ionic/core/components/ion-segment-button.js";
import { defineCustomElement as segment } from "@ionic/core/components/ion-segment.js";
import { defineCustomElement as selectOption } from "@ionic/core/components/ion-select-option.js";
import { defineCustomElement as select } from "@ionic/core/components/ion-select.js";
import { defineCustomElement as textarea } from "@ionic/core/components/ion-textarea.js";
import { defineCustomElement as toggle } from "@ionic/core/components/ion-toggle.js";
import { FRUITS, PERIODS, SIZES, TOPPINGS, addElements, each } from "../kit/state.js";

initialize();
for (const define of [
  alert,
  button,
  checkbox,
  input,
  inputOtp,
  radio,
  radioGroup,
  range,
  segment,
  segmentButton,
  select,
  selectOption,
  textarea,
  toggle,
])
  define();

const options = (labels) => each(labels, (label) => `<ion-select-option value="${label}">${label}</ion-select-option>`);
const value = (element) => element.value;
const checked = (element) => element.checked;

addElements([
  ["Save", `<ion-button>Save</ion-button>`, "click", () => true],
  ["Name", `<ion-input label=Name value="Old name"></ion-input>`, "ionInput", value],
  ["Notes", `<ion-textarea label=Notes value="Old notes"></ion-textarea>`, "ionInput", value],
  ["Gift", `<ion-checkbox>Gift</ion-checkbox>`, "ionChange", checked],
  ["News", `<ion-checkbox checked>News</ion-checkbox>`, "ionChange", checked],
  ["Alerts", `<ion-toggle>Alerts</ion-toggle>`, "ionChange", checked],
  [
    "Size",
    `<ion-radio-group value=Small>${each(SIZES, (size) => `<ion-radio value=${size}>${size}</ion-radio>`)}</ion-radio-group>`,
    "ionChange",
    value,
  ],
  [
    "Period",
    `<ion-segment value=Daily>${each(PERIODS, (period) => `<ion-segment-button value=${period}>${period}</ion-segment-button>`)}</ion-segment>`,
    "ionChange",
    value,
  ],
  [
    "Fruit",
    `<ion-select label=Fruit value=Apple interface=popover>${options(FRUITS)}</ion-select>`,
    "ionChange",
    value,
  ],
  ["Colour", `<ion-select label=Colour>${options(["Red", "Green", "Blue"])}</ion-select>`, "ionChange", value],
  ["Toppings", `<ion-select label=Toppings multiple value=Basil>${options(TOPPINGS)}</ion-select>`, "ionChange", value],
  ["Volume", `<ion-range aria-label=Volume value=20></ion-range>`, "ionChange", value],
  ["Code", `<ion-input-otp length=6></ion-input-otp>`, "ionInput", value],
]);
