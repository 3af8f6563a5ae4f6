import type { UseQueryResult } from "@tanstack/react-query";
import { navigate } from "../app/navigation";
import { AskAgain } from "../cloud/AskAgain";
import { Button } from "../components/Button";
import { Menu } from "../components/Menu";
import { Loaded } from "../components/Notice";
import { Section } from "../components/Page";
import { type Column, TableHead } from "../components/Table";
import type { FoundCluster, Survey } from "../ipc";
import { useOpenOperation } from "../operations/states";
import { FoundButton } from "./FoundButton";
import { FoundState } from "./FoundState";
import { standing } from "./survey";
import { useDestroyFound } from "./useDestroyFound";

const COLUMNS: Column[] = [
  { title: "Cluster" },
  { title: "State", width: "33%" },
  { title: "Version", width: "16%" },
  { title: "", width: "178px" },
];

/** The clusters of a managed service's account. Those that are being created come first. */
export function ManagedClusters({ account, query }: { account: string; query: UseQueryResult<Survey> }) {
  // Held here, as a row may go while its dialog is open.
  const destroy = useDestroyFound(account);
  return (
    <Section title="Clusters found" note={`in ${account}`} actions={<AskAgain queries={[query]} />}>
      <Loaded query={query} waiting="Asking the cloud…">
        {({ clusters, priceNote }) =>
          clusters.length === 0 ? (
            <p className="card padded muted">It holds no cluster.</p>
          ) : (
            <>
              <div className="card table accounts">
                <table aria-label="Clusters found">
                  <TableHead columns={COLUMNS} />
                  <tbody>
                    {[...clusters]
                      .sort((a, b) => Number(!a.creation) - Number(!b.creation))
                      .map((found) => (
                        <Row key={found.id} account={account} found={found} destroy={destroy} />
                      ))}
                  </tbody>
                </table>
              </div>
              <p className="sub">{priceNote}</p>
            </>
          )
        }
      </Loaded>
      {destroy.dialog}
    </Section>
  );
}

type RowProps = { account: string; found: FoundCluster; destroy: ReturnType<typeof useDestroyFound> };

function Row({ account, found, destroy }: RowProps) {
  const { id, name, version, location, creation, entry } = found;
  const operation = useOpenOperation(entry?.id ?? "");
  const canDestroy = !entry?.forgotten && !operation;
  const view = { title: "View", run: () => navigate({ screen: "accounts", name: account, found: id }) };
  const connect = {
    title: "Connect…",
    run: () => navigate({ screen: "connect", cloud: { account, found: id } }),
  };
  const remove = { title: "Destroy…", run: () => destroy.begin(found) };
  const more = [view, ...(creation && !entry ? [connect] : []), ...(canDestroy && !creation ? [remove] : [])];

  function mainButton() {
    if (operation) {
      return (
        <Button small onClick={() => navigate({ screen: "operations", id: operation.id })}>
          Show steps
        </Button>
      );
    }
    if (!canDestroy || (!creation && !destroy.isBusyWith(found))) {
      return <FoundButton small account={account} found={found} />;
    }
    return (
      <Button small busy={destroy.isBusyWith(found)} onClick={remove.run}>
        {creation ? "Cancel creation…" : remove.title}
      </Button>
    );
  }

  return (
    <tr>
      <td>
        <div className="strong clip selectable" title={name}>
          {name}
        </div>
        <div className="sub clip">{standing(found)}</div>
      </td>
      <td>
        <FoundState found={found} />
      </td>
      <td title={[version, location].filter(Boolean).join("\n")}>
        <div className="clip">{version}</div>
        <div className="sub clip">{location}</div>
      </td>
      <td>
        <div className="row tight end">
          {mainButton()}
          <Menu label={`More for ${name}`} items={more} />
        </div>
      </td>
    </tr>
  );
}
