import { CircleCheck, FileDiff, Pencil } from "lucide-react";
import { useState } from "react";
import { navigate } from "../app/navigation";
import { OpenOperation } from "../cluster/Banners";
import { State } from "../components/Badges";
import { Button, LinkButton } from "../components/Button";
import { Loaded, Notice } from "../components/Notice";
import { Section } from "../components/Page";
import { useIsUnbilled } from "../create/providers";
import type { CloudLink, Cluster, ClusterSpec } from "../ipc";
import { scrollsByKeyboard } from "../lib/focus";
import { isAttached } from "../lib/origin";
import { useOpenOperation } from "../operations/states";
import { ApplyDialog } from "./ApplyDialog";
import { AskAgain } from "./AskAgain";
import { DetachDialog } from "./DetachDialog";
import { LockedOut } from "./LockedOut";
import { useCloudView } from "./queries";
import { ResourceTable } from "./ResourceTable";
import { Summary } from "./Summary";

/** Only a cluster that was created here, or adopted, has a `spec`. */
type Props = { cluster: Cluster; link: CloudLink; spec: ClusterSpec | undefined };

export function CloudTab({ cluster, link, spec }: Props) {
  const query = useCloudView(cluster);
  const [dialog, setDialog] = useState<"apply" | "detach" | null>(null);
  const close = () => setDialog(null);
  // Midway through an operation, everything differs from the spec.
  const isAtRest = useOpenOperation(cluster.id) === undefined;
  const drift = isAtRest && query.isSuccess ? query.data.drift : [];
  const isUnbilled = useIsUnbilled(link.account);
  const actions = (
    <>
      <AskAgain queries={[query]} />
      {spec && (
        <Button
          small
          icon={Pencil}
          onClick={() => navigate({ screen: "create", edit: { id: cluster.id, spec, from: "cloud" } })}
        >
          Edit settings
        </Button>
      )}
      {isAttached(cluster) && (
        <Button small onClick={() => setDialog("detach")}>
          Detach…
        </Button>
      )}
    </>
  );
  return (
    <>
      <OpenOperation cluster={cluster} />
      <LockedOut cluster={cluster} from="cloud" />
      {drift.length > 0 && (
        <Notice
          tone="warn"
          icon={FileDiff}
          title="It differs from its spec."
          actions={
            spec && (
              <Button small onClick={() => setDialog("apply")}>
                Apply the spec…
              </Button>
            )
          }
        >
          <ul ref={scrollsByKeyboard} className="bullets short-list" aria-label="Drift">
            {drift.map((sentence) => (
              <li key={sentence}>{sentence}</li>
            ))}
          </ul>
        </Notice>
      )}
      <Section
        title="Account"
        note={
          <LinkButton onClick={() => navigate({ screen: "accounts", name: link.account })}>
            {link.account}
          </LinkButton>
        }
        actions={actions}
      >
        <Loaded query={query} waiting="Asking the cloud…">
          {(view) => (
            <>
              <Summary view={view} isUnbilled={isUnbilled}>
                {spec && isAtRest && drift.length === 0 && (
                  <div>
                    <dt className="sub">Drift</dt>
                    <dd className="row">
                      <State look={{ word: "Matches its spec", icon: CircleCheck, tone: "good" }} />
                    </dd>
                  </div>
                )}
              </Summary>
              {view.resources.length > 0 ? (
                <ResourceTable label="Cloud resources" resources={view.resources} isUnbilled={isUnbilled} />
              ) : (
                <p className="card padded muted">The account holds nothing of this cluster.</p>
              )}
            </>
          )}
        </Loaded>
      </Section>
      {dialog === "apply" && spec && (
        <ApplyDialog title={`Apply the spec of ${cluster.name}`} spec={spec} onClose={close} />
      )}
      {dialog === "detach" && <DetachDialog cluster={cluster} link={link} onClose={close} />}
    </>
  );
}
