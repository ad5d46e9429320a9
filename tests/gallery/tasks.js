// What the sweep does to each field of a gallery page, and the state that the page must then have.
// `act` runs in a cell as well as in Node, so it uses nothing from around it. `find(pattern)` is the first element in
// the field's part of the snapshot whose line matches; each further pattern is tried if there is none.

const CODE = 'if (ready) {\n    run("a", [1, 2]);\n\n\t// <b>tab</b>\n}\nend(';
const PROSE = "First line\nSecond line, with *stars* and <b>tags</b>";
const MOVED_DOWN = ["Two", "Three", "Four", "One", "Five"];
const MOVED_UP = ["One", "Five", "Two", "Three", "Four"];

const task = (wanted, act, value = wanted) => ({ wanted, act: String(act), value });
const click = (wanted, name) => task(wanted, (find, name) => find(`^\\w+ "${name}"`, name).click(), name);
const fill = (text) => task(text, (find, text) => find("^textbox").fill(text));
const toggle = (checked) => task(checked, (find, checked) => find("^(checkbox|switch)").setChecked(checked));
const choose = (choice) =>
  task(choice, (find, choice) =>
    find("^combobox", "^listbox", "^button.* collapsed", "^textbox", "^clickable", "^button").selectOption(choice),
  );
const pick = (name) =>
  task(name, (find, name) => {
    const control = find(`^radio "${name}"`, `^\\w+ "${name}"`, name);
    return control.line.startsWith("radio") ? control.check() : control.click();
  });
const setNumber = (number) =>
  task(number, (find, number) => find("^(slider|spinbutton)", "^textbox").fill(`${number}`));
const drag = (wanted, from, to) => task(wanted, (find, [from, to]) => find(from).dragTo(find(to)), [from, to]);

export const TASKS = {
  Save: click(true, "Save"),
  Bold: click(true, "Bold"),
  Details: click(true, "Details"),
  Section: click("Billing", "Billing"),
  Name: fill("Ada Byron"),
  Notes: fill(PROSE),
  Code: task("402917", (find, code) => find("^(textbox|spinbutton)").fill(code)),
  Gift: toggle(true),
  News: toggle(false),
  Alerts: toggle(true),
  Size: pick("Large"),
  Period: pick("Weekly"),
  Stars: task(4, (find) => {
    const control = find('^radio "[^"]*4', "^slider", '^button "[^"]*4', ["^radio", 3]);
    if (control.line.startsWith("slider")) return control.fill("4");
    return control.line.startsWith("radio") ? control.check() : control.click();
  }),
  Fruit: choose("Cherry"),
  Colour: choose("Green"),
  Toppings: choose(["Cheese", "Onion"]),
  Room: choose("Room 317"),
  Floor: choose("Room 250"),
  City: choose("Lisbon"),
  Volume: setNumber(73),
  Guests: setNumber(7),
  Hour: setNumber(14),

  Source: fill(CODE),
  Script: fill(CODE),
  Listing: fill(CODE.repeat(40)),
  Article: fill(PROSE),
  Command: task("ls -l", (find, text) => find("^textbox").pressSequentially(text)),
  Headline: task(true, async (find) => {
    await find("^textbox").press("ControlOrMeta+a");
    await find('^button "bold"').click();
  }),
  Post: task("New text", async (find, text) => {
    await find("^textbox").fill(text);
    await find('^button "Publish"').click();
  }),

  Row: task(["Order 2"], (find) => find(["checkbox", 1]).check()),
  Sorting: click("total", "Total"),
  Cell: task("Ada", async (find, text, page) => {
    const holder = find('cell "?Customer 7\\b', "Customer 7\\b");
    await (holder.line.startsWith("row") ? holder.getByText("Customer 7", { exact: true }) : holder).dblclick();
    await page.locator("input:focus").fill(text);
    await page.keyboard.press("Enter");
  }),

  Cards: drag(MOVED_DOWN, "One", "Four"),
  Queue: drag(MOVED_UP, "Five", "Two"),
  Board: drag(["Two"], "Two", '"Done"'),
  Upload: task("a.txt: hello", (find) =>
    find("^button").drop({ files: { name: "a.txt", mimeType: "text/plain", buffer: Buffer.from("hello") } }),
  ),
};
