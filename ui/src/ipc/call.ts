import { invoke } from "@tauri-apps/api/core";
import type { AppError, Commands } from "./generated";
import { askName, type Work } from "./names";

export type Command = keyof Commands;
export type Args<C extends Command> = Commands[C]["args"];
export type Reply<C extends Command> = Commands[C]["reply"];

/** Runs a command in Rust, asking for a production cluster's name if need be. Rejects only with an `AppError`. */
export function call<C extends Command>(command: C, args: Args<C>): Promise<Reply<C>> {
  return confirmOnce()(command, args);
}

/** A `call` for one piece of work of several calls: it asks for each name only once. */
export function confirmOnce(work?: Work): typeof call {
  const answers = new Map<string, Promise<string | null>>();
  const typed = new Map<string, string>();
  return async <C extends Command>(command: C, args: Args<C>) => {
    for (;;) {
      const sent = new Map(typed);
      try {
        return await invoke<Reply<C>>("call", { request: { command, args }, typedNames: [...sent.values()] });
      } catch (cause) {
        const error = asAppError(cause);
        const name = error.code === "needs-name" ? error.field : null;
        if (name === null || sent.has(name)) throw error;
        const asking = answers.get(name) ?? askName(name, work);
        answers.set(name, asking);
        const answer = await asking;
        if (answer === null) {
          answers.delete(name);
          throw declined(name);
        }
        typed.set(name, answer);
      }
    }
  };
}

function declined(name: string): AppError {
  const message = `The change to "${name}" was not confirmed.`;
  return { code: "cancelled", message, action: "To make it, try again and type the name.", field: null };
}

/** Gives whatever was thrown a message and a next action. */
export function asAppError(cause: unknown): AppError {
  if (typeof cause === "object" && cause !== null && "code" in cause && "action" in cause) {
    return cause as AppError;
  }
  return {
    code: "internal",
    message: `Keelyard ran into an unexpected fault: ${cause instanceof Error ? cause.message : cause}`,
    action: "Try again. If it repeats, restart Keelyard.",
    field: null,
  };
}

/** A fault in the input that the window finds by itself. */
export function invalid(field: string, message: string, action: string): AppError {
  return { code: "invalid", message, action, field };
}
