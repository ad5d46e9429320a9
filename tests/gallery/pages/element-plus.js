import "element-plus/dist/index.css";
import ElementPlus from "element-plus";
import { createPage } from "../kit/vue.js";

const options = (labels) => `<el-option v-for="label in ${labels}" :key="label" :value="label" />`;

createPage({
  Save: `<el-button @click="state.Save = true">Save</el-button>`,
  Name: `<el-input aria-label="Name" v-model="state.Name" />`,
  Notes: `<el-input aria-label="Notes" type="textarea" v-model="state.Notes" />`,
  Gift: `<el-checkbox v-model="state.Gift" label="Gift" />`,
  News: `<el-checkbox-button v-model="state.News">News</el-checkbox-button>`,
  Alerts: `<el-switch aria-label="Alerts" v-model="state.Alerts" />`,
  Size: `<el-radio-group v-model="state.Size"><el-radio v-for="size in SIZES" :value="size">{{ size }}</el-radio></el-radio-group>`,
  Period: `<el-segmented v-model="state.Period" :options="PERIODS" />`,
  Stars: `<el-rate aria-label="Stars" v-model="state.Stars" />`,
  Fruit: `<el-select aria-label="Fruit" v-model="state.Fruit">${options("FRUITS")}</el-select>`,
  Toppings: `<el-select aria-label="Toppings" multiple v-model="state.Toppings">${options("TOPPINGS")}</el-select>`,
  Room: `<el-select-v2 aria-label="Room" filterable v-model="state.Room" :options="asOptions(ROOMS)" />`,
  Floor: `<el-select-v2 aria-label="Floor" v-model="state.Floor" :options="asOptions(ROOMS)" />`,
  City: `<el-select aria-label="City" filterable remote :remote-method="search" v-model="state.City">${options("cities")}</el-select>`,
  Volume: `<el-slider aria-label="Volume" v-model="state.Volume" />`,
  Guests: `<el-input-number aria-label="Guests" v-model="state.Guests" />`,
  Section: `<el-tabs v-model="state.Section"><el-tab-pane v-for="tab in TABS" :label="tab" :name="tab" /></el-tabs>`,
})
  .use(ElementPlus)
  .mount("#app");
