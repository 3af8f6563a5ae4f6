import { TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import { State, Tag } from "../components/Badges";
import { type Column, TableHead } from "../components/Table";
import { ROLES } from "../create/pools";
import type { Instance, InstanceGroup, Machine, Node } from "../ipc";
import { formatNumber } from "../lib/format";
import { describeSize, liveNode, nodeLook, stateLook, updateLook } from "./instances";
import "./cloud.css";

const COLUMNS: Column[] = [
  { title: "Machine" },
  { title: "Type", width: "16%" },
  { title: "State", width: "16%" },
  { title: "Node", width: "14.5%" },
  { title: "Setup", width: "128px" },
  { title: "", width: "48px" },
];

/** Where the cloud tells of no machine whether it is up to date, the type gets that column's room. */
const COLUMNS_WITHOUT_SETUP: Column[] = [
  { title: "Machine" },
  { title: "Type", width: "22%" },
  { title: "State", width: "16%" },
  { title: "Node", width: "16%" },
  { title: "", width: "48px" },
];

type Props = {
  groups: InstanceGroup[];
  /** The cluster's live Nodes, if it is in the registry. */
  nodes?: Node[] | null;
  /** What the machines themselves say, where they can be asked. */
  machines?: Machine[];
  groupActions?: (group: InstanceGroup) => ReactNode;
  instanceActions?: (instance: Instance, group: InstanceGroup) => ReactNode;
};

/** Pools, or another tool's groups, each with its machines. */
export function Groups({ groups, groupActions, ...rest }: Props) {
  if (groups.length === 0) return <p className="card padded muted">The cloud lists no machines.</p>;
  const hasSetup = groups.some(({ instances }) => instances.some(({ needsUpdate }) => needsUpdate !== null));
  return groups.map((group) => {
    const { name, role, machineType, isStray, instances } = group;
    const outdated = instances.filter(({ needsUpdate }) => needsUpdate).length;
    const about = [role && ROLES[role], machineType, describeSize(group)].filter(Boolean).join(" · ");
    return (
      <section key={`${isStray}/${name}`} className="card group" aria-label={`Group ${name}`}>
        <header className="row">
          <h3 className="clip" title={name}>
            {name}
          </h3>
          <span className="muted clip" title={about}>
            {about}
          </span>
          {isStray && (
            <Tag tone="warn">
              <TriangleAlert /> Stray
            </Tag>
          )}
          {outdated > 0 && <Tag tone="warn">{formatNumber(outdated)} to update</Tag>}
          <div className="row tight push">{groupActions?.(group)}</div>
        </header>
        {isStray && (
          <p className="sub">
            These carry the cluster's mark but are in no known pool. They keep running, and are never deleted
            unasked.
          </p>
        )}
        {instances.length === 0 && group.summary && (
          <p className="sub">No machines are listed here. The cluster's Overview shows its nodes.</p>
        )}
        {instances.length > 0 && (
          <div className="table">
            <table aria-label={`Machines of ${name}`}>
              <TableHead columns={hasSetup ? COLUMNS : COLUMNS_WITHOUT_SETUP} />
              <tbody>
                {instances.map((instance) => (
                  <Row key={instance.id} instance={instance} group={group} hasSetup={hasSetup} {...rest} />
                ))}
              </tbody>
            </table>
          </div>
        )}
      </section>
    );
  });
}

type RowProps = Omit<Props, "groups"> & { instance: Instance; group: InstanceGroup; hasSetup: boolean };

function Row({ instance, group, hasSetup, nodes, machines, instanceActions }: RowProps) {
  const { name, state, role, machineType, privateAddress, publicAddress, needsUpdate } = instance;
  const machine = group.isStray ? undefined : machines?.find((each) => each.name === name);
  const node = liveNode(instance, nodes);
  const nodeName = node.kind === "found" && node.name !== name ? node.name : null;
  const addresses = [privateAddress, publicAddress].filter(Boolean).join(" · ");
  const addressTitle = `Private: ${privateAddress ?? "none"}\nPublic: ${publicAddress ?? "none"}`;
  return (
    <tr>
      <td className="selectable">
        <div className="strong clip" title={name}>
          {name}
        </div>
        <div className="sub clip" title={addressTitle}>
          {addresses}
        </div>
      </td>
      <td>
        <div className="clip" title={machineType ?? undefined}>
          {machineType}
        </div>
        <div className="sub clip">{role && ROLES[role]}</div>
      </td>
      <td>
        <div className="instance-state">
          <State look={stateLook(state)} />
        </div>
        {machine?.problem && (
          <div className="sub age" title={machine.problem}>
            <TriangleAlert /> Problem
          </div>
        )}
      </td>
      <td>
        <State look={nodeLook(node)} />
        <div className="sub clip" title={nodeName ?? undefined}>
          {nodeName ?? machine?.version}
        </div>
      </td>
      {hasSetup && (
        <td>
          {needsUpdate === null ? (
            <span className="faint">Unknown</span>
          ) : (
            <State look={updateLook(needsUpdate)} />
          )}
        </td>
      )}
      <td>{instanceActions?.(instance, group)}</td>
    </tr>
  );
}
