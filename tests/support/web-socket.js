// As much of a WebSocket server as the tests need: whole frames of less than 64 KiB.

import { createHash } from "node:crypto";

const [TEXT, BINARY, CLOSE] = [1, 2, 8];

/**
 * Answers an upgrade of `/socket`. It greets with "hello", and returns each message. The text "bye" makes it close with
 * the code 4000. Any other path is refused.
 */
export function serveSocket(request, socket) {
  socket.on("error", () => socket.destroy());
  if (!request.url.startsWith("/socket")) return socket.end("HTTP/1.1 400 Bad Request\r\n\r\n");
  const key = `${request.headers["sec-websocket-key"]}258EAFA5-E914-47DA-95CA-C5AB0DC85B11`;
  const protocol = request.headers["sec-websocket-protocol"]?.split(",").at(-1).trim();
  const head = [
    ...["HTTP/1.1 101 Switching Protocols", "upgrade: websocket", "connection: upgrade"],
    `sec-websocket-accept: ${createHash("sha1").update(key).digest("base64")}`,
    ...(protocol ? [`sec-websocket-protocol: ${protocol}`] : []),
  ];
  socket.write(`${head.join("\r\n")}\r\n\r\n`);
  socket.write(frameOf(TEXT, Buffer.from("hello")));
  let unread = Buffer.alloc(0);
  socket.on("data", (chunk) => {
    unread = Buffer.concat([unread, chunk]);
    for (let frame; (frame = readFrame(unread)); unread = unread.subarray(frame.size)) {
      const { opcode, payload } = frame;
      if (socket.writableEnded) return;
      if (opcode === CLOSE) socket.end(frameOf(CLOSE, payload));
      else if (`${payload}` === "bye") socket.end(frameOf(CLOSE, Buffer.from("\x0f\xa0asked", "latin1")));
      else if (opcode === TEXT || opcode === BINARY) socket.write(frameOf(opcode, payload));
    }
  });
}

function frameOf(opcode, payload) {
  const length = payload.length < 126 ? [payload.length] : [126, payload.length >> 8, payload.length & 255];
  return Buffer.concat([Buffer.from([128 | opcode, ...length]), payload]);
}

function readFrame(bytes) {
  if (bytes.length < 6) return undefined;
  const isLong = (bytes[1] & 127) === 126;
  const [length, start] = isLong ? [bytes.readUInt16BE(2), 8] : [bytes[1] & 127, 6];
  if (bytes.length < start + length) return undefined;
  const payload = bytes.subarray(start, start + length).map((byte, index) => byte ^ bytes[start - 4 + (index % 4)]);
  return { opcode: bytes[0] & 15, payload, size: start + length };
}
