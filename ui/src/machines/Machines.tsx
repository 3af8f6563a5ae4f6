import { CircleCheck, Pencil, RefreshCw, TriangleAlert } from "lucide-react";
import { useState } from "react";
import { navigate } from "../app/navigation";
import { useInventory } from "../cloud/queries";
import { ActionButton, actionsOn } from "../cluster/ProviderActions";
import { Ago, type Look, State } from "../components/Badges";
import { Button } from "../components/Button";
import { Loaded, Notice } from "../components/Notice";
import { Section } from "../components/Page";
import { type Column, Table } from "../components/Table";
import { ROLES } from "../create/pools";
import type { Cluster, ClusterSpec, Inventory, Machine } from "../ipc";
import { count } from "../lib/format";
import { LogDialog } from "./LogDialog";
import { Snapshots } from "./Snapshots";
import { TerminalDialog } from "./TerminalDialog";
import "./machines.css";

const COLUMNS: Column[] = [
  { title: "Machine" },
  { title: "Pool", width: "94px" },
  { title: "State", width: "96px" },
  { title: "Certs expire", width: "92px" },
  { title: "", width: "214px" },
];
const WELL: Look = { word: "Running", icon: CircleCheck, tone: "good" };
const UNWELL: Look = { word: "Problem", icon: TriangleAlert, tone: "warn" };

export function Machines({ cluster, spec }: { cluster: Cluster; spec: ClusterSpec }) {
  const query = useInventory(cluster);
  const actions = (
    <>
      <Button small icon={RefreshCw} busy={query.isFetching} onClick={() => query.refetch()}>
        Ask again
      </Button>
      <Button
        small
        icon={Pencil}
        onClick={() => navigate({ screen: "create", edit: { id: cluster.id, spec } })}
      >
        Edit pools and version
      </Button>
    </>
  );
  return (
    <>
      <Section
        title="Machines"
        note={query.data && count(query.data.machines.length, "machine")}
        actions={actions}
      >
        <Loaded query={query} waiting="Asking the machines…">
          {(inventory) => <MachineTable cluster={cluster} inventory={inventory} />}
        </Loaded>
      </Section>
      {query.data && <Snapshots cluster={cluster} inventory={query.data} />}
    </>
  );
}

function MachineTable({
  cluster,
  inventory: { machines, actions },
}: {
  cluster: Cluster;
  inventory: Inventory;
}) {
  const [open, setOpen] = useState<{ view: "log" | "terminal"; machine: string } | null>(null);
  const close = () => setOpen(null);
  const row = ({
    name,
    address,
    pool,
    role,
    version,
    architecture,
    problem,
    certificatesExpireAt,
  }: Machine) => (
    <tr>
      <td>
        <div className="strong clip selectable" title={name}>
          {name}
        </div>
        <div className="sub clip selectable">{[address, architecture].filter(Boolean).join(" · ")}</div>
      </td>
      <td>
        <div className="clip">{pool}</div>
        <div className="sub">{ROLES[role]}</div>
      </td>
      <td>
        <State look={problem ? UNWELL : WELL} />
        <div className="sub">{version}</div>
      </td>
      <td>
        {certificatesExpireAt ? <Ago at={certificatesExpireAt} /> : <span className="faint">Unknown</span>}
      </td>
      <td>
        <div className="row tight end">
          {actionsOn(actions, { kind: "machine", name }).map((action) => (
            <ActionButton key={action.id} small cluster={cluster} action={action} />
          ))}
          <Button small onClick={() => setOpen({ view: "log", machine: name })}>
            Log
          </Button>
          <Button small onClick={() => setOpen({ view: "terminal", machine: name })}>
            Terminal
          </Button>
        </div>
      </td>
    </tr>
  );
  return (
    <>
      {machines.map(
        ({ name, problem }) =>
          problem && (
            <Notice key={name} tone="warn" title={name}>
              {problem}
            </Notice>
          ),
      )}
      <Table
        label="Machines"
        columns={COLUMNS}
        count={machines.length}
        rowHeight={48}
        row={(index) => machines[index] && row(machines[index])}
      />
      {open?.view === "log" && <LogDialog id={cluster.id} machine={open.machine} onClose={close} />}
      {open?.view === "terminal" && <TerminalDialog id={cluster.id} machine={open.machine} onClose={close} />}
    </>
  );
}
