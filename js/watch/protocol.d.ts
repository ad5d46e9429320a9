// What the page and a session say to each other. The other end is in ops/src/live.

export interface Summary {
  type: "summary";
  id: string;
  /** What `tabshell watch` takes. */
  name: string;
  /** From `browser.nameSession`. */
  task: string | null;
  pid: number;
  folder: string;
  browser: string;
  started: string;
  /** Its journal's name. */
  journal: string | null;
  /** The sessions that are paused and stopped together, the oldest first. */
  members: Member[];
  batch: Batch | null;
  isPaused: boolean;
  isHeld: boolean;
  /** The oldest first. */
  questions: Question[];
}

export interface Member {
  id: number;
  journal: string | null;
  /** What its selected tab shows. */
  url: string | null;
  isBusy: boolean;
  /** The row or the called skill that it runs. */
  part: { title: string; input: RowInput } | null;
}

export type RowInput = Record<string, unknown> | null;
export interface Batch { total: number; earlier: number; ok: number; failed: number; unknown: number; secondsLeft: number | null; isStopped: boolean }
export interface FailedRow { number: number; input: RowInput; isUnknown: boolean; error: string; evidence: string | null }

/** What every open view hears. */
export type News =
  | { type: "list"; sessions: Summary[] }
  | Summary
  | { type: "failure"; id: string; row: FailedRow }
  | { type: "gone"; id: string };

export type Answer = { type: "answer"; id: number; consent: Consent };
/** It concerns all of a session's members. */
export type Control = { type: "pause" | "resume" | "stop" } | Answer;

export type Consent = "no" | "once" | "session" | "always";
export interface Question { id: number; member: number | null; text: string; choices: Consent[]; isStep: boolean }
export interface Dialog { id: number; type: string; message: string; defaultValue: string }
export interface Tab { id: string; title: string; url: string; dialog: Dialog | null; isCrashed: boolean; isHandedOff: boolean }

export interface State {
  type: "state";
  /** False until the session has said how it stands. */
  isKnown?: boolean;
  control: "script" | "thisView" | "otherView";
  isRunning: boolean;
  /** Whether anything is under way, in a cell or left by one. */
  isBusy: boolean;
  /** The calls that have been waiting for a while. */
  calls: { label: string; obstacle: string | null; seconds: number }[];
  /** How many messages wait for the next reply. */
  messages: number;
  tabs: Tab[];
  shown: string | null;
  isFollowing: boolean;
  /** The sites where a person has typed a secret, on which the script may no longer evaluate. */
  sealed: string[];
}

export interface Picture { type: "picture"; tab: string; jpeg: string; width: number; height: number }

export interface Problem { layer: string; code: string; message: string }
export interface CellStart { title?: string | null; file?: string | null; code: string }
export interface CellEnd extends CellStart { outcome: string; output?: string | null; error?: Problem | null; ms: number }
export interface Action {
  call: string;
  tab?: string | number | null;
  target?: unknown;
  locator?: string | null;
  request?: unknown;
  masked?: boolean;
  outcome: string;
  error?: Problem | null;
  urlAfter?: string | null;
  ms: number;
}

/** A line of a journal, or an event that only a running session tells. */
export type Entry = { time: string; cell?: number } & (
  | { type: "session"; folder: string }
  | ({ type: "cell-started" } & CellStart)
  | ({ type: "cell" } & CellEnd)
  | ({ type: "action" } & Action)
  | { type: "output"; stream: string; text: string }
  | { type: "image"; format: string; base64: string }
  | { type: "notice"; kind: string; text: string }
  | { type: "decision"; answer: string; reason: string }
  | { type: "gap"; entries: number }
  | { type: "asked" | "answered" }
);

export interface Point { x: number; y: number }
export interface Option { index: number; label: string; group: string; isDisabled: boolean }
/** `isAsked` is false for a click that only put the caret into a date. */
export interface Picker {
  type: "picker";
  at: Point;
  field: { isAsked: boolean } & (
    | { type: "select"; index: number; options: Option[] }
    | { type: "date" | "time" | "datetime-local" | "month" | "week" | "color"; value: string; min: string; max: string; step: string }
  );
}

export interface Aim extends Point { wider: number }
export interface Outline { kind: string; name: string; area: Point & { width: number; height: number } }
export type PointingStep = { hover: Aim } | { pick: Aim } | { send: string };
export interface Pointed { type: "pointed"; step: "hover" | "pick" | "send"; element: Outline | null; problem: string | null }

/** What a view hears of the member that it shows. */
export type Message =
  | Picker
  | Pointed
  | { type: "copied"; text: string | null }
  | State
  | Picture
  | { type: "event"; event: Entry }
  /** What came before is in the journal, which may have been rewritten without a secret. */
  | { type: "start-over" };

export interface Pointer { x: number; y: number; modifiers: number; button?: string; clicks?: number }
export interface Keystroke { key: string; code: string; keyCode: number; location: number; modifiers: number; text?: string }
export type Input =
  | { move: Pointer }
  | { down: Pointer }
  | { up: Pointer }
  | { wheel: { at: Pointer; by: { x: number; y: number } } }
  | { keyDown: Keystroke }
  | { keyUp: Keystroke }
  | { copy: Keystroke }
  | { cut: Keystroke }
  | { text: string }
  | { paste: string }
  | { choose: number | string }
  | "back"
  | "forward"
  | "reload";

export type Command =
  | { type: "takeOver" | "handBack" | "unseal" }
  | { type: "show"; tab: string | null }
  | { type: "visibility"; isVisible: boolean }
  | Answer
  | { type: "pasteCopied"; tab: string }
  | { type: "point"; tab: string; step: PointingStep }
  | { type: "input"; tab: string; input: Input }
  | { type: "answerDialog"; tab: string; id: number; accept: boolean; text?: string };

export type Send = (command: Command) => void;
