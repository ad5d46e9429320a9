// Runs the recorder's tests through the extension.

process.env.RECORD_BY_EXTENSION = "1";
await import("../record/record.long.js");
