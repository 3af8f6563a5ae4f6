import { Button } from "../components/Button";
import { Output } from "../components/Code";
import { Dialog } from "../components/Dialog";
import { Loaded } from "../components/Notice";
import { type ClusterId, useReply } from "../ipc";

export function LogDialog({ id, machine, onClose }: { id: ClusterId; machine: string; onClose: () => void }) {
  const log = useReply("machine_log", { id, machine, lines: 500 }, { fresh: true });
  return (
    <Dialog
      wide
      title={`Log of ${machine}`}
      dismiss="Done"
      onClose={onClose}
      actions={
        <Button busy={log.isFetching} onClick={() => log.refetch()}>
          Read again
        </Button>
      }
    >
      <div className="machine-screen">
        <Loaded query={log} waiting="Reading the log…">
          {(text) => <Output lines={(text.trimEnd() || "The log is empty.").split("\n")} />}
        </Loaded>
      </div>
    </Dialog>
  );
}
