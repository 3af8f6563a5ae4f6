import { CircleCheck } from "lucide-react";
import { navigate } from "../app/navigation";
import { AskAgain } from "../cloud/AskAgain";
import { ResourceTable } from "../cloud/ResourceTable";
import { State } from "../components/Badges";
import { Button } from "../components/Button";
import { Loaded } from "../components/Notice";
import { Section } from "../components/Page";
import { Price } from "../components/Price";
import { type Column, TableHead } from "../components/Table";
import { useIsUnbilled } from "../create/providers";
import type { FoundCluster, Survey } from "../ipc";
import { formatNumber } from "../lib/format";
import { FoundButton } from "./FoundButton";
import { ManagedClusters } from "./ManagedClusters";
import { standing, useSurvey } from "./survey";

const COST: Column = { title: "A month", width: "130px", numeric: true };
const COLUMNS: Column[] = [
  { title: "Cluster" },
  { title: "Made by", width: "16%" },
  { title: "Machines", width: "76px", numeric: true },
  COST,
  { title: "", width: "160px" },
];

/** All that a cloud account holds. */
export function AccountSurvey({ account, isManaged }: { account: string; isManaged: boolean }) {
  const query = useSurvey(account, isManaged);
  const isUnbilled = useIsUnbilled(account);
  if (isManaged) {
    return (
      <>
        <ManagedClusters account={account} query={query} />
        {query.isSuccess && query.data.unclaimed.length > 0 && (
          <Unclaimed survey={query.data} isUnbilled={isUnbilled} />
        )}
      </>
    );
  }
  return (
    <>
      <Section title="Clusters found" note={`in ${account}`} actions={<AskAgain queries={[query]} />}>
        <Loaded query={query} waiting="Asking the cloud…">
          {({ clusters }) =>
            clusters.length === 0 ? (
              <p className="card padded muted">No cluster was found in this account.</p>
            ) : (
              <div className="card table accounts">
                <table aria-label="Clusters found">
                  <TableHead columns={COLUMNS.filter((column) => !isUnbilled || column !== COST)} />
                  <tbody>
                    {clusters.map((found) => (
                      <Row key={found.id} account={account} found={found} isUnbilled={isUnbilled} />
                    ))}
                  </tbody>
                </table>
              </div>
            )
          }
        </Loaded>
      </Section>
      {query.isSuccess && <Unclaimed survey={query.data} isUnbilled={isUnbilled} />}
    </>
  );
}

function Row({ account, found, isUnbilled }: { account: string; found: FoundCluster; isUnbilled: boolean }) {
  const { id, name, tool, machines, monthly, entry } = found;
  return (
    <tr>
      <td>
        <div className="strong clip selectable" title={name}>
          {name}
        </div>
        <div className="sub clip">{standing(found, isUnbilled)}</div>
      </td>
      <td title={tool}>{tool}</td>
      <td className="numeric">{formatNumber(machines)}</td>
      {!isUnbilled && (
        <td className="numeric">
          <Price money={monthly} />
        </td>
      )}
      <td>
        <div className="row tight end">
          {(!entry || entry.forgotten) && (
            <Button small onClick={() => navigate({ screen: "accounts", name: account, found: id })}>
              View
            </Button>
          )}
          <FoundButton small account={account} found={found} />
        </div>
      </td>
    </tr>
  );
}

function Unclaimed({ survey, isUnbilled }: { survey: Survey; isUnbilled: boolean }) {
  const { unclaimed, unclaimedMonthly, priceNote } = survey;
  const title = isUnbilled ? "In no cluster" : "Billed, but in no cluster";
  return (
    <Section
      title={title}
      actions={
        unclaimed.length > 0 &&
        !isUnbilled && (
          <span className="strong">
            <Price money={unclaimedMonthly} perMonth />
          </span>
        )
      }
    >
      {unclaimed.length > 0 ? (
        <ResourceTable label={title} resources={unclaimed} isUnbilled={isUnbilled} />
      ) : (
        <div className="card padded">
          <State look={{ word: "Nothing", icon: CircleCheck, tone: "good" }} />
        </div>
      )}
      <p className="sub">
        {unclaimed.length > 0 &&
          "Keelyard never deletes these. Use the cloud's console for what you do not need. "}
        {!isUnbilled && priceNote}
      </p>
    </Section>
  );
}
