import naive from "naive-ui";
import { createPage } from "../kit/vue.js";

createPage({
  Save: `<n-button @click="state.Save = true">Save</n-button>`,
  Name: `<n-input v-model:value="state.Name" />`,
  Notes: `<n-input type="textarea" v-model:value="state.Notes" />`,
  Gift: `<n-checkbox v-model:checked="state.Gift">Gift</n-checkbox>`,
  News: `<n-checkbox v-model:checked="state.News">News</n-checkbox>`,
  Alerts: `<n-switch aria-label="Alerts" v-model:value="state.Alerts" />`,
  Size: `<n-radio-group v-model:value="state.Size"><n-radio v-for="size in SIZES" :value="size" :label="size" /></n-radio-group>`,
  Period: `<n-radio-group v-model:value="state.Period"><n-radio-button v-for="period in PERIODS" :value="period" :label="period" /></n-radio-group>`,
  Fruit: `<n-select :options="asOptions(FRUITS)" v-model:value="state.Fruit" />`,
  Toppings: `<n-select multiple :options="asOptions(TOPPINGS)" v-model:value="state.Toppings" />`,
  Room: `<n-select filterable :options="asOptions(ROOMS)" v-model:value="state.Room" />`,
  Volume: `<n-slider v-model:value="state.Volume" />`,
  Guests: `<n-input-number v-model:value="state.Guests" />`,
  Code: `<n-input-otp @update:value="state.Code = $event.join('')" />`,
  Section: `<n-tabs v-model:value="state.Section"><n-tab v-for="tab in TABS" :name="tab" /></n-tabs>`,
})
  .use(naive)
  .mount("#app");
