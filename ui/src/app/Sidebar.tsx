import {
  Activity,
  ArrowLeftRight,
  Bell,
  Boxes,
  CircleAlert,
  Cloud,
  type LucideIcon,
  Plug,
  Plus,
  Search,
  ShieldCheck,
  Table2,
} from "lucide-react";
import type { ReactNode } from "react";
import { healthLook, Name, State, Tag } from "../components/Badges";
import { Spinner } from "../components/Button";
import { Logo } from "../components/Logo";
import { go } from "../desktop/leaving";
import { ALL_CLUSTERS, type Cluster, type ClusterId, useReply, useStatus } from "../ipc";
import { displayName, formatNumber } from "../lib/format";
import { isActive, needsUser } from "../operations/states";
import { type Route, useRoute } from "./navigation";

const LISTED = 12;
const SHORTCUT = navigator.userAgent.includes("Mac") ? "⌘K" : "Ctrl K";

export function Sidebar({ onSearch }: { onSearch: () => void }) {
  const clusters = useReply("cluster_list", {
    query: { ...ALL_CLUSTERS, order: "name", limit: LISTED },
  }).data;
  const operations = useReply("operation_list", {}).data ?? [];
  const waiting = operations.filter(needsUser).length;
  const running = operations.filter(isActive).length;
  const concerns = useReply("attention_list", {}).data?.concerns ?? [];
  const forwards = useReply("forward_list", {}).data?.length ?? 0;
  const total = clusters?.total ?? 0;

  return (
    <nav className="sidebar" aria-label="Main">
      <div className="brand">
        <Logo size={24} />
        Keelyard
      </div>
      <button type="button" className="jump" onClick={onSearch}>
        <Search />
        Jump to…
        <kbd>{SHORTCUT}</kbd>
      </button>
      <Item icon={Boxes} title="Fleet" to={{ screen: "fleet" }}>
        {total > 0 && <span className="faint">{formatNumber(total)}</span>}
      </Item>
      <Item icon={Bell} title="Needs attention" to={{ screen: "attention" }}>
        {concerns.length > 0 && (
          <span className={concerns.every(({ muted }) => muted) ? "faint" : "concern-count"}>
            {formatNumber(concerns.length)}
          </span>
        )}
      </Item>
      <Item icon={Table2} title="Resources" to={{ screen: "resources" }} />
      <Item icon={ArrowLeftRight} title="Port forwards" to={{ screen: "forwards" }}>
        {forwards > 0 && <Tag tone="accent">{formatNumber(forwards)}</Tag>}
      </Item>
      <Item icon={Activity} title="Operations" to={{ screen: "operations" }}>
        {waiting > 0 && (
          <Tag tone="warn" title={`${waiting} waiting for you`}>
            <CircleAlert /> {waiting}
          </Tag>
        )}
        {waiting === 0 && running > 0 && (
          <Tag tone="accent" title={`${running} running`}>
            <Spinner /> {running}
          </Tag>
        )}
      </Item>
      <Item icon={Cloud} title="Accounts" to={{ screen: "accounts" }} />
      <Item icon={ShieldCheck} title="Vault" to={{ screen: "vault" }} />
      <div className="sidebar-clusters">
        {total > 0 && <h2 className="group-title">Clusters</h2>}
        {clusters?.items.map((cluster) => (
          <ClusterItem key={cluster.id} cluster={cluster} />
        ))}
        {total > LISTED && (
          <button type="button" className="nav-item faint" onClick={onSearch}>
            {formatNumber(total - LISTED)} more…
          </button>
        )}
      </div>
      <Item icon={Plug} title="Connect a cluster" to={{ screen: "connect" }} />
      <Item icon={Plus} title="Create a cluster" to={{ screen: "create" }} />
    </nav>
  );
}

/** Editing borrows the screen that creates, but belongs to the cluster. */
function clusterOf(route: Route): ClusterId | undefined {
  if (route.screen === "cluster") return route.id;
  return route.screen === "create" ? route.edit?.id : undefined;
}

type ItemProps = { icon: LucideIcon; title: string; to: Route; children?: ReactNode };

function Item({ icon: Icon, title, to, children }: ItemProps) {
  const { route } = useRoute();
  const here = route.screen === to.screen && !clusterOf(route);
  return (
    <button type="button" className="nav-item" aria-current={here && "page"} onClick={go(to)}>
      <Icon />
      <span className="grow clip">{title}</span>
      {children}
    </button>
  );
}

function ClusterItem({ cluster }: { cluster: Cluster }) {
  const { route } = useRoute();
  return (
    <button
      type="button"
      className="nav-item"
      aria-current={clusterOf(route) === cluster.id && "page"}
      onClick={go({ screen: "cluster", id: cluster.id })}
    >
      <State look={healthLook(cluster, useStatus(cluster)?.health)} iconOnly />
      <Name text={displayName(cluster)} />
    </button>
  );
}
