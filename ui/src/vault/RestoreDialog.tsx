import { useState } from "react";
import { Button } from "../components/Button";
import { Dialog } from "../components/Dialog";
import { ErrorNotice, Notice } from "../components/Notice";
import { Fact } from "../components/Page";
import { type RestoreReport, useCommand } from "../ipc";
import { count } from "../lib/format";
import { KeyField } from "./FileLock";

export function RestoreDialog({ path, onClose }: { path: string; onClose: () => void }) {
  const [key, setKey] = useState("");
  const restore = useCommand("backup_restore");
  if (restore.data) {
    return (
      <Dialog title="Restore a backup" dismiss="Done" onClose={onClose}>
        <Report report={restore.data} />
      </Dialog>
    );
  }
  return (
    <Dialog
      title="Restore a backup"
      onClose={onClose}
      onSubmit={() => restore.mutate({ key })}
      actions={
        <Button type="submit" variant="primary" disabled={!key} busy={restore.isPending}>
          Restore
        </Button>
      }
    >
      <p className="breaks">
        The clusters in <code>{path}</code> are added. Those that are here already are left as they are.
      </p>
      <KeyField value={key} onChange={setKey} />
      <ErrorNotice error={restore.error} />
    </Dialog>
  );
}

function Report({ report: { restored, alreadyHere, renamed } }: { report: RestoreReport }) {
  const groups = [
    ["Restored", restored],
    ["Already here", alreadyHere],
    ["Renamed", renamed.map(([from, to]) => `${from} → ${to}`)],
  ] as const;
  return (
    <>
      <Notice
        tone={restored.length > 0 ? "good" : "info"}
        title={`Restored ${count(restored.length, "cluster")}.`}
      />
      <dl className="facts single">
        {groups.map(
          ([title, names]) =>
            names.length > 0 && (
              <Fact key={title} title={title}>
                {names.join(", ")}
              </Fact>
            ),
        )}
      </dl>
    </>
  );
}
