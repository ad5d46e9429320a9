/**
 * The ops of `runtime/src/kernel/ops`. Each acts for the cell whose continuation calls it, and sends nothing for a
 * cancelled one. They throw an error as its JSON text, for `reviveError`. Those without a result return `null`.
 *
 * Never pass an op to a function that a cell could have replaced.
 */
declare module "ext:core/ops" {
  type Bytes = Uint8Array<ArrayBuffer>;

  /** Resolves with the reply's JSON text, or rejects with the error's. */
  export function op_kernel_request(label: string, request: string): Promise<string>;
  /** Blocks until it has the JSON text of the list. */
  export function op_kernel_list_tabs(browser: number): string | null;
  export function op_kernel_devices(): string;
  export function op_kernel_on_event(listener: (event: string) => void): void;
  export function op_kernel_add_clean_up(cleanUp: () => void): number;
  export function op_kernel_remove_clean_up(id: number): void;
  /** A script does not end while a timer with `keepsAlive` is pending. */
  export function op_kernel_set_timer(run: () => void, delay: number, repeats: boolean, keepsAlive: boolean): number;
  export function op_kernel_clear_timer(id: number): void;
  export function op_kernel_keep_timer(id: number, keepsAlive: boolean): void;
  /** A `valueIfSilent` is dropped if the cell has printed anything. */
  export function op_kernel_write(kind: "text" | "diagnostic" | "value" | "valueIfSilent", text: string): void;
  /** Gives the cell's last value to the host. */
  export function op_kernel_return_data(json: string): void;
  export function op_kernel_emit_image(bytes: Uint8Array): void;
  export function op_kernel_read_url(url: string): Bytes;
  export function op_kernel_file_call(call: object, content?: Uint8Array): Bytes;
  /** `null` for an unknown algorithm. */
  export function op_kernel_open_hash(algorithm: string, key?: Uint8Array): object | null;
  export function op_kernel_update_hash(hasher: object, data: Uint8Array): void;
  export function op_kernel_copy_hash(hasher: object): object;
  export function op_kernel_digest(hasher: object): Bytes;
  export function op_kernel_random_bytes(size: number): Bytes;
  export function op_kernel_set_response_meta(json: string): void;
  export function op_kernel_report_uncaught(error: unknown): void;
  /** `name:line:column` in the author's text, or `null` for one of tabshell's own scripts. */
  export function op_kernel_locate(script: string, line: number, column: number): string | null;
  /** The URL of the module that a specifier means. */
  export function op_kernel_resolve(specifier: string, referrer: string, loader: "import" | "require"): string;
  /** A CommonJS file's function, or an ES module's namespace once it has run. It throws errors, and not their text. */
  export function op_kernel_load(url: string): any;
  export function op_kernel_next_tick(callback: () => void): void;
  /** Ends the running cell at V8's next check for an interrupt. */
  export function op_kernel_exit(code: number): void;
  /** The next part of the standard input. If it does not block, the hook `input` gets it. */
  export function op_kernel_read_input(blocks: boolean): Bytes;
  export function op_kernel_open_codec(settings: object, dictionary: Uint8Array): object;
  /** Sets `progress` to how much it read, and 1 at the end of the data. It throws zlib's message. */
  export function op_kernel_run_codec(codec: object, input: Uint8Array, flush: number, room: number, progress: Uint32Array): Bytes;
  export function op_kernel_close_codec(codec: object): void;
  export function op_kernel_crc32(data: Uint8Array, start: number): number;

  /** deno_core's own. Sets the `__bootstrap` that a lazily loaded script sees. */
  export function op_set_captured_bootstrap(bootstrap: unknown): void;
}
