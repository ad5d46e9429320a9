import "vuetify/dist/vuetify.css";
import { createVuetify } from "vuetify/dist/vuetify.esm.js";
import { aliases, mdi } from "vuetify/iconsets/mdi-svg";
import { createPage } from "../kit/vue.js";

createPage(
  {
    Save: `<v-btn @click="state.Save = true">Save</v-btn>`,
    Name: `<v-text-field label="Name" v-model="state.Name" />`,
    Notes: `<v-textarea label="Notes" rows="2" v-model="state.Notes" />`,
    Gift: `<v-checkbox label="Gift" v-model="state.Gift" />`,
    News: `<v-checkbox label="News" v-model="state.News" />`,
    Alerts: `<v-switch label="Alerts" v-model="state.Alerts" />`,
    Size: `<v-radio-group inline v-model="state.Size"><v-radio v-for="size in SIZES" :label="size" :value="size" /></v-radio-group>`,
    Stars: `<v-rating v-model="state.Stars" />`,
    Fruit: `<v-select label="Fruit" :items="FRUITS" v-model="state.Fruit" />`,
    Toppings: `<v-select label="Toppings" multiple :items="TOPPINGS" v-model="state.Toppings" />`,
    Room: `<v-autocomplete label="Room" :items="ROOMS" v-model="state.Room" />`,
    Floor: `<v-select label="Floor" :items="ROOMS" v-model="state.Floor" />`,
    City: `<v-autocomplete label="City" no-filter :items="cities" @update:search="search" v-model="state.City" />`,
    Volume: `<v-slider aria-label="Volume" step="1" v-model="state.Volume" />`,
    Guests: `<v-number-input label="Guests" v-model="state.Guests" />`,
    Code: `<v-otp-input v-model="state.Code" />`,
    Section: `<v-tabs v-model="state.Section"><v-tab v-for="tab in TABS" :value="tab">{{ tab }}</v-tab></v-tabs>`,
  },
  (fields) => `<v-app>${fields}</v-app>`,
)
  .use(createVuetify({ icons: { defaultSet: "mdi", aliases, sets: { mdi } } }))
  .mount("#app");
