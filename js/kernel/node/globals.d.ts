declare const Buffer: typeof import("./buffer.js").Buffer;
