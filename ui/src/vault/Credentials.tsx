import { useQuery } from "@tanstack/react-query";
import { KeyRound } from "lucide-react";
import { DropdownMenu } from "radix-ui";
import { navigate } from "../app/navigation";
import { replaceKubeconfig } from "../cluster/Remedies";
import { Name } from "../components/Badges";
import { Button, LinkButton } from "../components/Button";
import { Empty, Loaded } from "../components/Notice";
import { type Column, Table } from "../components/Table";
import { type CredentialUser, replyOptions, type StoredCredential } from "../ipc";
import { CREDENTIAL_KINDS, formatNumber } from "../lib/format";
import { Expiry } from "./Credential";

const COLUMNS: Column[] = [
  { title: "Kind", width: "27%" },
  { title: "Used by" },
  { title: "Expires", width: "25%" },
  { title: "", width: "150px" },
];

export function Credentials() {
  const query = useQuery({
    ...replyOptions("vault_credentials", {}),
    // Those of guests have a table of their own.
    select: (credentials) => credentials.filter(({ guest }) => !guest),
  });
  return (
    <Loaded query={query}>
      {(credentials) =>
        credentials.length === 0 ? (
          <div className="card">
            <Empty icon={KeyRound} title="No credentials yet">
              Each cluster's credential is kept here, encrypted.
            </Empty>
          </div>
        ) : (
          <Table
            label="Credentials"
            columns={COLUMNS}
            count={credentials.length}
            rowHeight={48}
            row={(index) => credentials[index] && <Row credential={credentials[index]} />}
          />
        )
      }
    </Loaded>
  );
}

function Row({ credential }: { credential: StoredCredential }) {
  const { account } = credential;
  const [first, ...others] = credential.users;
  const subject = account ?? credential.subject;
  const rest = others.map(({ name }) => name).join(", ");
  return (
    <tr>
      <td>
        <div className="strong">{CREDENTIAL_KINDS[credential.kind]}</div>
        <div className="sub clip selectable" title={subject ?? undefined}>
          {subject}
        </div>
      </td>
      <td>
        {first ? (
          <LinkButton title={first.name} onClick={() => navigate({ screen: "cluster", id: first.id })}>
            <Name text={first.name} />
          </LinkButton>
        ) : (
          <span className="faint">No cluster</span>
        )}
        {rest && (
          <div className="sub clip" title={rest}>
            and {formatNumber(others.length)} more: {rest}
          </div>
        )}
      </td>
      <td>
        <Expiry credential={credential} />
      </td>
      <td className="numeric">
        {account === null ? (
          <Replace users={credential.users} />
        ) : (
          <Button small onClick={() => navigate({ screen: "accounts", name: account })}>
            Show in Accounts
          </Button>
        )}
      </td>
    </tr>
  );
}

/** A kubeconfig is replaced for one cluster at a time, so a shared credential asks for which. */
function Replace({ users }: { users: CredentialUser[] }) {
  const [only] = users;
  if (!only) return null;
  if (users.length === 1)
    return (
      <Button small onClick={() => replaceKubeconfig(only)}>
        Replace…
      </Button>
    );
  return (
    <DropdownMenu.Root modal={false}>
      <DropdownMenu.Trigger asChild>
        <Button small>Replace…</Button>
      </DropdownMenu.Trigger>
      <DropdownMenu.Portal>
        <DropdownMenu.Content className="popover menu" align="end" sideOffset={4}>
          <DropdownMenu.Label className="group-title">For which cluster?</DropdownMenu.Label>
          {users.map((user) => (
            <DropdownMenu.Item key={user.id} textValue={user.name} onSelect={() => replaceKubeconfig(user)}>
              <Name text={user.name} />
            </DropdownMenu.Item>
          ))}
        </DropdownMenu.Content>
      </DropdownMenu.Portal>
    </DropdownMenu.Root>
  );
}
