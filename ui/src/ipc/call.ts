import { invoke } from "@tauri-apps/api/core";
import type { AppError, Commands } from "./generated";

export type Command = keyof Commands;
export type Args<C extends Command> = Commands[C]["args"];
export type Reply<C extends Command> = Commands[C]["reply"];

/** Runs a command in Rust. Rejects only with an `AppError`. */
export async function call<C extends Command>(command: C, args: Args<C>): Promise<Reply<C>> {
  try {
    return await invoke<Reply<C>>("call", { request: { command, args } });
  } catch (cause) {
    throw asAppError(cause);
  }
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
