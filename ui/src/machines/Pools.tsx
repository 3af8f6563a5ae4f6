import { Pencil } from "lucide-react";
import { type ReactNode, useState } from "react";
import { navigate } from "../app/navigation";
import { AskAgain } from "../cloud/AskAgain";
import { Groups } from "../cloud/Groups";
import { LockedOut } from "../cloud/LockedOut";
import { useCloudView, useInventory } from "../cloud/queries";
import { OpenOperation } from "../cluster/Banners";
import { ActionDialog, actionsOn } from "../cluster/ProviderActions";
import { Button } from "../components/Button";
import { Menu, type MenuItem } from "../components/Menu";
import { Loaded, Notice } from "../components/Notice";
import { Section } from "../components/Page";
import { useProvider } from "../create/providers";
import {
  type ActionTarget,
  type Cluster,
  type ClusterAction,
  type ClusterSpec,
  type Instance,
  type InstanceGroup,
  type Machine,
  useReply,
} from "../ipc";
import { scrollsByKeyboard } from "../lib/focus";
import { count } from "../lib/format";
import { useOpenOperation } from "../operations/states";
import { LogDialog } from "./LogDialog";
import { ScaleDialog } from "./ScaleDialog";
import { Snapshots, takesSnapshots } from "./Snapshots";
import { TerminalDialog } from "./TerminalDialog";

const isFirstOfItsId = ({ id }: ClusterAction, index: number, all: ClusterAction[]) =>
  all.findIndex((each) => each.id === id) === index;

/** The machines of a cluster that has a spec at a cloud. The cloud's word shows first: they may be silent. */
export function Pools({ cluster, spec }: { cluster: Cluster; spec: ClusterSpec }) {
  const { id } = cluster;
  const view = useCloudView(cluster);
  const inventory = useInventory(cluster);
  const nodes = useReply("cluster_nodes", { id }).data;
  const [dialog, setDialog] = useState<ReactNode>(null);
  const close = () => setDialog(null);
  // Machines that are still coming up, or on their way out, are no problem.
  const isChanging = useOpenOperation(id)?.state === "running";
  const machines = inventory.data?.machines.map((each) => (isChanging ? { ...each, problem: null } : each));
  const provider = useProvider(cluster);
  // A managed service gives no way into its machines.
  const ownsMachines = provider?.isManaged === false;

  const itemsFor = (target: ActionTarget): MenuItem[] =>
    actionsOn(inventory.data?.actions, target)
      .filter(isFirstOfItsId)
      .map((action) => ({
        title: `${action.title}…`,
        run: () => setDialog(<ActionDialog cluster={cluster} action={action} onClose={close} />),
      }));

  function groupActions({ name, isStray }: InstanceGroup) {
    const pool = isStray ? undefined : spec.pools?.find((each) => each.name === name);
    if (!pool) return null;
    if (pool.role === "control-plane" && provider?.highAvailability === false) return null;
    return (
      <>
        <Button small onClick={() => setDialog(<ScaleDialog spec={spec} pool={pool} onClose={close} />)}>
          Scale…
        </Button>
        <Menu
          label={`More for ${name}`}
          items={[{ title: "Edit…", run: edit }, ...itemsFor({ kind: "pool", name })]}
        />
      </>
    );
  }

  function instanceActions({ name }: Instance, { isStray }: InstanceGroup) {
    // Actions go by name, so those of a stray that shares one would hit the pool's machine.
    if (isStray && (machines?.some((machine) => machine.name === name) ?? true)) return null;
    const access: MenuItem[] = [
      { title: "Log", run: () => setDialog(<LogDialog id={id} machine={name} onClose={close} />) },
      { title: "Terminal", run: () => setDialog(<TerminalDialog id={id} machine={name} onClose={close} />) },
    ];
    return (
      <Menu
        label={`More for ${name}`}
        items={[...(ownsMachines && !isStray ? access : []), ...itemsFor({ kind: "machine", name })]}
      />
    );
  }

  const edit = () => navigate({ screen: "create", edit: { id, spec, startAt: "pools" } });
  return (
    <>
      <OpenOperation cluster={cluster} />
      <LockedOut cluster={cluster} from="machines" />
      <Section
        title="Pools"
        note={ownsMachines && inventory.isFetching && view.isSuccess && "Asking the machines…"}
        actions={
          <>
            <AskAgain queries={[view, inventory]} />
            <Button small icon={Pencil} onClick={edit}>
              {provider?.upgrades === false ? "Edit pools" : "Edit pools and version"}
            </Button>
          </>
        }
      >
        <Loaded query={view} waiting="Asking the cloud…">
          {({ groups }) => (
            <>
              {inventory.isError && <Loaded query={inventory}>{() => null}</Loaded>}
              <Problems machines={machines ?? []} />
              <Groups {...{ groups, nodes, machines, groupActions, instanceActions }} />
            </>
          )}
        </Loaded>
      </Section>
      {inventory.data && takesSnapshots(inventory.data) && (
        <Snapshots cluster={cluster} inventory={inventory.data} />
      )}
      {dialog}
    </>
  );
}

function Problems({ machines }: { machines: Machine[] }) {
  const unwell = machines.filter(({ problem }) => problem);
  if (unwell.length === 0) return null;
  return (
    <Notice tone="warn" title={`${count(unwell.length, "machine")} with a problem`}>
      <ul ref={scrollsByKeyboard} className="short-list">
        {unwell.map(({ name, problem }) => (
          <li key={name}>
            <span className="strong">{name}</span>: {problem}
          </li>
        ))}
      </ul>
    </Notice>
  );
}
