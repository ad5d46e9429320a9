import * as Mui from "@mui/material";
import { useState } from "react";
import { render } from "../kit/react.jsx";
import { FRUITS, ROOMS, SIZES, TABS, TOPPINGS, findCities } from "../kit/state.js";

const toggle =
  (Control) =>
  ({ name, value, set }) => (
    <Mui.FormControlLabel label={name} control={<Control checked={value} onChange={(_, checked) => set(checked)} />} />
  );
const Text = ({ name, value, set, ...more }) => (
  <Mui.TextField fullWidth label={name} value={value} onChange={(event) => set(event.target.value)} {...more} />
);
const items = (labels) =>
  labels.map((label) => (
    <Mui.MenuItem key={label} value={label}>
      {label}
    </Mui.MenuItem>
  ));
const Search = ({ name, value, set, ...more }) => (
  <Mui.Autocomplete
    value={value}
    onChange={(_, chosen) => set(chosen)}
    renderInput={(input) => <Mui.TextField {...input} label={name} />}
    {...more}
  />
);

render({
  Save: ({ set }) => <Mui.Button onClick={() => set(true)}>Save</Mui.Button>,
  Name: Text,
  Notes: (field) => <Text {...field} multiline />,
  Gift: toggle(Mui.Checkbox),
  News: toggle(Mui.Checkbox),
  Alerts: toggle(Mui.Switch),
  Bold: ({ value, set }) => (
    <Mui.ToggleButton value="bold" selected={value} onChange={() => set(!value)}>
      Bold
    </Mui.ToggleButton>
  ),
  Size: ({ value, set }) => (
    <Mui.RadioGroup row value={value} onChange={(_, size) => set(size)}>
      {SIZES.map((size) => (
        <Mui.FormControlLabel key={size} value={size} label={size} control={<Mui.Radio />} />
      ))}
    </Mui.RadioGroup>
  ),
  Stars: ({ value, set }) => <Mui.Rating value={value} onChange={(_, stars) => set(stars)} />,
  Fruit: (field) => (
    <Text {...field} select>
      {items(FRUITS)}
    </Text>
  ),
  Toppings: (field) => (
    <Text {...field} select slotProps={{ select: { multiple: true } }}>
      {items(TOPPINGS)}
    </Text>
  ),
  Room: (field) => <Search {...field} options={ROOMS} />,
  City(field) {
    const [cities, setCities] = useState([]);
    return (
      <Search
        {...field}
        options={cities}
        filterOptions={(all) => all}
        onInputChange={(_, query) => findCities(query).then(setCities)}
      />
    );
  },
  Volume: ({ value, set }) => <Mui.Slider aria-label="Volume" value={value} onChange={(_, volume) => set(volume)} />,
  Guests: ({ set, ...field }) => <Text {...field} type="number" set={(text) => set(Number(text))} />,
  Section: ({ value, set }) => (
    <Mui.Tabs value={value} onChange={(_, tab) => set(tab)}>
      {TABS.map((tab) => (
        <Mui.Tab key={tab} value={tab} label={tab} />
      ))}
    </Mui.Tabs>
  ),
  Details: ({ value, set }) => (
    <Mui.Accordion expanded={value} onChange={(_, open) => set(open)}>
      <Mui.AccordionSummary>Details</Mui.AccordionSummary>
      <Mui.AccordionDetails>More</Mui.AccordionDetails>
    </Mui.Accordion>
  ),
});
