import { useState } from "react";
import { navigate } from "../app/navigation";
import { outdateCloud } from "../cloud/queries";
import { Button } from "../components/Button";
import { Select } from "../components/Choices";
import { Dialog } from "../components/Dialog";
import { Field } from "../components/Field";
import { ErrorNotice, Loaded, Notice } from "../components/Notice";
import { toast } from "../components/Toasts";
import { useIsUnbilled } from "../create/providers";
import { ALL_CLUSTERS, type Cluster, call, type FoundCluster, useAction, useReply } from "../ipc";
import { displayName } from "../lib/format";
import { isSameHost } from "./address";

type Props = { account: string; found: FoundCluster; onClose: () => void };

export function AttachDialog({ account, found, onClose }: Props) {
  const query = useReply("cluster_list", { query: { ...ALL_CLUSTERS, order: "name" } }, { fresh: true });
  const free = (query.data?.items ?? []).filter(({ provider, cloud }) => provider === null && cloud === null);
  const isAtAddress = ({ endpoint }: Cluster) => isSameHost(endpoint?.server, found.apiAddress);
  const [chosenId, setChosenId] = useState<string | null>(null);
  const chosen =
    free.find(({ id }) => id === chosenId) ??
    free.find(isAtAddress) ??
    free.find(({ name }) => name === found.name);
  const attach = useAction(async (cluster: Cluster) => {
    await call("cluster_attach", { id: cluster.id, account, found: found.id });
    toast(`Attached ${found.name} to ${displayName(cluster)}`);
    navigate({ screen: "cluster", id: cluster.id, tab: "cloud" });
    outdateCloud();
  });
  const isUnbilled = useIsUnbilled(account);
  const isEmpty = query.isSuccess && free.length === 0 && attach.isIdle;

  return (
    <Dialog
      title={`Attach ${found.name}`}
      onClose={onClose}
      onSubmit={() => chosen && attach.mutate(chosen)}
      actions={
        isEmpty ? (
          <Button variant="primary" onClick={() => navigate({ screen: "connect" })}>
            Connect a cluster
          </Button>
        ) : (
          <Button type="submit" variant="primary" disabled={!chosen} busy={attach.isPending}>
            Attach
          </Button>
        )
      }
    >
      <p>
        This links {found.name} to its entry on the fleet, which then shows its {!isUnbilled && "cost, "}
        machines and cloud resources. Nothing in the account changes.
      </p>
      <Loaded query={query}>
        {() =>
          isEmpty ? (
            <Notice tone="info" title="Connect it first.">
              The account gives no access to the cluster itself. That takes its kubeconfig.
            </Notice>
          ) : (
            <Field label="Connected cluster" help={chosen?.endpoint?.server}>
              {(control) => (
                <Select
                  {...control}
                  autoFocus
                  options={free.map((cluster) => ({ value: cluster.id, label: displayName(cluster) }))}
                  value={chosen?.id ?? null}
                  onChange={setChosenId}
                />
              )}
            </Field>
          )
        }
      </Loaded>
      {chosen && found.apiAddress && !isAtAddress(chosen) && (
        <Notice tone="warn" title="The addresses differ.">
          The cloud has {found.name} at {found.apiAddress}. Check that it is the same cluster.
        </Notice>
      )}
      <ErrorNotice error={attach.error} />
    </Dialog>
  );
}
