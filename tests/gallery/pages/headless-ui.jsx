import * as Ui from "@headlessui/react";
import { useState } from "react";
import { render } from "../kit/react.jsx";
import { FRUITS, ROOMS, SIZES, TOPPINGS, findCities } from "../kit/state.js";

const toggle =
  (Control) =>
  ({ name, value, set }) => (
    <Ui.Field>
      <Control
        checked={value}
        onChange={set}
        style={{ display: "inline-block", width: 20, height: 20, border: "1px solid" }}
      />
      <Ui.Label>{name}</Ui.Label>
    </Ui.Field>
  );
const choice =
  (labels, multiple) =>
  ({ name, value, set }) => (
    <Ui.Listbox value={value} onChange={set} multiple={multiple}>
      <Ui.ListboxButton aria-label={name}>{String(value)}</Ui.ListboxButton>
      <Ui.ListboxOptions anchor="bottom" className="popup">
        {labels.map((label) => (
          <Ui.ListboxOption key={label} value={label}>
            {label}
          </Ui.ListboxOption>
        ))}
      </Ui.ListboxOptions>
    </Ui.Listbox>
  );
const search = (find, initial) =>
  function Search({ name, value, set }) {
    const [options, setOptions] = useState(initial);
    return (
      <Ui.Combobox value={value} onChange={set}>
        <Ui.ComboboxInput aria-label={name} onChange={async (event) => setOptions(await find(event.target.value))} />
        <Ui.ComboboxOptions anchor="bottom" className="popup">
          {options.map((option) => (
            <Ui.ComboboxOption key={option} value={option}>
              {option}
            </Ui.ComboboxOption>
          ))}
        </Ui.ComboboxOptions>
      </Ui.Combobox>
    );
  };

render({
  Gift: toggle(Ui.Checkbox),
  Alerts: toggle(Ui.Switch),
  Size: ({ value, set }) => (
    <Ui.RadioGroup value={value} onChange={set}>
      {SIZES.map((size) => (
        <Ui.Radio key={size} value={size}>
          {size}{" "}
        </Ui.Radio>
      ))}
    </Ui.RadioGroup>
  ),
  Fruit: choice(FRUITS, false),
  Toppings: choice(TOPPINGS, true),
  Room: search((query) => ROOMS.filter((room) => room.includes(query)), ROOMS),
  City: search(findCities, []),
});
