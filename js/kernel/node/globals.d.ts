declare var Buffer: typeof import("./buffer.js").Buffer;
