import { Plus } from "lucide-react";
import { useState } from "react";
import { Button } from "../components/Button";
import { SearchInput } from "../components/Choices";
import { Dialog } from "../components/Dialog";
import { errorAt, errorBeyond, TextField } from "../components/Field";
import { ErrorNotice, Notice } from "../components/Notice";
import { toast } from "../components/Toasts";
import { type Cluster, type ClusterStatus, call, useAction } from "../ipc";
import { ObjectTable, useObjects } from "./ObjectTable";

export function Namespaces({ cluster, status }: { cluster: Cluster; status: ClusterStatus | null }) {
  const query = useObjects(cluster.id, "namespaces", null);
  const [filter, setFilter] = useState("");
  const [creating, setCreating] = useState(false);
  return (
    <>
      <div className="row">
        <SearchInput label="Filter namespaces" value={filter} onChange={setFilter} />
        <div className="push">
          <Button icon={Plus} onClick={() => setCreating(true)}>
            New namespace…
          </Button>
        </div>
      </div>
      <ObjectTable label="Namespaces" query={query} filter={filter} />
      {query.isError && status?.confined && (
        <p className="muted">The overview shows your own namespace, {status.confined.namespace}.</p>
      )}
      {creating && (
        <NewNamespace cluster={cluster} onCreated={query.refetch} onClose={() => setCreating(false)} />
      )}
    </>
  );
}

function NewNamespace({
  cluster,
  onCreated,
  onClose,
}: {
  cluster: Cluster;
  onCreated: () => void;
  onClose: () => void;
}) {
  const [name, setName] = useState("");
  const create = useAction(async (wanted: string) => {
    const outcome = await call("namespace_create", { id: cluster.id, name: wanted });
    if (outcome === "created") {
      toast(`Created the namespace ${wanted}`);
      onCreated();
      onClose();
    }
    return outcome;
  });
  return (
    <Dialog
      title="New namespace"
      onClose={onClose}
      onSubmit={() => create.mutate(name.trim())}
      actions={
        <Button type="submit" variant="primary" disabled={!name.trim()} busy={create.isPending}>
          Create
        </Button>
      }
    >
      <TextField
        label="Name"
        help="Lower-case letters, digits and hyphens."
        value={name}
        onChange={setName}
        error={errorAt(create.error, "name")}
      />
      {create.data === "already-exists" && (
        <Notice tone="info" title={`The namespace ${create.variables} already exists.`}>
          Nothing was changed.
        </Notice>
      )}
      <ErrorNotice error={errorBeyond(create.error, ["name"])} />
    </Dialog>
  );
}
