import { History } from "lucide-react";
import { Button } from "../components/Button";
import { ErrorNotice, Notice } from "../components/Notice";
import { type Import, useAction, useReply } from "../ipc";
import { count } from "../lib/format";
import { dropConnectDraft, resumeConnectDraft } from "./connectDraft";

/** Resuming reads files and contacts clusters, so it waits for a click. */
export function ConnectDraftOffer({ onResume }: { onResume: (imported: Import) => void }) {
  const query = useReply("connect_draft_get", {}, { fresh: true });
  const resume = useAction(resumeConnectDraft, { onSuccess: onResume });
  const startOver = useAction(() => dropConnectDraft().then(() => query.refetch()));
  const draft = query.data;
  if (!draft) return null;
  return (
    <div className="draft-offer stack">
      <Notice
        tone="info"
        icon={History}
        title={`You have a draft with ${count(Object.keys(draft.contexts).length, "context")}`}
        actions={
          <>
            <Button small busy={startOver.isPending} onClick={() => startOver.mutate()}>
              Start over
            </Button>
            <Button variant="primary" small busy={resume.isPending} onClick={() => resume.mutate(draft)}>
              Resume
            </Button>
          </>
        }
      >
        Its ticks, names and labels were kept. The credentials are read again from{" "}
        <span className="breaks">{draft.files.join(", ")}</span>.
      </Notice>
      <ErrorNotice error={resume.error} />
    </div>
  );
}
