import {
  Checkbox,
  Collapsible,
  RadioGroup,
  Select,
  Slider,
  Switch,
  Tabs,
  Toggle,
  ToggleGroup,
  unstable_OneTimePasswordField as Password,
} from "radix-ui";
import { render } from "../kit/react.jsx";
import { FRUITS, PERIODS, ROOMS, SIZES, TABS } from "../kit/state.js";

const SQUARE = { width: 24, height: 24 };
const toggle =
  ({ Root }) =>
  ({ name, value, set }) => (
    <label>
      <Root style={SQUARE} checked={value} onCheckedChange={set} /> {name}
    </label>
  );
const choice =
  (labels) =>
  ({ name, value, set }) => (
    <Select.Root value={value ?? ""} onValueChange={set}>
      <Select.Trigger aria-label={name}>
        <Select.Value placeholder="Choose" />
      </Select.Trigger>
      <Select.Portal>
        <Select.Content position="popper" className="popup">
          <Select.Viewport>
            {labels.map((label) => (
              <Select.Item key={label} value={label}>
                <Select.ItemText>{label}</Select.ItemText>
              </Select.Item>
            ))}
          </Select.Viewport>
        </Select.Content>
      </Select.Portal>
    </Select.Root>
  );

render({
  Gift: toggle(Checkbox),
  News: toggle(Checkbox),
  Alerts: toggle(Switch),
  Bold: ({ value, set }) => (
    <Toggle.Root pressed={value} onPressedChange={set}>
      Bold
    </Toggle.Root>
  ),
  Size: ({ value, set }) => (
    <RadioGroup.Root value={value} onValueChange={set}>
      {SIZES.map((size) => (
        <label key={size}>
          <RadioGroup.Item style={SQUARE} value={size} /> {size}
        </label>
      ))}
    </RadioGroup.Root>
  ),
  Period: ({ value, set }) => (
    <ToggleGroup.Root type="single" value={value} onValueChange={set}>
      {PERIODS.map((period) => (
        <ToggleGroup.Item key={period} value={period}>
          {period}
        </ToggleGroup.Item>
      ))}
    </ToggleGroup.Root>
  ),
  Fruit: choice(FRUITS),
  Floor: choice(ROOMS),
  Volume: ({ value, set }) => (
    <Slider.Root
      value={[value]}
      onValueChange={([volume]) => set(volume)}
      style={{ position: "relative", display: "flex", height: 20 }}
    >
      <Slider.Track style={{ flexGrow: 1, background: "#ccc" }} />
      <Slider.Thumb aria-label="Volume" style={{ display: "block", width: 20, height: 20, background: "black" }} />
    </Slider.Root>
  ),
  Code: ({ value, set }) => (
    <Password.Root value={value} onValueChange={set}>
      {[1, 2, 3, 4, 5, 6].map((key) => (
        <Password.Input key={key} style={SQUARE} />
      ))}
    </Password.Root>
  ),
  Section: ({ value, set }) => (
    <Tabs.Root value={value} onValueChange={set}>
      <Tabs.List>
        {TABS.map((tab) => (
          <Tabs.Trigger key={tab} value={tab}>
            {tab}
          </Tabs.Trigger>
        ))}
      </Tabs.List>
    </Tabs.Root>
  ),
  Details: ({ value, set }) => (
    <Collapsible.Root open={value} onOpenChange={set}>
      <Collapsible.Trigger>Details</Collapsible.Trigger>
      <Collapsible.Content>More</Collapsible.Content>
    </Collapsible.Root>
  ),
});
