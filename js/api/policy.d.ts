/**
 * Stands for a stored value that the cell never holds. Pass it to `fill`, `type`, `pressSequentially` or `insertText`.
 * It is typed only on its own sites, before any `evaluate` in the page (refused afterwards), and reads as `[secret:NAME]`.
 */
export interface Secret {
  /** As given to `tabshell secret set`. */
  readonly name: string;
}
