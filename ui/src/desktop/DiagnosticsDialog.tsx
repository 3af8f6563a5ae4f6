import { Copy } from "lucide-react";
import { Button } from "../components/Button";
import { Dialog } from "../components/Dialog";
import { ErrorNotice, Loaded } from "../components/Notice";
import { toast } from "../components/Toasts";
import { useAction, useReply } from "../ipc";
import { scrollsByKeyboard } from "../lib/focus";

export function DiagnosticsDialog({ onClose }: { onClose: () => void }) {
  const report = useReply("diagnostics", {}, { fresh: true });
  const copy = useAction((text: string) => navigator.clipboard.writeText(text), {
    onSuccess: () => {
      toast("Copied the diagnostics");
      onClose();
    },
  });
  return (
    <Dialog
      title="Diagnostics"
      wide
      onClose={onClose}
      actions={
        <Button
          variant="primary"
          icon={Copy}
          disabled={!report.data}
          onClick={() => copy.mutate(report.data ?? "")}
        >
          Copy
        </Button>
      }
    >
      <p className="muted">
        Secrets and your home folder's path have been removed. Names and addresses have not, so read it before
        you share it. Nothing is sent anywhere.
      </p>
      <Loaded query={report} waiting="Gathering…">
        {(text) => (
          <div className="code diagnostics">
            <pre ref={scrollsByKeyboard}>{text}</pre>
          </div>
        )}
      </Loaded>
      <ErrorNotice error={copy.error} />
    </Dialog>
  );
}
