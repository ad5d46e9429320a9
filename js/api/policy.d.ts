/**
 * Stands for a stored value that the cell never holds. Pass it to `fill`, `type`, `pressSequentially` or `insertText`.
 * It is typed only on its own sites, where `evaluate` is then refused, and comes back as `[secret:NAME]`.
 */
export interface Secret {
  /** As given to `tabshell secret set`. */
  readonly name: string;
}
