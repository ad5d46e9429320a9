import {
  Button,
  Checkbox,
  Collapse,
  Input,
  InputNumber,
  Radio,
  Rate,
  Segmented,
  Select,
  Slider,
  Switch,
  Tabs,
} from "antd";
import { useState } from "react";
import { render } from "../kit/react.jsx";
import { FRUITS, PERIODS, ROOMS, SIZES, TABS, TOPPINGS, asOptions, findCities } from "../kit/state.js";

const Box = ({ name, value, set }) => (
  <Checkbox checked={value} onChange={(event) => set(event.target.checked)}>
    {name}
  </Checkbox>
);
const Choice = ({ name, value, set, labels, ...more }) => (
  <Select aria-label={name} style={{ width: 260 }} value={value} onChange={set} options={asOptions(labels)} {...more} />
);

render({
  Save: ({ set }) => <Button onClick={() => set(true)}>Save</Button>,
  Name: ({ value, set }) => <Input aria-label="Name" value={value} onChange={(event) => set(event.target.value)} />,
  Notes: ({ value, set }) => (
    <Input.TextArea aria-label="Notes" value={value} onChange={(event) => set(event.target.value)} />
  ),
  Gift: Box,
  News: Box,
  Alerts: ({ value, set }) => <Switch aria-label="Alerts" checked={value} onChange={set} />,
  Size: ({ value, set }) => (
    <Radio.Group optionType="button" options={SIZES} value={value} onChange={(event) => set(event.target.value)} />
  ),
  Period: ({ value, set }) => <Segmented options={PERIODS} value={value} onChange={set} />,
  Stars: ({ value, set }) => <Rate value={value} onChange={set} />,
  Fruit: (field) => <Choice {...field} labels={FRUITS} />,
  Toppings: (field) => <Choice {...field} labels={TOPPINGS} mode="multiple" />,
  Room: (field) => <Choice {...field} labels={ROOMS} showSearch />,
  Floor: (field) => <Choice {...field} labels={ROOMS} />,
  City(field) {
    const [cities, setCities] = useState([]);
    return (
      <Choice
        {...field}
        labels={cities}
        showSearch={{ filterOption: false, onSearch: (query) => findCities(query).then(setCities) }}
      />
    );
  },
  Volume: ({ value, set }) => <Slider ariaLabelForHandle="Volume" value={value} onChange={set} />,
  Guests: ({ value, set }) => <InputNumber aria-label="Guests" min={0} max={20} value={value} onChange={set} />,
  Code: ({ set }) => <Input.OTP length={6} onChange={set} />,
  Section: ({ value, set }) => (
    <Tabs activeKey={value} onChange={set} items={TABS.map((key) => ({ key, label: key }))} />
  ),
  Details: ({ set }) => (
    <Collapse onChange={(open) => set(open.length > 0)} items={[{ key: 1, label: "Details", children: "More" }]} />
  ),
});
