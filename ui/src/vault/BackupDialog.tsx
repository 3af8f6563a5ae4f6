import { useState } from "react";
import { Name } from "../components/Badges";
import { Button } from "../components/Button";
import { Checkbox, type Option, Radios, SearchInput, toggled } from "../components/Choices";
import { Dialog } from "../components/Dialog";
import { ErrorNotice } from "../components/Notice";
import { toast } from "../components/Toasts";
import { VirtualList } from "../components/VirtualList";
import { ALL_CLUSTERS, type Cluster, type ClusterId, call, useAction, useReply } from "../ipc";
import { displayName, formatNumber } from "../lib/format";
import { useFileLock } from "./FileLock";

const SCOPES: Option<"all" | "chosen">[] = [
  { value: "all", label: "Everything" },
  { value: "chosen", label: "Chosen clusters" },
];

export function BackupDialog({ onClose, onSaved = onClose }: { onClose: () => void; onSaved?: () => void }) {
  const [scope, setScope] = useState<"all" | "chosen">("all");
  const [chosen, setChosen] = useState(new Set<ClusterId>());
  const lock = useFileLock();

  const create = useAction(async () => {
    const path = await call("backup_create", {
      clusters: scope === "all" ? null : [...chosen],
      lock: lock.read(),
    });
    if (path === null) return;
    toast("Saved the backup", path);
    onSaved();
  });

  return (
    <Dialog
      title="Back up the vault"
      onClose={onClose}
      onSubmit={() => create.mutate()}
      actions={
        <Button
          type="submit"
          variant="primary"
          disabled={scope === "chosen" && chosen.size === 0}
          busy={create.isPending}
        >
          Save backup…
        </Button>
      }
    >
      <div className="row">
        <span className="strong grow">Include</span>
        <Radios label="Include" look="strip" options={SCOPES} value={scope} onChange={setScope} />
      </div>
      {scope === "chosen" && <ClusterPicker chosen={chosen} onChange={setChosen} />}
      {lock.fields(create.error)}
    </Dialog>
  );
}

const idOf = ({ id }: Cluster) => id;

function ClusterPicker({
  chosen,
  onChange,
}: {
  chosen: Set<ClusterId>;
  onChange: (chosen: Set<ClusterId>) => void;
}) {
  const [text, setText] = useState("");
  const clusters = useReply(
    "cluster_list",
    { query: { ...ALL_CLUSTERS, text, order: "name" } },
    { keepPrevious: true },
  );
  return (
    <div className="card list picker">
      <header className="row">
        <span className="muted grow">{formatNumber(chosen.size)} chosen</span>
        <SearchInput label="Search clusters" value={text} onChange={setText} />
      </header>
      <ErrorNotice error={clusters.error} />
      <VirtualList
        label="Clusters to back up"
        items={clusters.data?.items ?? []}
        keyOf={idOf}
        usualHeight={36}
      >
        {(cluster) => (
          <div className="list-row">
            <Checkbox
              checked={chosen.has(cluster.id)}
              onChange={(next) => onChange(toggled(chosen, cluster.id, next))}
            >
              <Name text={displayName(cluster)} />
            </Checkbox>
          </div>
        )}
      </VirtualList>
      {clusters.data?.total === 0 && (
        <p className="list-row muted">{text ? "No cluster matches." : "There are no clusters yet."}</p>
      )}
    </div>
  );
}
