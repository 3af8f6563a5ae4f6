import { Signal } from "../lib/signal";

export type NameQuestion = {
  id: number;
  name: string;
  what?: string;
  answer: (typed: string | null) => void;
};

export type Work = {
  /** For the prompt, as in "Delete web". */
  what?: string;
  /** Once aborted, the name is not asked for. A request that is under way is not called back. */
  signal?: AbortSignal;
};

export const questionsChanged = new Signal();
let questions: NameQuestion[] = [];

export const openQuestion = (): NameQuestion | undefined => questions[0];

/** What the user types for a production cluster, or null if they decline. Questions come one at a time. */
export function askName(name: string, { what, signal }: Work = {}): Promise<string | null> {
  return new Promise((resolve) => {
    if (signal?.aborted) return resolve(null);
    const withdraw = () => question.answer(null);
    const question: NameQuestion = {
      id: questionsChanged.version(),
      name,
      what,
      answer: (typed) => {
        signal?.removeEventListener("abort", withdraw);
        questions = questions.filter((other) => other !== question);
        questionsChanged.emit();
        resolve(typed);
      },
    };
    signal?.addEventListener("abort", withdraw);
    questions = [...questions, question];
    questionsChanged.emit();
  });
}
