// What the Rust side and the page engine say to each other. Everything here crosses as JSON.

/** An element that the engine has handed out. Ids belong to one document and are never reused. */
export type NodeId = number;
export interface Point { x: number; y: number }
export interface Rect extends Point { width: number; height: number }
/** `[a, b, c, d, e, f]`, as in CSS `matrix()`. */
export type Matrix = [number, number, number, number, number, number];

/** A string matches as a substring in any case, or whole and in the same case when `exact`. */
export type TextPattern = { text: string; exact: boolean } | { regex: string; flags: string };

export interface RoleFilter {
  name?: TextPattern;
  description?: TextPattern;
  checked?: boolean | "mixed";
  disabled?: boolean;
  expanded?: boolean;
  includeHidden?: boolean;
  level?: number;
  pressed?: boolean | "mixed";
  selected?: boolean;
}

/** A locator is a list of steps. The first starts from the document. */
export type Step =
  | { kind: "selector"; selector: string; engines?: string[] }
  | ({ kind: "role"; role: string } & RoleFilter)
  | { kind: "text" | "label" | "hasText" | "hasNotText"; pattern: TextPattern }
  | { kind: "attribute"; name: string; pattern: TextPattern }
  | { kind: "has" | "hasNot" | "and" | "or" | "within"; steps: Step[] }
  | { kind: "visible"; visible: boolean }
  | { kind: "nth"; index: number }
  /** An element handle. It stays the same element, even once detached. */
  | { kind: "node"; node: NodeId }
  /** An element of a snapshot, while it stands for the same item. The client sends `ref`; the driver fills in `id`. */
  | { kind: "ref"; ref: string; id: number }
  /** The one element found so far is a frame's owner, and the steps go on in its document. */
  | { kind: "frame" }
  /** Only first. The driver finds the one frame in which the rest matches, and the engine never sees it. */
  | { kind: "anyFrame" };

export type OptionChoice = { valueOrLabel?: string; value?: string; label?: string; index?: number; node?: NodeId };
export interface FilePayload { name: string; mimeType: string; base64: string; lastModified?: number }
/** The events that a pointer action is about to cause. */
export type Gesture = "hover" | "mouse" | "tap";

/** One step of work on whatever a locator matches. The comment on each gives its `done` value. */
export type Operation =
  /** How many elements match. */
  | { op: "count" }
  /** The `NodeId` of every match. */
  | { op: "nodes" }
  /** The match's `NodeId` once it is in `state`; `null` for the two states of absence. */
  | { op: "node"; state: "attached" | "detached" | "visible" | "hidden" | "enabled" | "disabled" | "editable" | "stable" }
  /** The value. `isVisible` and the `all` kinds never wait. */
  | { op: "read"; what: Readable; name?: string }
  /** The border box in the frame's viewport, or `null` if there is none. With `reveal`, once still and scrolled to. */
  | { op: "box"; reveal?: boolean }
  /** The `Tree` of the match. */
  | ({ op: "tree" } & TreeOptions)
  /** `null`. See `js/page/view/highlight.js`. */
  | { op: "highlight"; key: string | null; style: string | null }
  /** `{ value: { title, tree }, hasSuspects, customElements }`: the agent's view of the match. See `Engine`. */
  | ({ op: "view" } & Walk)
  /** The same, but each role is a tag, and `level` is a list's start or a cell's span. */
  | { op: "content" }
  /** The `Table` that the match is or holds. Scrolling through it stops once `held` is released. */
  | { op: "table"; held: NodeId }
  /** `null`. */
  | ({ op: "selectStretch" } & Stretch)
  /** `null` once the matcher agrees. Until then the obstacle says what was found. */
  | { op: "expect"; matcher: { name: string; negated: boolean } & Record<string, unknown> }
  /**
   * The `Point` where the pointer must go, in the frame's viewport, once the element is actionable and
   * scrolled to. With a `gesture`, a guard is armed until `Engine.verdict`. `attempt` counts the attempts in a row
   * that met the same problem, to vary scrolling.
   */
  | { op: "aim"; gesture?: Gesture; enabled: boolean; force: boolean; trial: boolean; noScroll: boolean; position?: Point; attempt: number }
  /** A `RoutineStart`. */
  | { op: "fill"; value: string; force: boolean }
  /** `null`. With `forTyping`, whether the field is secret; the caret of a newly focused input goes to its start. */
  | { op: "focus"; forTyping: boolean }
  /** `null`. */
  | { op: "blur" }
  /** `null`. */
  | { op: "selectText"; force: boolean }
  /** `{ node, checked, radio, isInternal }` of the checkbox or radio button that the match stands for, once it is as `awaited`. */
  | { op: "checkState"; awaited?: { checked: boolean; milliseconds: number } }
  /** A `RoutineStart`, for a control that is `unreachable`. */
  | { op: "activate" }
  /** `null`. The match is one end of a drag. */
  | { op: "watchDrag"; isSource: boolean; position?: Point }
  /** `null`. `data` is text by its type. */
  | { op: "drop"; files: FilePayload[]; data: Record<string, string>; position?: Point }
  /** A `RoutineStart`. The routine's result is the values now selected. */
  | { op: "selectOption"; choices: OptionChoice[]; force: boolean }
  /** The `NodeId` of the file input that the match stands for, once it is known to take this many files, or a folder. */
  | { op: "fileInput"; count: number; folder: boolean }
  /** `null`. */
  | { op: "setFiles"; files: FilePayload[] };

