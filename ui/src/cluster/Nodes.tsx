import { CircleCheck, CircleX, Lock, SearchX, Server, TriangleAlert } from "lucide-react";
import { useState } from "react";
import { showObject } from "../app/navigation";
import { type Look, Name, State } from "../components/Badges";
import { LinkButton } from "../components/Button";
import { SearchInput } from "../components/Choices";
import { Meter } from "../components/Meter";
import { Empty, Loaded } from "../components/Notice";
import { Section } from "../components/Page";
import { type Column, Table } from "../components/Table";
import { useProvider } from "../create/providers";
import { type Cluster, type ClusterId, type ClusterStatus, type Node, useReply } from "../ipc";
import { count, formatNumber, splitNodeName } from "../lib/format";
import { gapOf, isAnswering } from "../lib/status";

const SEARCH_FROM = 10;
const COLUMNS: Column[] = [
  { title: "Node" },
  { title: "State", width: "20%" },
  { title: "Kubelet", width: "16%" },
  { title: "CPU", width: "13%" },
  { title: "Memory", width: "13%" },
  { title: "Pods", width: "12%", numeric: true },
];

export function Nodes({ cluster, status }: { cluster: Cluster; status: ClusterStatus }) {
  const query = useReply("cluster_nodes", { id: cluster.id });
  const [text, setText] = useState("");
  const { controlPlane, workers, ready } = status.nodes;
  const counted = controlPlane !== null && workers !== null && ready !== null && controlPlane + workers > 0;
  const isManaged = useProvider(cluster)?.isManaged;
  const searchable = text !== "" || (query.data?.length ?? 0) >= SEARCH_FROM;
  return (
    <Section
      title="Nodes"
      note={
        counted &&
        `${isManaged ? "Managed" : formatNumber(controlPlane)} control plane · ${count(workers, "worker")} · ${formatNumber(ready)} ready`
      }
      actions={searchable && <SearchInput label="Filter nodes" value={text} onChange={setText} />}
    >
      <Loaded query={query}>
        {(nodes) => {
          if (!nodes?.length)
            return (
              <div className="card">
                <NoNodes known={nodes !== null} status={status} />
              </div>
            );
          const shown = nodes.filter(({ name }) => name.includes(text.trim().toLowerCase()));
          if (shown.length === 0)
            return (
              <div className="card">
                <Empty icon={SearchX} title="No node matches" />
              </div>
            );
          return (
            <div className="bounded">
              <Table
                label="Nodes"
                columns={COLUMNS}
                count={shown.length}
                rowHeight={48}
                row={(index) =>
                  shown[index] && (
                    <NodeRow cluster={cluster.id} node={shown[index]} notAllowed={status.notAllowed} />
                  )
                }
              />
            </div>
          );
        }}
      </Loaded>
    </Section>
  );
}

function NoNodes({ known, status }: { known: boolean; status: ClusterStatus }) {
  if (known)
    return (
      <Empty icon={Server} title="No nodes">
        A node shows here as soon as it joins.
      </Empty>
    );
  if (status.notAllowed.includes("nodes")) {
    return (
      <Empty icon={Lock} title="Not allowed">
        This user may not list nodes. Ask the cluster's administrator.
      </Empty>
    );
  }
  return (
    <Empty icon={Server} title="The nodes are unknown">
      {isAnswering(status) ? "They have not been read yet." : "They are listed while the cluster answers."}
    </Empty>
  );
}

function nodeLook({ ready, cordoned, problems }: Node): Look {
  const word = `${ready ? "Ready" : "Not ready"}${cordoned ? ", cordoned" : ""}`;
  if (!ready) return { word, icon: CircleX, tone: "bad" };
  return cordoned || problems.length > 0
    ? { word, icon: TriangleAlert, tone: "warn" }
    : { word, icon: CircleCheck, tone: "good" };
}

function NodeRow({ cluster, node, notAllowed }: { cluster: ClusterId; node: Node; notAllowed: string[] }) {
  const object = { cluster, apiVersion: "v1", plural: "nodes", namespace: null, name: node.name, uid: null };
  const { requested, allocatable } = node.pods;
  const gpus = node.gpus.capacity;
  const below = [node.controlPlane ? "Control plane" : "Worker", node.address, gpus && count(gpus, "GPU")]
    .filter(Boolean)
    .join(" · ");
  const problems = node.problems.join(", ").replace(/^Not ready(: |, |$)/, "");
  return (
    <tr className="selectable">
      <td>
        <div className="strong">
          <LinkButton onClick={() => showObject(object)}>
            <Name text={node.name} split={splitNodeName} />
          </LinkButton>
        </div>
        <div className="sub clip" title={below}>
          {below}
        </div>
      </td>
      <td>
        <State look={nodeLook(node)} />
        <div className="sub clip" title={problems}>
          {problems}
        </div>
      </td>
      <td title={node.kubeletVersion ?? undefined}>
        {node.kubeletVersion ?? <span className="faint">Unknown</span>}
      </td>
      <td>
        <Meter resource="cpuMillis" usage={node.cpuMillis} notAllowed={notAllowed} />
      </td>
      <td>
        <Meter resource="memoryBytes" usage={node.memoryBytes} notAllowed={notAllowed} />
      </td>
      <td className="numeric">
        {requested === null ? (
          <span className="faint">{gapOf("pods", notAllowed)}</span>
        ) : (
          formatNumber(requested)
        )}
        {requested !== null && allocatable !== null && (
          <span className="faint"> / {formatNumber(allocatable)}</span>
        )}
      </td>
    </tr>
  );
}
