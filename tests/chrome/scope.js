/** Set by `./dev test-long`. */
export const IS_LONG_RUN = Boolean(process.env.TABSHELL_LONG_TESTS);

/** A quick run has the topics of the behaviour suite in which a backend can differ most. */
export const TOPICS = IS_LONG_RUN ? undefined : "context,events,files,navigation";
