import "@xterm/xterm/css/xterm.css";
import { Terminal } from "@xterm/xterm";
import { addField, state } from "../kit/state.js";

const terminal = new Terminal({ rows: 10 });
terminal.open(addField("Command", "<div></div>"));
terminal.write("Welcome\r\n$ ");
terminal.onData((data) => {
  state.Command = (state.Command ?? "") + data;
  terminal.write(data);
});
