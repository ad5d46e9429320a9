// Stands between tabshell and a browser, outside both, where each whole message can be watched and tampered with.

import { once } from "node:events";
import { writeFile } from "node:fs/promises";
import { connect, createServer } from "node:net";
import path from "node:path";

const INTRODUCTION_BYTES = 15;

/** Each gives the start and end of the first message's text, and its whole length, once its header has come. */
const FRAMINGS = {
  // CBOR, in an envelope of three bytes and a size.
  pipe: (bytes) => bytes.length >= 7 && [0, 7 + bytes.readUInt32BE(3)],
  native: (bytes) => bytes.length >= 4 && [4, 4 + bytes.readUInt32LE()],
  webSocket(bytes) {
    if (/^(GET |HTTP)/.test(bytes.toString("latin1", 0, 4))) {
      const end = bytes.indexOf("\r\n\r\n");
      const body = Number(/content-length: *(\d+)/i.exec(bytes.toString("latin1", 0, end))?.[1] ?? 0);
      return end >= 0 && [0, 0, end + 4 + body];
    }
    const lengthBytes = { 126: 2, 127: 8 }[bytes[1] & 127] ?? 0;
    const start = 2 + lengthBytes + (bytes[1] & 128 ? 4 : 0);
    if (bytes.length < start) return false;
    const lowBytes = Math.min(lengthBytes, 6);
    return [start, start + (lengthBytes ? bytes.readUIntBE(2 + lengthBytes - lowBytes, lowBytes) : bytes[1] & 127)];
  },
};

/** Applies a client's mask, and leaves one of zeroes in its place. */
function unmask(frame, start, end) {
  const mask = frame.subarray(start - 4, start);
  for (let index = start; index < end; index++) frame[index] ^= mask[(index - start) % 4];
  mask.fill(0);
}

export class Wire {
  /** Sees each message, `{ text, isFromBrowser, link }`. It may change the bytes of `text`, or set `isDropped`. */
  watcher;
  /** The process behind the newest wrapper. */
  program;
  #server;

  /** Writes `file`, which runs `command` with its messages led through here. */
  async wrap(file, framing, command, folder) {
    const address = path.join(folder, "wire.sock");
    const halves = new Map();
    await this.#listen([address], async (socket) => {
      await once(socket, "readable").catch(() => {});
      const [side, program] = String(socket.read(INTRODUCTION_BYTES)).split(/ +/);
      const ends = { ...halves.get(program), [side]: socket };
      if (!halves.delete(program)) return halves.set(program, ends);
      this.program = Number(program);
      if (framing === "pipe") this.#join(ends.peer, ends.self, framing);
      else this.#join(ends.self, ends.peer, framing);
    });
    // The shell becomes the program, which thus keeps its real parent.
    const [before, after] =
      framing === "pipe" ? ["", '3<&0 4>&1 </dev/null >/dev/null "$@"'] : ["exec 3<&0 4>&1", "3<&- 4>&-"];
    const relay = `"${process.execPath}" "${import.meta.dirname}/relay.js" "${address}" $$`;
    const program = `exec ${command} <&"\${COPROC[0]}" >&"\${COPROC[1]}" ${after}`;
    const script = `#!/usr/bin/env bash\n${before}\ncoproc { exec ${relay}; }\n${program}\n`;
    await writeFile(file, script, { mode: 0o755 });
  }

  /** Gives the origin of a proxy for the WebSocket on the port that `portOfBrowser()` names. */
  async proxy(portOfBrowser) {
    await this.#listen([0, "127.0.0.1"], (socket) =>
      this.#join(
        socket.setNoDelay(),
        connect({ port: portOfBrowser(), host: "127.0.0.1", noDelay: true }),
        "webSocket",
      ),
    );
    return `http://127.0.0.1:${this.#server.address().port}`;
  }

  close() {
    this.#server.close();
  }

  async #listen(address, accept) {
    this.#server = createServer((socket) => accept(socket.on("error", () => {})));
    await once(this.#server.listen(...address), "listening");
  }

  #join(tabshell, browser, framing) {
    const ends = [tabshell, browser];
    const link = {
      hold: () => ends.forEach((end) => end.cork()),
      release: () => ends.forEach((end) => end.uncork()),
      cut: () => ends.forEach((end) => end.destroy()),
    };
    for (const [from, to] of [ends, ends.toReversed()]) {
      let bytes = Buffer.alloc(0);
      from.on("error", () => {}).on("close", () => to.destroySoon());
      from.on("data", (chunk) => {
        bytes = Buffer.concat([bytes, chunk]);
        for (let frame; bytes.length && (frame = FRAMINGS[framing](bytes));) {
          const [start, end, length = end] = frame;
          if (bytes.length < length) break;
          if (framing === "webSocket" && from === tabshell && end > start) unmask(bytes, start, end);
          const message = { text: bytes.subarray(start, end), isFromBrowser: from === browser, link };
          if (end > start) this.watcher?.(message);
          if (!message.isDropped) to.write(bytes.subarray(0, length));
          bytes = bytes.subarray(length);
        }
      });
      from.resume();
    }
  }
}
