import { Trash2 } from "lucide-react";
import { useState } from "react";
import { AskAgain } from "../cloud/AskAgain";
import { Groups } from "../cloud/Groups";
import { outdateCloud, useCloudView } from "../cloud/queries";
import { Button } from "../components/Button";
import { Dialog } from "../components/Dialog";
import { ErrorNotice, Loaded, Notice } from "../components/Notice";
import { Section } from "../components/Page";
import { toast } from "../components/Toasts";
import { TypedName } from "../components/TypedName";
import { type Cluster, type Instance, type InstanceGroup, useCommand, useReply } from "../ipc";
import { count } from "../lib/format";

type Doomed = { title: string; instances: Instance[] };

/** The machines of a cluster that another tool made. */
export function AttachedGroups({ cluster }: { cluster: Cluster }) {
  const view = useCloudView(cluster);
  const nodes = useReply("cluster_nodes", { id: cluster.id }).data;
  const [doomed, setDoomed] = useState<Doomed | null>(null);
  const deleting = {
    groupActions: ({ name, instances }: InstanceGroup) =>
      instances.length > 0 && (
        <Button small onClick={() => setDoomed({ title: `Delete the machines of ${name}?`, instances })}>
          Delete group…
        </Button>
      ),
    instanceActions: (instance: Instance) => (
      <Button
        small
        icon={Trash2}
        aria-label={`Delete ${instance.name}`}
        onClick={() => setDoomed({ title: `Delete ${instance.name}?`, instances: [instance] })}
      />
    ),
  };
  return (
    <Section
      title="Instance groups"
      note="Scaled and updated by the tool that made them."
      actions={<AskAgain queries={[view]} />}
    >
      <Loaded query={view} waiting="Asking the cloud…">
        {({ groups, deletesInstances }) => (
          <Groups groups={groups} nodes={nodes} {...(deletesInstances && deleting)} />
        )}
      </Loaded>
      {doomed && <DeleteDialog cluster={cluster} {...doomed} onClose={() => setDoomed(null)} />}
    </Section>
  );
}

function DeleteDialog({
  cluster,
  title,
  instances,
  onClose,
}: Doomed & { cluster: Cluster; onClose: () => void }) {
  const [typed, setTyped] = useState("");
  const remove = useCommand("cluster_delete_instances", {
    onSuccess: () => {
      toast(`Deleted ${count(instances.length, "machine")}`);
      outdateCloud();
      onClose();
    },
    // Some may be gone all the same.
    onError: outdateCloud,
  });
  const allowed = typed.trim() === cluster.name;
  const request = { id: cluster.id, instances: instances.map(({ id }) => id), typed_name: typed.trim() };
  return (
    <Dialog
      title={title}
      onClose={onClose}
      onSubmit={() => allowed && !remove.isPending && remove.mutate(request)}
      actions={
        <Button type="submit" variant="danger" disabled={!allowed} busy={remove.isPending}>
          Delete {count(instances.length, "machine")}
        </Button>
      }
    >
      <p className="breaks">
        From <span className="strong">{cluster.cloud?.found}</span> in the account{" "}
        <span className="strong">{cluster.cloud?.account}</span>, which {cluster.name} is attached to.
      </p>
      <Notice tone="warn" title="Nothing is drained first.">
        Pods stop at once, and local disks are lost. The tool that made the cluster may make the machines
        again.
      </Notice>
      {instances.some(({ role }) => role === "control-plane") && (
        <Notice tone="bad" title="This is part of the control plane.">
          Without most of it, the cluster stops answering.
        </Notice>
      )}
      <ul className="card divided rows resource-list" aria-label="Will be deleted">
        {instances.map(({ id, name, machineType }) => (
          <li key={id} className="row selectable">
            <span className="grow breaks">{name}</span>
            <span className="muted">{machineType}</span>
          </li>
        ))}
      </ul>
      <TypedName name={cluster.name} value={typed} onChange={setTyped} />
      <ErrorNotice error={remove.error} />
    </Dialog>
  );
}
