import { Cloud, Plus } from "lucide-react";
import { Fragment, useEffect, useRef, useState } from "react";
import { navigate, type Route } from "../app/navigation";
import { Button, LinkButton } from "../components/Button";
import { Empty, Loaded } from "../components/Notice";
import { Page } from "../components/Page";
import { type Column, TableHead } from "../components/Table";
import { useProviders } from "../create/providers";
import { Guests } from "../guests/Guests";
import { type Account, type ProviderInfo, type RegistryEntry, useReply } from "../ipc";
import { formatNumber } from "../lib/format";
import { AccountButtons } from "./AccountButtons";
import { AccountDialog } from "./AccountDialog";
import { AccountFacts } from "./AccountFacts";
import { AccountSurvey } from "./AccountSurvey";
import { FoundPage } from "./FoundPage";
import "./accounts.css";

const COLUMNS: Column[] = [
  { title: "Account", width: "36%" },
  { title: "Used by" },
  { title: "", width: "210px" },
];

export function Accounts({ name, found }: Extract<Route, { screen: "accounts" }>) {
  const query = useReply("account_list", {});
  const providers = useProviders().data ?? [];
  const [adding, setAdding] = useState(false);
  const providerOf = (account: Account) => providers.find(({ id }) => id === account.provider);
  // Only one is looked into at a time, since that costs requests.
  const clouds = (query.data ?? []).filter((account) => providerOf(account)?.isCloud);
  const chosen = clouds.find((account) => account.name === name) ?? clouds[0];
  const terms = chosen && providerOf(chosen)?.guests;
  // Below a long list, choosing an account would seem to do nothing.
  const list = useRef<HTMLDivElement>(null);
  const isAskedFor = name !== undefined && chosen?.name === name;
  useEffect(() => {
    if (name && isAskedFor) list.current?.nextElementSibling?.scrollIntoView({ block: "nearest" });
  }, [name, isAskedFor]);
  if (name && found) return <FoundPage account={name} id={found} />;

  const add = (
    <Button variant="primary" icon={Plus} disabled={providers.length === 0} onClick={() => setAdding(true)}>
      Add an account…
    </Button>
  );
  return (
    <Page title="Accounts" actions={Boolean(query.data?.length) && add}>
      <div className="page-body">
        <Loaded query={query}>
          {(accounts) =>
            accounts.length === 0 ? (
              <Empty icon={Cloud} title="No accounts yet" actions={add}>
                With a cloud account you can create clusters, find those that are there, and see what is
                billed.
              </Empty>
            ) : (
              <div ref={list} className="card table accounts">
                <table aria-label="Accounts">
                  <TableHead columns={COLUMNS} />
                  <tbody>
                    {accounts.map((account) => (
                      <Row
                        key={account.id}
                        account={account}
                        provider={providerOf(account)}
                        isChosen={account === chosen}
                      />
                    ))}
                  </tbody>
                </table>
              </div>
            )
          }
        </Loaded>
        {chosen && (
          <Fragment key={chosen.id}>
            <AccountFacts account={chosen.name} />
            {terms && <Guests issuer={{ account: chosen.name, terms }} />}
            <AccountSurvey account={chosen.name} isManaged={providerOf(chosen)?.isManaged === true} />
          </Fragment>
        )}
      </div>
      {adding && (
        <AccountDialog
          providers={providers.filter(({ accountFields }) => accountFields.length > 0)}
          onSaved={(account) => navigate({ screen: "accounts", name: account.name })}
          onClose={() => setAdding(false)}
        />
      )}
    </Page>
  );
}

type RowProps = { account: Account; provider: ProviderInfo | undefined; isChosen: boolean };

function Row({ account, provider, isChosen }: RowProps) {
  const { name } = account;
  const users = useReply("account_clusters", { name });
  return (
    <tr aria-current={isChosen}>
      <td>
        <div className="strong clip" title={name}>
          {provider?.isCloud ? (
            <LinkButton title={`Look into ${name}`} onClick={() => navigate({ screen: "accounts", name })}>
              {name}
            </LinkButton>
          ) : (
            name
          )}
        </div>
        <div className="sub clip">{provider?.title ?? account.provider}</div>
      </td>
      <td>
        {users.data && <Users users={users.data} />}
        {users.error && (
          <span className="faint" title={users.error.message}>
            Unknown
          </span>
        )}
      </td>
      <td>
        <AccountButtons name={name} provider={provider} users={users.data ?? []} />
      </td>
    </tr>
  );
}

function Users({ users }: { users: RegistryEntry[] }) {
  const [first, ...others] = [...users].sort((a, b) => Number(a.forgotten) - Number(b.forgotten));
  if (!first) return <span className="faint">No cluster</span>;
  const nameOf = ({ name, forgotten }: RegistryEntry) => (forgotten ? `${name} (forgotten)` : name);
  const rest = others.map(nameOf).join(", ");
  return (
    <>
      {first.forgotten ? (
        <div className="clip">{nameOf(first)}</div>
      ) : (
        <LinkButton onClick={() => navigate({ screen: "cluster", id: first.id })}>{first.name}</LinkButton>
      )}
      {rest && (
        <div className="sub clip" title={rest}>
          and {formatNumber(others.length)} more: {rest}
        </div>
      )}
    </>
  );
}