export interface TreeOptions { keepsColumns: boolean; forAi: boolean; boxes: boolean }

/** A clock that the script controls, as it stood at the real time `since`. All are in milliseconds. */
export interface ClockState {
  /** Grows with each change. */
  revision: number;
  since: number;
  /** What `Date.now()`, `performance.now()` and `performance.timeOrigin` give. */
  date: number; elapsed: number; origin: number;
  isPaused?: boolean;
  /** The date stands still, but timers run. */
  isFixed?: boolean;
  /** How timers get to `elapsed`: each at its own time, or each at most once and at the end. */
  advance?: "run" | "jump";
}
/** `isSecret` says whether what is typed must stay out of the journal. `Engine.nextStep` gives the other steps. */
export interface RoutineStart { step: RoutineStep; isSecret?: boolean }
export type RoutineStep =
  /** With `mayBeLast`, the work is done if the page answers the input by leaving, or with a dialog. */
  | { send: { input: RoutineInput; mayBeLast: boolean } }
  /** It has got further without input, and so gets the usual time again. */
  | { advanced: null }
  | { waiting: Problem }
  | { done: unknown }
  | { failed: Problem };
/** `insertValue` inserts the value of the fill. */
export type RoutineInput =
  | { click: NodeId }
  | { keys: { press: { chord: string } } | { type: { text: string } } | { insertText: string } }
  | "insertValue";

export interface Walk {
  /**
   * What is read beyond the quota. `overview`: the screen and the outline. `changes`: also what the last overview
   * read, and what has changed since. `screen`: the screen alone. `reading`: nothing.
   */
  purpose: "overview" | "changes" | "screen" | "reading";
  /** About how many characters to read. */
  quota: number | null;
  /** Whether controls alone count against the quota. */
  onlyControls: boolean;
  /** The `TreeNode.id` to start at. */
  from: number | null;
}
/** With a `caret`, the selection is empty and lies at that end of the text. */
export interface Stretch { text: string; prefix: string; suffix: string; caret: "before" | "after" | null }

export type Readable =
  | "textContent" | "innerText" | "innerHTML" | "inputValue" | "attribute"
  | "isChecked" | "isDisabled" | "isEnabled" | "isEditable" | "isVisible"
  | "allTextContents" | "allInnerTexts";

export type ProblemCode =
  | "missing" | "ambiguous" | "hidden" | "disabled" | "readonly" | "moving" | "covered" | "outside-viewport"
  | "detached" | "no-such-option" | "wrong-element" | "wrong-state" | "bad-selector" | "bad-value" | "expectation"
  | "stale-ref" | "unreachable";

/** `message` goes on from the locator's text, as in "is covered by <div#banner>". Page text in it is quoted. */
export interface Problem { code: ProblemCode; message: string; hint?: string }

export type Reply<T = unknown> =
  | { done: T }
  /** `done`, for a call that `describes`. */
  | { located: [unknown, T] }
  /** Nothing was changed. Ask again after `Engine.wait`. */
  | { notReady: Problem }
  /** Asking again would not help. */
  | { failed: Problem }
  /** The first `consumed` steps led to a frame's owner. */
  | { enterFrame: { node: NodeId; consumed: number } };

