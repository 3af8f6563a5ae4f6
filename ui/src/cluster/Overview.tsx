import { Lock } from "lucide-react";
import { Ago, LabelTags, Tag } from "../components/Badges";
import { MaybeLink } from "../components/MaybeLink";
import { Notice } from "../components/Notice";
import { Fact, Section } from "../components/Page";
import { Price } from "../components/Price";
import { useIsUnbilled, useProvider, useProviderTitle } from "../create/providers";
import { CostAge } from "../fleet/Cost";
import { costStanding } from "../fleet/standing";
import { History } from "../history/History";
import type { CloudLink, Cluster, ClusterId, ClusterStatus } from "../ipc";
import { isAdopted } from "../lib/origin";
import { gapOf, isAnswering } from "../lib/status";
import { useOpenOperation } from "../operations/states";
import { CredentialKind, Expiry } from "../vault/Credential";
import { reportedFacts } from "./facts";
import { Nodes } from "./Nodes";
import { ObjectTable, useObjects } from "./ObjectTable";
import { UsageCards } from "./UsageCards";

type Props = { cluster: Cluster; status: ClusterStatus | null };

export function Overview({ cluster, status }: Props) {
  const confined = status?.confined;
  const unmeasured = status?.cpuMillis.used === null && !status.notAllowed.includes("metrics");
  const shutOut = ["nodes", "pods"].every((source) => status?.notAllowed.includes(source));
  return (
    <>
      {cluster.description && <p className="description selectable breaks">{cluster.description}</p>}
      {confined && (
        <>
          <Section title={`Namespace ${confined.namespace}`} note="Your rights end at this namespace.">
            <UsageCards figures={confined} notAllowed={status.notAllowed} parts={["requested", "used"]} />
          </Section>
          {isAnswering(status) && <Pods cluster={cluster} namespace={confined.namespace} />}
        </>
      )}
      {shutOut && (
        <Notice tone="info" icon={Lock} title="Not allowed: nodes, and pods across the cluster">
          Its capacity and load are unknown to this user. An administrator can grant the rights.
        </Notice>
      )}
      {status?.observedAt && !shutOut && (
        <Section
          title={confined ? "Whole cluster" : "Capacity and load"}
          note={unmeasured && "No metrics API reports what is used."}
        >
          <UsageCards
            figures={status}
            notAllowed={status.notAllowed}
            parts={["capacity", "allocatable", "requested", "used"]}
          />
        </Section>
      )}
      {cluster.endpoint && <History key={cluster.id} cluster={cluster} />}
      {status?.observedAt && !shutOut && <Nodes cluster={cluster} status={status} />}
      <Details cluster={cluster} status={status} />
    </>
  );
}

function Pods({ cluster, namespace }: { cluster: Cluster; namespace: string }) {
  return (
    <Section title="Pods">
      <div className="bounded">
        <ObjectTable label="Pods" query={useObjects(cluster.id, "pods", namespace)} />
      </div>
    </Section>
  );
}

function Cost({ cluster, link }: { cluster: ClusterId; link: CloudLink }) {
  const standing = costStanding(link, useOpenOperation(cluster));
  if (standing === "unknown") return <span className="faint">Not known until the operation ends</span>;
  return (
    <>
      <Price money={link.monthly} perMonth />
      <CostAge link={link} />
      {standing === "changing" && (
        <span className="muted">(may be out of date until the operation ends)</span>
      )}
    </>
  );
}

function Details({ cluster, status }: Props) {
  const { endpoint, source, cloud } = cluster;
  const isManaged = useProvider(cluster)?.isManaged;
  const isUnbilled = useIsUnbilled(cloud?.account);
  const missing = (text: string) => <span className="faint">{text}</span>;
  const tags = (names: string[]) =>
    names.length > 0 ? names.map((name) => <Tag key={name}>{name}</Tag>) : missing("None");
  return (
    <Section title="Details">
      <dl className="card facts cluster-facts">
        <Fact title="Name">{cluster.name}</Fact>
        <Fact title="Provider">{useProviderTitle(cluster)}</Fact>
        {cloud && (
          <>
            <Fact title="Account">{cloud.account}</Fact>
            {!isUnbilled && (
              <Fact title="Cost">
                <Cost cluster={cluster.id} link={cloud} />
              </Fact>
            )}
          </>
        )}
        <Fact title="API address">
          {endpoint?.server ?? missing("Not known yet")}
          {endpoint?.insecure && (
            <Tag tone="warn" title="The server's certificate is not checked.">
              Not verified
            </Tag>
          )}
        </Fact>
        <Fact title="Version">{status?.version ?? missing("Unknown")}</Fact>
        {endpoint && (
          <>
            <Fact title="Credential">
              <CredentialKind credential={endpoint.credential} />
            </Fact>
            <Fact title="Expires">
              {isManaged && !endpoint.credential.expiresAt ? (
                <span className="muted">Renews by itself</span>
              ) : (
                <Expiry credential={endpoint.credential} />
              )}
            </Fact>
          </>
        )}
        <Fact title="Storage classes">
          {status?.storageClasses
            ? tags(status.storageClasses)
            : missing(gapOf("storageclasses", status?.notAllowed ?? []))}
        </Fact>
        <Fact title="Labels">
          {Object.keys(cluster.labels).length > 0 ? <LabelTags labels={cluster.labels} /> : missing("None")}
        </Fact>
        {endpoint?.namespace && <Fact title="Namespace">{endpoint.namespace}</Fact>}
        {source && <Fact title="Source file">{source.path}</Fact>}
        {reportedFacts(cluster.facts, endpoint?.server).map(([title, text]) => (
          <Fact key={title} title={title}>
            <MaybeLink text={text} />
          </Fact>
        ))}
        <Fact title={cluster.provider && !isAdopted(cluster) ? "Created" : "Added"}>
          <Ago at={cluster.createdAt} />
        </Fact>
        <Fact title="Updated">
          <Ago at={cluster.updatedAt} />
        </Fact>
        {status && (
          <Fact title="Checked">
            <Ago at={status.checkedAt} />
          </Fact>
        )}
      </dl>
    </Section>
  );
}
