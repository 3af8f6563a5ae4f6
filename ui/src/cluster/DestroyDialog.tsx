import { useState } from "react";
import { navigate } from "../app/navigation";
import { isOnlyNoted } from "../cloud/leftovers";
import { useCloudView } from "../cloud/queries";
import { Button } from "../components/Button";
import { Checkbox } from "../components/Choices";
import { Dialog } from "../components/Dialog";
import { ErrorNotice, Loaded, Notice } from "../components/Notice";
import { TypedName } from "../components/TypedName";
import { useIsUnbilled, useProvider } from "../create/providers";
import { type CloudResource, type Cluster, type Plan, useCommand, useReply } from "../ipc";
import { isAdopted } from "../lib/origin";
import { PlanNotes, ResourceList } from "../operations/ResourceList";

/** An adopted cluster's plan has a note with these words, which the dialog says at its top instead. */
const NOT_OURS = "Keelyard did not create";

type Props = { cluster: Cluster; dismiss?: string; onClose: () => void };

export function DestroyDialog({ cluster, dismiss, onClose }: Props) {
  const { id, name } = cluster;
  const isUnbilled = useIsUnbilled(cluster.cloud?.account);
  const prices = useCloudView(cluster).data?.resources;
  const [deleteVolumes, setDeleteVolumes] = useState(false);
  const [typed, setTyped] = useState("");
  const plan = useReply(
    "cluster_destroy_plan",
    { id, delete_volumes: deleteVolumes },
    { fresh: true, keepPrevious: true },
  );
  const destroy = useCommand("cluster_destroy", {
    onSuccess: (operation) => navigate({ screen: "operations", id: operation }),
  });
  const isManaged = useProvider(cluster)?.isManaged;
  // Ticking the box changes the plan, but not what the box means.
  const [dropsNote, setDropsNote] = useState(false);
  if (!dropsNote && !deleteVolumes && isManaged && plan.data && isOnlyNoted(plan.data)) setDropsNote(true);
  // Only the plan that is on screen may be carried out.
  const allowed = typed.trim() === name && plan.isSuccess && !plan.isPlaceholderData;

  return (
    <Dialog
      wide
      title={`Destroy ${name}?`}
      dismiss={dismiss}
      onClose={onClose}
      onSubmit={() =>
        allowed && destroy.mutate({ id, typed_name: typed.trim(), delete_volumes: deleteVolumes })
      }
      actions={
        <Button type="submit" variant="danger" disabled={!allowed} busy={destroy.isPending}>
          Destroy
        </Button>
      }
    >
      {isAdopted(cluster) && (
        <Notice tone="bad" title={`${NOT_OURS} this cluster.`}>
          It was found in the account {cluster.cloud?.account}, and others may depend on it. This deletes it
          there, for everyone.
        </Notice>
      )}
      <Loaded query={plan} waiting="Asking the provider what exists…">
        {(loaded) => <Losses plan={loaded} prices={prices} isUnbilled={isUnbilled} />}
      </Loaded>
      {(deleteVolumes || dropsNote || plan.data?.keeps.some(({ holdsData }) => holdsData)) && (
        <Checkbox checked={deleteVolumes} onChange={setDeleteVolumes}>
          {dropsNote ? "I have deleted what was kept, so stop listing it" : "Also delete the data volumes"}
        </Checkbox>
      )}
      <TypedName name={name} value={typed} onChange={setTyped} />
      <ErrorNotice error={destroy.error} />
    </Dialog>
  );
}

type LossesProps = { plan: Plan; prices: CloudResource[] | undefined; isUnbilled: boolean };

function Losses({ plan, ...billing }: LossesProps) {
  return (
    <>
      {plan.removes.length === 0 && (
        <p>The provider lists nothing to remove, so only Keelyard's record of it goes.</p>
      )}
      <ResourceList
        {...billing}
        title="Will be removed"
        resources={plan.removes.filter(({ holdsData }) => !holdsData)}
      />
      <ResourceList
        {...billing}
        title="Data that will be lost"
        resources={plan.removes.filter(({ holdsData }) => holdsData)}
      />
      <ResourceList {...billing} title="Will be kept" resources={plan.keeps} />
      <PlanNotes notes={plan.notes.filter((note) => !note.startsWith(`${NOT_OURS} this cluster`))} />
    </>
  );
}
