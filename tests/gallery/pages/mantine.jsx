import "@mantine/core/styles.css";
import * as Mantine from "@mantine/core";
import { useState } from "react";
import { render } from "../kit/react.jsx";
import { FRUITS, PERIODS, ROOMS, SIZES, TABS, TOPPINGS, findCities } from "../kit/state.js";

const toggle =
  (Control) =>
  ({ name, value, set }) => <Control label={name} checked={value} onChange={(event) => set(event.target.checked)} />;
const text =
  (Control) =>
  ({ name, value, set }) => <Control label={name} value={value} onChange={(event) => set(event.target.value)} />;
const bound = ({ name, value, set }) => ({ label: name, value, onChange: set });

render(
  {
    Save: ({ set }) => <Mantine.Button onClick={() => set(true)}>Save</Mantine.Button>,
    Name: text(Mantine.TextInput),
    Notes: text(Mantine.Textarea),
    Gift: toggle(Mantine.Checkbox),
    News: ({ value, set }) => (
      <Mantine.Chip checked={value} onChange={set}>
        News
      </Mantine.Chip>
    ),
    Alerts: toggle(Mantine.Switch),
    Size: (field) => (
      <Mantine.Radio.Group {...bound(field)}>
        {SIZES.map((size) => (
          <Mantine.Radio key={size} value={size} label={size} />
        ))}
      </Mantine.Radio.Group>
    ),
    Period: ({ value, set }) => <Mantine.SegmentedControl data={PERIODS} value={value} onChange={set} />,
    Stars: ({ value, set }) => <Mantine.Rating value={value} onChange={set} />,
    Fruit: (field) => <Mantine.Select {...bound(field)} data={FRUITS} />,
    Toppings: (field) => <Mantine.MultiSelect {...bound(field)} data={TOPPINGS} />,
    Room: (field) => <Mantine.Select {...bound(field)} data={ROOMS} searchable limit={20} />,
    City(field) {
      const [cities, setCities] = useState([]);
      return (
        <Mantine.Select
          {...bound(field)}
          data={cities}
          searchable
          onSearchChange={(query) => findCities(query).then(setCities)}
        />
      );
    },
    Volume: ({ value, set }) => <Mantine.Slider thumbLabel="Volume" value={value} onChange={set} />,
    Guests: (field) => <Mantine.NumberInput {...bound(field)} />,
    Code: ({ value, set }) => <Mantine.PinInput length={6} value={value} onChange={set} />,
    Section: ({ value, set }) => (
      <Mantine.Tabs value={value} onChange={set}>
        <Mantine.Tabs.List>
          {TABS.map((tab) => (
            <Mantine.Tabs.Tab key={tab} value={tab}>
              {tab}
            </Mantine.Tabs.Tab>
          ))}
        </Mantine.Tabs.List>
      </Mantine.Tabs>
    ),
  },
  { wrap: (fields) => <Mantine.MantineProvider>{fields}</Mantine.MantineProvider> },
);
