/** What deno_core offers while the snapshot is made. No cell can import it. */
declare module "ext:core/mod.js" {
  export const core: {
    ops: Record<string, unknown>;
    /** Runs one of deno_web's scripts and returns its exports, which have no published types. */
    loadExtScript(specifier: string): Record<string, any>;
    setReportExceptionCallback(report: (error: unknown) => void): void;
    isNativeError(value: unknown): value is Error;
    isPromise(value: unknown): value is Promise<unknown>;
    isDate(value: unknown): value is Date;
    isRegExp(value: unknown): value is RegExp;
    isAnyArrayBuffer(value: unknown): value is ArrayBuffer;
    isTypedArray(value: unknown): value is Iterable<number | bigint>;
    /** The state comes first, and is 0 while the promise is pending. */
    getPromiseDetails(promise: Promise<unknown>): [number, unknown];
  };
}
