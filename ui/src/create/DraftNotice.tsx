import { History } from "lucide-react";
import { Button } from "../components/Button";
import { Notice } from "../components/Notice";
import type { CreateDraft } from "../ipc";

export function DraftNotice({
  draft: { spec, missing },
  onStartOver,
}: {
  draft: CreateDraft;
  onStartOver: () => void;
}) {
  return (
    <div className="draft-offer medium">
      <Notice
        tone={missing.length > 0 ? "warn" : "info"}
        icon={History}
        title={spec.name ? `Your draft of “${spec.name}” was restored` : "Your draft was restored"}
        actions={
          <Button small onClick={onStartOver}>
            Start over
          </Button>
        }
      >
        {missing.length > 0 &&
          `A draft keeps nothing that may be secret, so enter again: ${missing.join(", ")}.`}
      </Notice>
    </div>
  );
}
