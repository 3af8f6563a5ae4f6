import { Signal } from "../lib/signal";

export type NameQuestion = { id: number; name: string; answer: (typed: string | null) => void };

export const questionsChanged = new Signal();
let questions: NameQuestion[] = [];

export const openQuestion = (): NameQuestion | undefined => questions[0];

/** What the user types for a production cluster, or null if they decline. Questions come one at a time. */
export function askName(name: string): Promise<string | null> {
  return new Promise((resolve) => {
    const question: NameQuestion = {
      id: questionsChanged.version(),
      name,
      answer: (typed) => {
        questions = questions.filter((other) => other !== question);
        questionsChanged.emit();
        resolve(typed);
      },
    };
    questions = [...questions, question];
    questionsChanged.emit();
  });
}
