import Select from "react-select";
import AsyncSelect from "react-select/async";
import { render } from "../kit/react.jsx";
import { FRUITS, ROOMS, TOPPINGS, asOptions, findCities } from "../kit/state.js";

const single = ({ name, value, set }) => ({
  "aria-label": name,
  value: value && asOptions([value])[0],
  onChange: (option) => set(option.value),
});

render({
  Fruit: (field) => <Select {...single(field)} options={asOptions(FRUITS)} isSearchable={false} />,
  Toppings: ({ value, set }) => (
    <Select
      isMulti
      aria-label="Toppings"
      options={asOptions(TOPPINGS)}
      value={asOptions(value)}
      onChange={(options) => set(options.map((option) => option.value))}
    />
  ),
  Room: (field) => <Select {...single(field)} options={asOptions(ROOMS)} />,
  City: (field) => <AsyncSelect {...single(field)} loadOptions={(query) => findCities(query).then(asOptions)} />,
});
