import type { ExecCommand } from "../ipc";
import "./connect.css";

/** Shows what is invisible or could reorder the text, so that nothing can hide in a command. */
function revealed(text: string): string {
  return text.replace(
    /[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]/gu,
    (hidden) => `\\u{${hidden.codePointAt(0)?.toString(16)}}`,
  );
}

function Words({ title, words }: { title: string; words: string[] }) {
  if (words.length === 0) return null;
  return (
    <div>
      <dt>{title}</dt>
      <dd>
        {words.map((word, index) => (
          <code key={index}>{revealed(word) || '""'}</code>
        ))}
      </dd>
    </div>
  );
}

/** Exactly what would be run and read. Each argument has a box of its own. */
export function ConsentDetails({ exec, files = [] }: { exec: ExecCommand | null; files?: string[] }) {
  return (
    <dl className="consent">
      <Words title="Command" words={exec ? [exec.command] : []} />
      <Words title="Arguments" words={exec?.args ?? []} />
      <Words title="Environment" words={exec?.env.map(([name, value]) => `${name}=${value}`) ?? []} />
      <Words title="Files" words={files} />
    </dl>
  );
}

export const RUNS_A_PROGRAM = "It signs in by running a program on this computer, with your rights.";
export const READS_FILES = "It reads these files, and may send their content to its server.";
