/** The `skills` global. */
export interface Skills {
  /** Those in `skills` and `.agents/skills` of the working folder, and in `~/.agents/skills`. */
  list(): Promise<Skill[]>;
  /** Runs one, by its name or folder, with only the rights that both it and this session have. Gives its result. */
  run(skill: string, input?: Record<string, string | number | boolean>): Promise<unknown>;
}

/** What a skill's manifest declares. An input without a default is required. */
export interface Skill {
  name: string; description: string; folder: string; entry: string;
  inputs: Record<string, { type: "string" | "number" | "integer" | "boolean"; description?: string; default?: unknown; example?: unknown }>;
  sites: string[]; secrets: string[]; read: string[]; write: string[];
}
