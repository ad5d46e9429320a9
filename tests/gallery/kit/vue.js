import { createApp, reactive, ref } from "vue";
import * as data from "./state.js";

/** `controls` has a template for each field, in which `state`, `cities`, `search` and all of state.js are known. */
export function createPage(controls, wrap = (fields) => fields) {
  for (const name of Object.keys(controls)) data.state[name] = structuredClone(data.INITIAL[name]);
  const fields = Object.entries(controls).map(
    ([name, html]) => `<div role="group" aria-label="${name} field">${html}</div>`,
  );
  const cities = ref([]);
  const search = async (query) => (cities.value = await data.findCities(query));
  return createApp({
    template: wrap(`<div class="fields">${fields.join("")}</div>`),
    setup: () => ({ ...data, state: reactive(data.state), cities, search }),
  });
}
