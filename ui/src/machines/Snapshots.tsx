import { useState } from "react";
import { ActionButton, ActionDialog, actionsOn } from "../cluster/ProviderActions";
import { Ago } from "../components/Badges";
import { Button } from "../components/Button";
import { Dialog } from "../components/Dialog";
import { ErrorNotice } from "../components/Notice";
import { Section } from "../components/Page";
import { type Column, Table } from "../components/Table";
import { toast, toastError } from "../components/Toasts";
import { type Cluster, call, type EtcdSnapshot, type Inventory, useAction, useCommand } from "../ipc";
import { formatBytes } from "../lib/format";
import { KeyField, useFileLock } from "../vault/FileLock";

const COLUMNS: Column[] = [
  { title: "Snapshot" },
  { title: "Taken", width: "17%" },
  { title: "Size", width: "17%" },
  { title: "", width: "226px" },
];
const TAKE = "snapshot";

export const takesSnapshots = ({ snapshots, actions }: Inventory) =>
  Array.isArray(snapshots) || actions.some(({ id }) => id === TAKE);

export function Snapshots({
  cluster,
  inventory: { snapshots, actions },
}: {
  cluster: Cluster;
  inventory: Inventory;
}) {
  const [downloading, setDownloading] = useState<string | null>(null);
  const pick = useCommand("backup_pick", { onError: toastError });
  const take = actions.find(({ id }) => id === TAKE);
  const row = ({ name, machine, createdAt, bytes }: EtcdSnapshot) => (
    <tr>
      <td>
        <div className="strong clip selectable" title={name}>
          {name}
        </div>
        <div className="sub clip">on {machine}</div>
      </td>
      <td>
        <Ago at={createdAt} />
      </td>
      <td>{formatBytes(bytes)}</td>
      <td>
        <div className="row tight end">
          <Button small onClick={() => setDownloading(name)}>
            Download…
          </Button>
          {actionsOn(actions, { kind: "snapshot", name }).map((action) => (
            <ActionButton key={action.id} small cluster={cluster} action={action} />
          ))}
        </div>
      </td>
    </tr>
  );
  return (
    <Section
      title="Snapshots"
      note="Lost with their server, unless downloaded."
      actions={
        <>
          <Button small busy={pick.isPending} onClick={() => pick.mutate({})}>
            Restore from a file…
          </Button>
          {take && <ActionButton small cluster={cluster} action={{ ...take, title: "Take a snapshot" }} />}
        </>
      }
    >
      {snapshots?.length ? (
        <Table
          label="Snapshots"
          columns={COLUMNS}
          count={snapshots.length}
          rowHeight={48}
          row={(index) => snapshots[index] && row(snapshots[index])}
        />
      ) : (
        <p className="card padded muted">
          {snapshots ? "There are none yet." : "No server could list them."}
        </p>
      )}
      {downloading && (
        <DownloadDialog cluster={cluster} snapshot={downloading} onClose={() => setDownloading(null)} />
      )}
      {pick.data && <UploadDialog cluster={cluster} path={pick.data} onClose={pick.reset} />}
    </Section>
  );
}

type DialogProps = { cluster: Cluster; onClose: () => void };

function DownloadDialog({ cluster: { id }, snapshot, onClose }: DialogProps & { snapshot: string }) {
  const lock = useFileLock();
  const download = useAction(async () => {
    const path = await call("snapshot_download", { id, snapshot, lock: lock.read() });
    if (path === null) return;
    toast("Saved the snapshot", path);
    onClose();
  });
  return (
    <Dialog
      title="Download a snapshot"
      onClose={onClose}
      onSubmit={() => download.mutate()}
      actions={
        <Button type="submit" variant="primary" busy={download.isPending}>
          Save snapshot…
        </Button>
      }
    >
      <p>It holds the cluster's Secrets and keys, so it is saved encrypted.</p>
      {lock.fields(download.error)}
    </Dialog>
  );
}

function UploadDialog({ cluster, path, onClose }: DialogProps & { path: string }) {
  const [key, setKey] = useState("");
  const upload = useAction(async () => {
    const name = await call("snapshot_upload", { id: cluster.id, key });
    const { actions } = await call("cluster_inventory", { id: cluster.id });
    return actionsOn(actions, { kind: "snapshot", name })[0];
  });
  if (upload.data) return <ActionDialog cluster={cluster} action={upload.data} onClose={onClose} />;
  return (
    <Dialog
      title="Restore from a file"
      onClose={onClose}
      onSubmit={() => upload.mutate()}
      actions={
        <Button type="submit" variant="primary" disabled={!key} busy={upload.isPending}>
          Upload
        </Button>
      }
    >
      <p className="breaks">
        <code>{path}</code> is copied to a server. You see the plan before anything is restored.
      </p>
      <KeyField value={key} onChange={setKey} />
      <ErrorNotice error={upload.error} />
    </Dialog>
  );
}
