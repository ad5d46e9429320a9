import { useState } from "react";
import { createRoot } from "react-dom/client";
import { INITIAL, state } from "./state.js";

function Field({ name, Control, initial }) {
  const [value, set] = useState(initial);
  state[name] = value;
  return (
    <div role="group" aria-label={`${name} field`}>
      <Control name={name} value={value} set={set} />
    </div>
  );
}

/** `controls` has a component for each field, which takes `name`, `value` and `set`. */
export function render(controls, { wrap = (fields) => fields, initial = INITIAL } = {}) {
  const fields = Object.entries(controls).map(([name, Control]) => (
    <Field key={name} name={name} Control={Control} initial={initial[name]} />
  ));
  createRoot(document.querySelector("#app")).render(wrap(<div className="fields">{fields}</div>));
}
