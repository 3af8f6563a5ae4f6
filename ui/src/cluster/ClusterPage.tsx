import { ExternalLink, SquareTerminal } from "lucide-react";
import { Tabs } from "radix-ui";
import { useState } from "react";
import { type ClusterTab, navigate, type ResourceView, type Route, useRoute } from "../app/navigation";
import { CloudTab } from "../cloud/CloudTab";
import { ClusterIcon, healthLook, State, Tag } from "../components/Badges";
import { Button } from "../components/Button";
import { lazily } from "../components/lazily";
import { Loaded } from "../components/Notice";
import { Page } from "../components/Page";
import { toastError } from "../components/Toasts";
import { type Cluster, call, useReply, useStatus } from "../ipc";
import { displayName } from "../lib/format";
import { isAttached } from "../lib/origin";
import { AttachedGroups } from "../machines/AttachedGroups";
import { Machines } from "../machines/Machines";
import { Pools } from "../machines/Pools";
import { MarkTags } from "../marks/MarkTags";
import { Banners } from "./Banners";
import { KubectlDialog } from "./KubectlDialog";
import { Namespaces } from "./Namespaces";
import { Overview } from "./Overview";
import { Settings } from "./Settings";
import "./cluster.css";

const Browser = lazily(() => import("../resources/Browser").then((it) => it.Browser));

export function ClusterPage({ id, tab = "overview", view }: Extract<Route, { screen: "cluster" }>) {
  const query = useReply("cluster_get", { id });
  if (query.isSuccess) return <Shown cluster={query.data} tab={tab} view={view} />;
  if (query.isPending) return null;
  return (
    <Page
      title="Cluster"
      actions={<Button onClick={() => navigate({ screen: "fleet" })}>Go to the fleet</Button>}
    >
      <div className="page-body">
        <Loaded query={query}>{() => null}</Loaded>
      </div>
    </Page>
  );
}

function Shown({ cluster, tab, view }: { cluster: Cluster; tab: ClusterTab; view?: ResourceView }) {
  const { visit } = useRoute();
  const status = useStatus(cluster);
  const [kubectl, setKubectl] = useState(false);
  const { id, cloud, dashboardUrl: url } = cluster;
  const spec = useReply("cluster_spec", { id }, { enabled: cluster.provider !== null }).data;
  // It may have been detached meanwhile.
  const isGone = !cloud && (tab === "cloud" || (tab === "machines" && cluster.provider === null));
  return (
    <Page
      title={displayName(cluster)}
      icon={<ClusterIcon cluster={cluster} />}
      beside={
        <>
          {cluster.hub && <Tag tone="accent">Hub</Tag>}
          <MarkTags cluster={cluster} />
          <State look={healthLook(cluster, status?.health)} />
        </>
      }
      actions={
        <>
          {url && (
            <Button
              icon={ExternalLink}
              title={url}
              onClick={() => call("link_open", { url }).catch(toastError)}
            >
              Dashboard
            </Button>
          )}
          <Button icon={SquareTerminal} disabled={!cluster.endpoint} onClick={() => setKubectl(true)}>
            Use with kubectl
          </Button>
        </>
      }
    >
      <Tabs.Root
        className="step"
        value={isGone ? "overview" : tab}
        onValueChange={(next) => navigate({ screen: "cluster", id, tab: next as ClusterTab })}
      >
        <Tabs.List className="tabs" aria-label="Cluster">
          <Tabs.Trigger value="overview">Overview</Tabs.Trigger>
          <Tabs.Trigger value="resources">Resources</Tabs.Trigger>
          {(spec?.pools || cloud) && <Tabs.Trigger value="machines">Machines</Tabs.Trigger>}
          {cloud && <Tabs.Trigger value="cloud">Cloud</Tabs.Trigger>}
          <Tabs.Trigger value="namespaces">Namespaces</Tabs.Trigger>
          <Tabs.Trigger value="settings">Settings</Tabs.Trigger>
        </Tabs.List>
        <Tabs.Content value="overview" className="page-body">
          <Banners cluster={cluster} status={status} />
          <Overview cluster={cluster} status={status} />
        </Tabs.Content>
        <Tabs.Content value="resources" className="step" tabIndex={-1}>
          <Browser key={visit} clusters={[id]} asked={view} home={cluster.endpoint?.namespace ?? "default"} />
        </Tabs.Content>
        <Tabs.Content value="machines" className="page-body">
          {spec &&
            (cloud ? <Pools cluster={cluster} spec={spec} /> : <Machines cluster={cluster} spec={spec} />)}
          {isAttached(cluster) && <AttachedGroups cluster={cluster} />}
        </Tabs.Content>
        <Tabs.Content value="cloud" className="page-body">
          {cloud && <CloudTab cluster={cluster} link={cloud} spec={spec} />}
        </Tabs.Content>
        <Tabs.Content value="namespaces" className="page-body fill">
          <Namespaces cluster={cluster} status={status} />
        </Tabs.Content>
        <Tabs.Content value="settings" className="page-body">
          <Settings cluster={cluster} />
        </Tabs.Content>
      </Tabs.Root>
      {kubectl && <KubectlDialog cluster={cluster} onClose={() => setKubectl(false)} />}
    </Page>
  );
}
