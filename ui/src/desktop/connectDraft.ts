import { useEffect, useRef, useState } from "react";
import { type Draft, draftOf } from "../connect/drafts";
import { type ImportSession, keyOfRow, type Row } from "../connect/session";
import { type ConnectDraft, call, type Import } from "../ipc";
import { formatLabels, labelsOr } from "../lib/labels";
import { keeper } from "./keeper";

const keep = keeper();
/** By import id, until its session has taken it. */
const resumed = new Map<string, ConnectDraft>();

export const dropConnectDraft = () => keep(() => call("connect_draft_drop", {}));

/** Reads the draft's files again. */
export async function resumeConnectDraft(draft: ConnectDraft): Promise<Import> {
  const imported = await call("connect_draft_resume", {});
  resumed.set(imported.id, draft);
  return imported;
}

/** What the draft that this session resumes had ticked, and how it had named each. */
function restored(session: ImportSession): Array<[Row, Draft]> {
  return Object.entries(resumed.get(session.id)?.contexts ?? {}).flatMap(([context, details]) => {
    const row = session.rows.find(({ candidate }) => candidate.context === context);
    if (!row || !details) return [];
    const { name, alias, labels } = details;
    const typed = {
      name: name || draftOf(row.candidate).name,
      alias: alias ?? "",
      labels: formatLabels(labels),
    };
    return [[row, { ...typed, separate: Boolean(row.candidate.existing && name) }]];
  });
}

/** The names and labels typed for an import. With its ticks, they are kept in the data folder. */
export function useConnectDraft(session: ImportSession) {
  const [drafts, setDrafts] = useState(
    () => new Map(restored(session).map(([row, draft]) => [keyOfRow(row), draft])),
  );
  const [shared, setShared] = useState(formatLabels(resumed.get(session.id)?.labels ?? {}));
  useEffect(() => {
    session.tick(
      restored(session).map(([row]) => row),
      true,
    );
    resumed.delete(session.id);
  }, [session]);

  const contexts = session.rows
    .filter(({ ticked }) => ticked)
    .map((row) => {
      const { name: typed, alias, labels, separate } = drafts.get(keyOfRow(row)) ?? draftOf(row.candidate);
      const { context, suggested, existing } = row.candidate;
      // One that updates a cluster takes no name, which tells it from one that is added beside that cluster.
      const name = existing && !separate ? "" : typed;
      return [
        context,
        { ...suggested, name, alias: alias || null, labels: labelsOr(suggested.labels, labels) },
      ] as const;
    });
  const isDone = session.rows.some(({ saved }) => saved) && session.ready().length === 0;
  const args = { id: session.id, contexts: Object.fromEntries(contexts), labels: labelsOr({}, shared) };
  const content = session.replace || isDone || contexts.length === 0 ? null : JSON.stringify(args);
  const written = useRef<string | null>(null);
  // A pasted kubeconfig has no draft, and must not drop that of a file.
  const isKept = useRef(false);
  useEffect(() => {
    if (content === written.current) return;
    written.current = content;
    keep(async () => {
      if (content) isKept.current = await call("connect_draft_save", args);
      else if (isKept.current) await call("connect_draft_drop", {});
    });
  });

  return { drafts, setDrafts, shared, setShared };
}
