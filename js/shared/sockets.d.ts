// What a page's routed WebSocket and the cell say to each other. Each message also has the socket's `id`.

export type Side = "page" | "server";
export type SocketData = string | ArrayBuffer;
/** From that side in a report, and for that side in an order. */
export type Traffic =
  | { type: "message"; side: Side; data: SocketData }
  | { type: "close"; side: Side; code?: number; reason?: string; wasClean?: boolean };

export type SocketReport = { type: "created"; url: string; protocols: string[] } | Traffic;
/** `pass`: no route wants it. `open`: the handler has returned, and without a server it opens now. */
export type SocketOrder = { type: "pass" } | { type: "connect" } | { type: "open" } | Traffic;
