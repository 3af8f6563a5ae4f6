import { useState } from "react";
import { Button } from "../components/Button";
import { Loaded } from "../components/Notice";
import { Section, Setting } from "../components/Page";
import { toastError } from "../components/Toasts";
import { useProvider, useProviderTitle } from "../create/providers";
import { type Cluster, useCommand } from "../ipc";
import { isAdopted } from "../lib/origin";
import { MarkSettings } from "../marks/MarkSettings";
import { DestroyDialog } from "./DestroyDialog";
import { DetailsForm } from "./DetailsForm";
import { Files } from "./Files";
import { ForgetDialog } from "./ForgetDialog";
import { ActionButton, useProviderActions } from "./ProviderActions";
import { OpenAccount, replaceKubeconfig } from "./Remedies";

export function Settings({ cluster }: { cluster: Cluster }) {
  const [dialog, setDialog] = useState<"forget" | "destroy" | null>(null);
  const setHub = useCommand("cluster_set_hub", { onError: toastError });
  const close = () => setDialog(null);
  const { id, hub, provider } = cluster;
  const isManaged = useProvider(cluster)?.isManaged;
  return (
    <>
      <Section title="General">
        <DetailsForm cluster={cluster} />
      </Section>
      <MarkSettings cluster={cluster} />
      <Section title="Connection">
        <div className="card divided">
          {isManaged ? (
            <Setting title="Kubeconfig" actions={<OpenAccount cluster={cluster} />}>
              It is short-lived, and renews by itself through the account {cluster.cloud?.account}.
            </Setting>
          ) : (
            <Setting
              title="Kubeconfig"
              actions={<Button onClick={() => replaceKubeconfig(cluster)}>Replace…</Button>}
            >
              A new one is tested before it takes the old one's place. The name and labels stay.
            </Setting>
          )}
          <Files cluster={cluster} />
          <Setting
            title="Hub"
            actions={
              <Button busy={setHub.isPending} onClick={() => setHub.mutate({ id, hub: !hub })}>
                {hub ? "Unmark as hub" : "Mark as hub"}
              </Button>
            }
          >
            One cluster can be the hub. It is listed first, and cannot be forgotten while marked.
          </Setting>
        </div>
      </Section>
      <Section title="Remove">
        <div className="card divided">
          <Setting
            title="Forget"
            actions={
              <Button disabled={hub} onClick={() => setDialog("forget")}>
                Forget…
              </Button>
            }
          >
            {hub
              ? "This is the hub. Unmark it first."
              : "Takes it off the fleet. The cluster itself is not touched."}
          </Setting>
          {provider && (
            <Setting
              title="Destroy"
              actions={
                <Button variant="danger" onClick={() => setDialog("destroy")}>
                  Destroy…
                </Button>
              }
            >
              {isAdopted(cluster) && "Keelyard did not create it. "}
              Deletes the cluster for good. You see the list of what goes first.
            </Setting>
          )}
        </div>
      </Section>
      {/* Last, since its answer comes late and must not move Forget or Destroy under the pointer. */}
      {provider && <Actions cluster={cluster} />}
      {dialog === "forget" && <ForgetDialog cluster={cluster} onClose={close} />}
      {dialog === "destroy" && <DestroyDialog cluster={cluster} onClose={close} />}
    </>
  );
}

function Actions({ cluster }: { cluster: Cluster }) {
  const { query, actions } = useProviderActions(cluster);
  const title = useProviderTitle(cluster);
  return (
    <Section title={title}>
      <div className="provider-actions">
        <Loaded query={query}>
          {() => (
            <div className="card divided">
              {actions.length === 0 && <p className="list-row muted">It offers no further actions now.</p>}
              {actions.map((action) => (
                <Setting
                  key={action.id}
                  title={action.title}
                  actions={<ActionButton cluster={cluster} action={action} />}
                >
                  {action.description}
                </Setting>
              ))}
            </div>
          )}
        </Loaded>
      </div>
    </Section>
  );
}
