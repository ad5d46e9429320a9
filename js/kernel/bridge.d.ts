/** The only way to the privileged side. The kernel resolves it for a static import from a verified module alone. */
declare module "tabshell:bridge" {
  /**
   * Sends one request, as JSON text, for the cell that is running, and resolves with the reply's JSON text.
   * `label` names the call in the message of a cell that times out while waiting for it.
   * A failure is an error with `layer`, `code`, `hint` and, for an action, `outcome`; its stack is the caller's.
   * Once the cell is cancelled, the promise never settles.
   */
  export function call(label: string, request: string): Promise<string>;

  /**
   * For printing, which cannot await: the JSON text of `tabs.list()` for the browser with this index. It blocks
   * the kernel. It is empty if the list is refused, or takes more than a moment.
   */
  export function glanceAtTabs(browser: number): string | undefined;

  /** The JSON text of each device's context options, by its name. */
  export function listDevices(): string;

  /** Subscribes to each event's JSON text, in order with the replies. Listeners belong to no cell. */
  export function onEvent(listener: (event: string) => void): void;

  /** Runs `cleanUp` if the cell that is running now is cancelled or times out. Returns a function that removes it. */
  export function onCancel(cleanUp: () => void): () => void;

  /** Makes an error of the kind that `call` rejects with. It is a `TimeoutError` when `timedOut` is set. */
  export function makeError(fields: {
    layer: string;
    code: string;
    message: string;
    hint: string;
    outcome?: "not-sent" | "unknown";
    timedOut?: boolean;
  }): Error;

  /**
   * Runs `work` at once, or as the kernel starts if the client is being put into its snapshot. Until then `session` is
   * empty, and `Symbol.asyncDispose` is missing.
   */
  export function whenStarted(work: () => void): void;

  /** What is fixed for the session. */
  export const session: { browserId: string };

  /** Writes to the running cell's output, as `nodeRepl.write` and `nodeRepl.emitImage` do. */
  export const output: {
    write(value: unknown): void;
    emitImage(image: unknown): Promise<void>;
    /** Marks a text as a look at a page, which the cell's result then does not leave out. */
    noteLook(text: string): void;
  };
}
