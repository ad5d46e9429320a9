// A React and a Vue application with planted faults. A comment `FAULT name` marks the line that is to be blamed.

export const FILES = {
  "index.html": `<!doctype html>
<meta name="viewport" content="width=device-width">
<div id="root"></div>
<script type="module" src="/src/main.tsx"></script>`,
  "vue.html": `<!doctype html><div id="root"></div>
<script type="module">
import { createApp } from "vue";
import Counter from "./src/Counter.vue";
createApp(Counter).mount("#root");
</script>`,
  "src/Counter.vue": `<template>
  <button @click="add">add</button>
</template>

<script setup>
import { reactive } from "vue";

const state = reactive({ cart: { lines: [{ id: 1 }] } });
function add() {
  console.log("state", state);
  state.cart.items.push(1); // FAULT vue
}
</script>`,
  "src/main.tsx": `import { createRoot } from "react-dom/client";
import { App } from "./App";
import "./app.css";

createRoot(document.getElementById("root")!).render(<App />);`,
  "src/App.tsx": `import { useState } from "react";
import { checkout, rates } from "./api";
import { type Item, rank, total } from "./pricing";

function Receipt({ item }: { item: Item }) {
  return <p>{item.price.amount.toFixed(2)}</p>; // FAULT render
}

export function App() {
  const [shown, show] = useState("");
  const faults = {
    click: () => show(String(total([{} as Item]))),
    promise: () => void checkout(),
    cors: () => void rates().catch(() => {}),
    slow: () => show(String(rank())),
  };
  return (
    <main>
      <h1>Store</h1>
      {Object.entries(faults).map(([name, run]) => <button key={name} onClick={run}>{name}</button>)}
      {["render", "image", "overflow"].map((name) => <button key={name} onClick={() => show(name)}>{name}</button>)}
      {shown === "render" && <Receipt item={{} as Item} />}
      {shown === "image" && <img src="/pictures/lamp.png" alt="" /> /* FAULT image */}
      {shown === "overflow" && <table className="prices"><tbody><tr><td>Lamp</td></tr></tbody></table>}
    </main>
  );
}`,
  "src/pricing.ts": `export interface Item {
  price: { amount: number };
}

export function total(items: Item[]): number {
  return items.reduce((sum, item) => {
    return sum + item.price.amount; // FAULT click
  }, 0);
}

export function rank(): number {
  let score = 0;
  for (const end = Date.now() + 400; Date.now() < end; ) {
    for (let n = 0; n < 1e5; n++) score += Math.sqrt(n + score); // FAULT slow
  }
  return score;
}`,
  "src/api.ts": `type Order = { id: number };

export async function checkout(): Promise<Order> {
  const response = await fetch("/api/checkout", { method: "POST", body: "{}" }); // FAULT request
  if (!response.ok) throw new Error("The checkout failed"); // FAULT promise
  return response.json();
}

export function rates() {
  return fetch(location.origin.replace("127.0.0.1", "a.localhost") + "/api/rates"); // FAULT cors
}`,
  "src/app.css": `main {
  font-family: sans-serif;
}

.prices {
  border: 1px solid;
  min-width: 1400px; /* FAULT overflow */
}`,
};

/** `file:line:` of a fault. */
export function placeOf(fault) {
  const lineIn = (text) => text.split("\n").findIndex((line) => line.includes(`FAULT ${fault}`)) + 1;
  const [file, text] = Object.entries(FILES).find(([, text]) => lineIn(text) > 0);
  return `${file}:${lineIn(text)}:`;
}
