import Aura from "@primeuix/themes/aura";
import AutoComplete from "primevue/autocomplete";
import Button from "primevue/button";
import Checkbox from "primevue/checkbox";
import PrimeVue from "primevue/config";
import InputNumber from "primevue/inputnumber";
import InputOtp from "primevue/inputotp";
import InputText from "primevue/inputtext";
import Listbox from "primevue/listbox";
import MultiSelect from "primevue/multiselect";
import RadioButton from "primevue/radiobutton";
import Rating from "primevue/rating";
import Select from "primevue/select";
import SelectButton from "primevue/selectbutton";
import Slider from "primevue/slider";
import ToggleSwitch from "primevue/toggleswitch";
import { createPage } from "../kit/vue.js";

const VIRTUAL = `:options="ROOMS" :virtualScrollerOptions="{ itemSize: 38 }" placeholder="Choose"`;

const app = createPage({
  Save: `<PButton label="Save" @click="state.Save = true" />`,
  Name: `<PInputText aria-label="Name" v-model="state.Name" />`,
  Gift: `<PCheckbox binary aria-label="Gift" v-model="state.Gift" />`,
  News: `<PCheckbox binary aria-label="News" v-model="state.News" />`,
  Alerts: `<PToggleSwitch aria-label="Alerts" v-model="state.Alerts" />`,
  Size: `<label v-for="size in SIZES"><PRadioButton name="size" :value="size" v-model="state.Size" /> {{ size }}</label>`,
  Period: `<PSelectButton :options="PERIODS" v-model="state.Period" />`,
  Stars: `<PRating v-model="state.Stars" />`,
  Fruit: `<PSelect aria-label="Fruit" :options="FRUITS" v-model="state.Fruit" />`,
  Toppings: `<PMultiSelect aria-label="Toppings" :options="TOPPINGS" v-model="state.Toppings" />`,
  Room: `<PSelect aria-label="Room" filter ${VIRTUAL} v-model="state.Room" />`,
  Floor: `<PSelect aria-label="Floor" ${VIRTUAL} v-model="state.Floor" />`,
  City: `<PAutoComplete aria-label="City" :suggestions="cities" @complete="search($event.query)" @option-select="state.City = $event.value" />`,
  Colour: `<PListbox aria-label="Colour" :options="['Red', 'Green', 'Blue']" v-model="state.Colour" />`,
  Volume: `<PSlider aria-label="Volume" v-model="state.Volume" />`,
  Guests: `<PInputNumber aria-label="Guests" v-model="state.Guests" />`,
  Code: `<PInputOtp :length="6" v-model="state.Code" />`,
});
const components = {
  AutoComplete,
  Button,
  Checkbox,
  InputNumber,
  InputOtp,
  InputText,
  Listbox,
  MultiSelect,
  RadioButton,
  Rating,
  Select,
  SelectButton,
  Slider,
  ToggleSwitch,
};
for (const [name, component] of Object.entries(components)) app.component(`P${name}`, component);
app.use(PrimeVue, { theme: { preset: Aura } }).mount("#app");
