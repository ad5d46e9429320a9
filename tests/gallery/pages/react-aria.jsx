import * as Aria from "react-aria-components";
import { render } from "../kit/react.jsx";
import { FRUITS, ROOMS, SIZES, TABS, TOPPINGS } from "../kit/state.js";

const toggle =
  (Control) =>
  ({ name, value, set }) => (
    <Control isSelected={value} onChange={set}>
      {name}
    </Control>
  );
const text =
  (Control) =>
  ({ name, value, set }) => (
    <Aria.TextField value={value} onChange={set}>
      <Aria.Label>{name}</Aria.Label>
      <Control />
    </Aria.TextField>
  );
const items = (labels) =>
  labels.map((label) => (
    <Aria.ListBoxItem key={label} id={label}>
      {label}
    </Aria.ListBoxItem>
  ));
const list = (labels) => (
  <Aria.Popover>
    <Aria.ListBox className="popup">{items(labels)}</Aria.ListBox>
  </Aria.Popover>
);

render({
  Save: ({ set }) => <Aria.Button onPress={() => set(true)}>Save</Aria.Button>,
  Name: text(Aria.Input),
  Notes: text(Aria.TextArea),
  Gift: toggle(Aria.Checkbox),
  News: toggle(Aria.Checkbox),
  Alerts: toggle(Aria.Switch),
  Bold: toggle(Aria.ToggleButton),
  Size: ({ value, set }) => (
    <Aria.RadioGroup aria-label="Size" value={value} onChange={set}>
      {SIZES.map((size) => (
        <Aria.Radio key={size} value={size}>
          {size}
        </Aria.Radio>
      ))}
    </Aria.RadioGroup>
  ),
  Fruit: ({ value, set }) => (
    <Aria.Select selectedKey={value} onSelectionChange={set}>
      <Aria.Label>Fruit</Aria.Label>
      <Aria.Button>
        <Aria.SelectValue />
      </Aria.Button>
      {list(FRUITS)}
    </Aria.Select>
  ),
  Toppings: ({ value, set }) => (
    <Aria.ListBox
      aria-label="Toppings"
      selectionMode="multiple"
      selectedKeys={value}
      onSelectionChange={(keys) => set([...keys])}
    >
      {items(TOPPINGS)}
    </Aria.ListBox>
  ),
  Room: ({ value, set }) => (
    <Aria.ComboBox selectedKey={value} onSelectionChange={set}>
      <Aria.Label>Room</Aria.Label>
      <Aria.Input />
      <Aria.Button>▼</Aria.Button>
      {list(ROOMS)}
    </Aria.ComboBox>
  ),
  Floor: ({ set }) => (
    <Aria.Virtualizer layout={Aria.ListLayout} layoutOptions={{ rowHeight: 24 }}>
      <Aria.ListBox
        aria-label="Floor"
        selectionMode="single"
        onSelectionChange={([key]) => set(key)}
        style={{ height: 120, overflow: "auto" }}
      >
        {items(ROOMS)}
      </Aria.ListBox>
    </Aria.Virtualizer>
  ),
  Volume: ({ value, set }) => (
    <Aria.Slider aria-label="Volume" value={value} onChange={set}>
      <Aria.SliderTrack style={{ height: 20, background: "#ccc" }}>
        <Aria.SliderThumb style={{ top: 10, width: 20, height: 20, background: "black" }} />
      </Aria.SliderTrack>
    </Aria.Slider>
  ),
  Guests: ({ value, set }) => (
    <Aria.NumberField value={value} onChange={set}>
      <Aria.Label>Guests</Aria.Label>
      <Aria.Input />
    </Aria.NumberField>
  ),
  Hour: ({ set }) => (
    <Aria.TimeField aria-label="Time" hourCycle={24} granularity="hour" onChange={(time) => set(time?.hour)}>
      <Aria.DateInput>{(segment) => <Aria.DateSegment segment={segment} />}</Aria.DateInput>
    </Aria.TimeField>
  ),
  Section: ({ value, set }) => (
    <Aria.Tabs selectedKey={value} onSelectionChange={set}>
      <Aria.TabList aria-label="Section">
        {TABS.map((tab) => (
          <Aria.Tab key={tab} id={tab}>
            {tab}
          </Aria.Tab>
        ))}
      </Aria.TabList>
    </Aria.Tabs>
  ),
});