export interface Call {
  steps: Step[];
  /** Whether several matches are an error. Otherwise the first serves. */
  strict: boolean;
  /** Whether to describe the element for the journal. */
  describes?: boolean;
  operation: Operation;
}

/** A call that was not ready. With an `owner`, the problem is in that element's frame, to which the steps led. */
export interface Blocked extends Call { problem: Problem; owner: NodeId | null }
/** A new attempt may fare better once `layout` differs, or after `retryAfter` milliseconds. */
export interface LastingProblem extends Problem { layout?: string; retryAfter?: number }

/** What the driver knows as a look begins. Times are in milliseconds. */
export interface Rest {
  sinceInput: number | null;
  /** Since the last call, load or request that an action led to. */
  sinceStep: number;
  /** Whether such a request is still open. */
  isFetching: boolean;
  limit: number;
}

/** Below a folder, the name is a path. */
export type OfferedFile = { name: string; size: number };

/** `globalThis.engine` in the isolated world. */
export interface Engine<Node = unknown> {
  /** What another method gives, as JSON text, which no nesting can make too deep for the protocol. */
  answer(method: string, argument: unknown, key?: string): string | Promise<string>;
  run(call: Call): Reply | Promise<Reply>;
  /** Describes for the journal what input by coordinates is about to reach. */
  locatedAt(input: { point: Point; button: "click" | "down" | "up" }): unknown;
  locatedNode(node: NodeId): unknown;
  /** Resolves when the page may have changed. It always resolves soon, even on a still page. */
  changed(): Promise<unknown>;
  /** Resolves when the call is worth making again, or with `true` after a few seconds. It changes nothing. */
  wait(wait: [id: number, blocked: Blocked]): Promise<boolean>;
  stopWaiting(id: number): void;
  /** The problem as it is now. For a locator that matches nothing, it also gives the nearest names. */
  explain(blocked: Blocked): Promise<Problem>;
  /** From the viewport of the frame that `owner` holds to this one. */
  frameMatrix(owner: NodeId): Matrix;
  /**
   * Carries a point of `owner`'s frame into this viewport, once `owner` is still, in view there and not covered.
   * With a `gesture`, arms a guard that swallows whatever of it lands in this document instead.
   */
  aimThrough(call: { owner: NodeId; point: Point; gesture?: Gesture; force: boolean; noScroll: boolean; attempt: number }): Reply<Point> | Promise<Reply<Point>>;
  /**
   * Disarms the guard. `download`: a hit, on which the page asked for a download.
   * `swallowed`: the gesture began elsewhere and the page saw none of it.
   * `slipped`: the element got the press, and moved from under the pointer before the release.
   */
  verdict(): "hit" | "download" | "slipped" | "unseen" | { swallowed: Problem };
  /** Whether the file input gets just these files from the browser. The page hears of no others. */
  expectFiles(call: { node: NodeId; offer: OfferedFile[] }): Promise<boolean>;
  /** Has `expectFiles` answer now. */
  stopExpectingFiles(node: NodeId): void;
  /** Since an element was last focused for typing. */
  receivedKeys(): ReceivedKeys;
  /** Goes on with the routine that was last started. `timeLeft` is the call's, in milliseconds. */
  nextStep(report: { wasSent: boolean; timeLeft: number }): Promise<RoutineStep>;
  /** Resolves once the short timers that the last typing has started have run. */
  typingSettled(): Promise<void>;
  typingSettledForSpace(): Promise<void>;
  /** Resolves once the page is ready for a drag to begin, with the first moves, as offsets from the press. */
  holdPress(): Promise<Point[]>;
  /** Resolves once the page has caught up with the drag, and says whether a script of its own is following it. */
  restDrag(): Promise<boolean>;
  /** Whether the pointer must go after the destination again. */
  hasDestinationLeft(): Promise<boolean>;
  /** Whether the drag has left its ends in this document as they were. */
  endDrag(): Promise<boolean>;
  /** Whether text typed now must stay out of the journal. */
  focusIsSecret(): boolean;
  /** For `blanking.js`, which has not seen what the field once was. */
  isSecretField(field: any): boolean;
  /** What to redact if a person types now. `null` where the focus is elsewhere, or on an ordinary field. */
  secretAtFocus(): string | null;
  element(node: NodeId): Node | undefined;
  adopt(node: Node): NodeId;
  release(node: NodeId): void;
  releaseAll(nodes: NodeId[]): void;
  /** Fires an event of this type at each node, if all of them can be heard from the window. */
  announce(nodes: NodeId[], type: string): boolean;
  /** The elements met since the last call that may have closed shadow roots. */
  takeSuspects(): Node[];
  /** Takes closed roots. Tells whether one was new. */
  learnRoots(roots: Node[]): boolean;
  learnClickListeners(nodes: Node[]): void;
  learnPressListeners(nodes: Node[]): void;
  learnDragListeners(nodes: Node[]): void;
  /** Takes the browser's accessibility nodes for a view's `customElements`. Tells whether any has changed. */
  learnInternals(found: [NodeId, BrowserNode][]): boolean;
  /** Draws a text on each element, by its `TreeNode.id`, in place of the last ones. */
  drawLabels(labels: [id: number, text: string][]): void;
  /** Resolves once labels and the effects of actions have been drawn. */
  changesDrawn(): Promise<void>;
  /** Whether the page has set a timer since the last actions began. It first runs what is due. */
  hasSetTimers(): Promise<boolean>;
  /** Resolves after so many milliseconds, or once it is sure that no timer will fire within them. */
  waitOutTimers(milliseconds: number): Promise<void>;
  /** Resolves once the page has drawn what the last action or load led to. Tells whether it has set timers. */
  comeToRest(rest: Rest): Promise<boolean>;
  /** Describes the controls under a point, or `all` elements there; or names the frame to ask instead. */
  elementsAt(probe: Point & { all: boolean }): unknown;
  /** The element that a person points at, or one that is `wider` steps outwards; or the frame to ask instead. */
  pointedAt(aim: Point & { wider: number }): unknown;
}

