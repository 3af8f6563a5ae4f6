import { Boxes } from "lucide-react";
import { useState } from "react";
import { navigate, type ResourceView } from "../app/navigation";
import { Button } from "../components/Button";
import { Empty, Loaded } from "../components/Notice";
import { Page } from "../components/Page";
import { ALL_CLUSTERS, type Cluster, type ClusterId, useReply } from "../ipc";
import { count, displayName } from "../lib/format";
import { isAnswering } from "../lib/status";
import { Browser } from "./Browser";

const AT_FIRST = 3;

let lastChosen: ClusterId[] = [];

/** One kind across several clusters. */
export function Resources({ view }: { view?: ResourceView }) {
  const list = useReply("cluster_list", { query: { ...ALL_CLUSTERS, order: "name" } });
  const clusters = list.data?.items.filter(({ endpoint }) => endpoint) ?? [];
  const connect = <Button onClick={() => navigate({ screen: "connect" })}>Connect a cluster</Button>;
  return (
    <Page title="Resources">
      {clusters.length > 0 ? (
        <Across clusters={clusters} view={view} />
      ) : (
        <div className="page-body">
          <Loaded query={list}>
            {() => (
              <Empty icon={Boxes} title="No clusters yet" actions={connect}>
                Pods, or any other kind, of several clusters show here in one table.
              </Empty>
            )}
          </Loaded>
        </div>
      )}
    </Page>
  );
}

/** Those chosen last time, or else a few that answer: each one costs a list and a watch. */
function startingChoice(clusters: Cluster[]): ClusterId[] {
  if (clusters.some(({ id }) => lastChosen.includes(id))) return lastChosen;
  const answering = clusters.filter(({ status }) => isAnswering(status));
  const offered = clusters.length > AT_FIRST && answering.length > 0 ? answering : clusters;
  return offered.slice(0, AT_FIRST).map(({ id }) => id);
}

function Across({ clusters, view }: { clusters: Cluster[]; view?: ResourceView }) {
  const [ids, setIds] = useState(() => startingChoice(clusters));
  const chosen = clusters.filter(({ id }) => ids.includes(id));
  const [first] = chosen;
  const all = count(clusters.length, "cluster");
  const several = chosen.length === clusters.length ? all : `${chosen.length} of ${all}`;
  function onChange(next: ClusterId[]) {
    lastChosen = next;
    setIds(next);
  }
  return (
    <Browser
      clusters={chosen.map(({ id }) => id)}
      asked={view}
      choice={{ title: first && chosen.length === 1 ? displayName(first) : several, onChange }}
    />
  );
}
