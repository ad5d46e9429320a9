// A page keeps what its library has reported in `state`, by field. The sweep knows a task for each field's name.

import "./page.css";

export const state = (globalThis.state = {});

export const FRUITS = ["Apple", "Banana", "Cherry pie", "Cherry", "Damson"];
export const TOPPINGS = ["Basil", "Cheese", "Olives", "Onion"];
export const SIZES = ["Small", "Medium", "Large"];
export const PERIODS = ["Daily", "Weekly", "Monthly"];
export const TABS = ["Profile", "Billing"];
export const CARDS = ["One", "Two", "Three", "Four", "Five"];
/** Long enough for a list to be virtual. */
export const ROOMS = Array.from({ length: 400 }, (_, index) => `Room ${index + 1}`);
export const OLD_CODE = "function old() {\n  return 1;\n}\n";

const CITIES = ["Lima", "Lisbon", "Lisbon Falls", "London", "Oslo"];

/** As a server would answer. */
export async function findCities(query) {
  await new Promise((resolve) => setTimeout(resolve, 300));
  return query ? CITIES.filter((city) => city.toLowerCase().includes(query.toLowerCase())) : [];
}

export const asOptions = (labels) => labels.map((label) => ({ label, value: label }));

export const INITIAL = {
  Save: false,
  Name: "Old name",
  Notes: "Old notes",
  Gift: false,
  News: true,
  Alerts: false,
  Bold: false,
  Size: "Small",
  Period: "Daily",
  Stars: 1,
  Fruit: "Apple",
  Toppings: ["Basil"],
  Room: null,
  Floor: null,
  City: null,
  Colour: null,
  Volume: 20,
  Guests: 2,
  Code: "",
  Section: "Profile",
  Details: false,
};

/** Adds a field's group to a page that has no framework, and gives the element inside it. */
export function addField(name, html) {
  const app = document.querySelector("#app");
  app.insertAdjacentHTML("beforeend", `<div role=group aria-label="${name} field">${html}</div>`);
  state[name] = INITIAL[name] ?? null;
  return app.lastElementChild.firstElementChild;
}

/** A field whose state is asked of the library each time. */
export function readFrom(name, get) {
  Object.defineProperty(state, name, { get, enumerable: true });
}

/** Fields of custom elements: `[name, html, event, read]` each. */
export function addElements(fields) {
  document.querySelector("#app").className = "fields";
  for (const [name, html, type, read] of fields) {
    const element = addField(name, html);
    element.addEventListener(type, (event) => (state[name] = read(element, event)));
  }
}

export const each = (items, html) => items.map(html).join("");