/** Roles and names, as assistive technology would meet them. Text is a plain string. Nodes nest at most 56 deep. */
export type Tree = (TreeNode | string)[];
export interface TreeNode {
  role: string;
  name?: string;
  checked?: boolean | "mixed";
  disabled?: boolean;
  expanded?: boolean;
  invalid?: boolean | "grammar" | "spelling";
  level?: number;
  pressed?: boolean | "mixed";
  required?: boolean;
  selected?: boolean;
  url?: string;
  placeholder?: string;
  /** Set on a frame's owner, whose children are in another document. */
  frame?: NodeId;
  /** Of a frame's owner that names a web page. */
  loading?: "eager" | "lazy";
  children?: Tree;
  /** What the options of `ariaSnapshot()` add. */
  extras?: { active?: boolean; pointer?: boolean; box?: Rect };

  // The rest are in the agent's view alone.
  /** The same for as long as the element stands for the same item. Ids belong to one document. */
  id?: number;
  rowSpan?: number;
  /** How many columns just before a cell are taken up by the spans of others. */
  gap?: number;
  isControl?: boolean;
  onScreen?: boolean;
  /** The node stands in for this many elements that were not walked, and has the id and role of the first. */
  unread?: number;
  /** More states, in words of the engine's own. */
  traits?: string[];
  value?: string;
  /** What the page's code calls a control that has no name. */
  hint?: string;
  tag?: string;
  /** Texts that tell more, such as a field's `error` or a swatch's `color`. */
  details?: Record<string, string>;
  barrier?: Barrier;
  partial?: Partly;
}

/** What keeps a person, or a locator by role, from an element and the text in it. */
export type Barrier =
  | "aria-hidden" | "behind-modal" | "clipped" | "covered" | "facing-away" | "inert" | "on-hover" | "transparent";

/** How much of an element's content is drawn, such as "19 of 2000 rows", and what gives the rest. */
export interface Partly { amount: string; reader?: "table" | "text" | "screenshot" }

/** `shortfall` is an amount, if the page says that there are more rows. */
export interface Table { columns: string[]; rows: string[][]; shortfall?: string }

/** Of the protocol's `Accessibility.AXNode`. */
export interface BrowserNode {
  role?: { value?: string };
  name?: { value?: string };
  value?: { value?: unknown };
  properties?: { name: string; value: { value?: unknown } }[];
}

export interface ReceivedKeys {
  count: number;
  /** The keys, and the characters that have none, that went to some element. */
  taken: number;
  isTextField: boolean;
  /** The field has been removed, hidden or disabled, and nothing else has the focus. */
  hasLostField: boolean;
}
