// What the client's `expect` asks of the page engine, in the `matcher` of an `expect` operation.

export type ExpectedText = { text: string; ignoreCase?: boolean } | { regex: string; flags: string; orText?: string };

export type Matcher = {
  name: string;
  negated: boolean;
  /** Whether to answer at once with what is there, for the `matcherResult` of a failure. */
  onlyReports?: boolean;
  /** False when an option asks for the opposite state, as in `toBeVisible({ visible: false })`. */
  state?: boolean;
  /** Of the one match. */
  text?: ExpectedText;
  /** One for each match, or for each selected option. */
  texts?: ExpectedText[];
  count?: number;
  /** The attribute or CSS property to read. */
  property?: string;
  pseudo?: string;
  useInnerText?: boolean;
  indeterminate?: boolean;
  ratio?: number;
  template?: AriaTemplate;
};

/** A node of an ARIA snapshot template. The root has the role "fragment"; text has the role "text" and a `name`. */
export interface AriaTemplate {
  role: string;
  name?: ExpectedText;
  /** Such as `checked` and `level`. */
  states: Record<string, boolean | string | number | undefined>;
  url?: ExpectedText;
  placeholder?: ExpectedText;
  childMatching?: "contain" | "equal" | "deep-equal";
  children: AriaTemplate[];
}
