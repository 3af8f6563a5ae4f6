import { navigate } from "../app/navigation";
import { State } from "../components/Badges";
import { Button, LinkButton } from "../components/Button";
import { Menu, type MenuItem } from "../components/Menu";
import { type Column, TableHead } from "../components/Table";
import { toast, toastError } from "../components/Toasts";
import { type GuestCredential, useCommand, useReply } from "../ipc";
import { useNow } from "../lib/hooks";
import { canBeSaved, GuestExpiry, lookOf, managerName } from "./parts";

const COLUMNS: Column[] = [
  { title: "Guest" },
  { title: "Delivered to", width: "17%" },
  { title: "Expires", width: "19%" },
  { title: "State", width: "124px" },
  { title: "", width: "128px" },
];

export type Task = "details" | "rotate" | "revoke" | "forget";
type OnTask = (task: Task, credential: GuestCredential) => void;

export function GuestTable({ credentials, onTask }: { credentials: GuestCredential[]; onTask: OnTask }) {
  return (
    <div className="card table guests">
      <table aria-label="Guest credentials">
        <TableHead columns={COLUMNS} />
        <tbody>
          {credentials.map((credential) => (
            <Row key={credential.id} credential={credential} onTask={onTask} />
          ))}
        </tbody>
      </table>
    </div>
  );
}

function Row({ credential, onTask }: { credential: GuestCredential; onTask: OnTask }) {
  const { id, guest, namespace, account, state, grant, delivery, created } = credential;
  const save = useCommand("guest_export", {
    onSuccess: (path) => path && toast(`Saved ${path}`, "The file holds the token in plain text."),
    onError: toastError,
  });
  const isForgotten = useReply("cluster_forgotten", {}, { enabled: created !== null }).data?.some(
    (cluster) => cluster.id === created?.id,
  );
  const isHalfGone = state === "partly-revoked";
  const item = (title: string, task: Task): MenuItem => ({ title, run: () => onTask(task, credential) });
  const items = [
    item("Details", "details"),
    ...(canBeSaved(credential) ? [{ title: "Save kubeconfig…", run: () => save.mutate({ id }) }] : []),
    ...(created ? [] : [isHalfGone ? item("Forget…", "forget") : item("Revoke…", "revoke")]),
  ];
  return (
    <tr>
      <td>
        <div className="strong clip" title={guest}>
          {created && !isForgotten ? (
            <LinkButton onClick={() => navigate({ screen: "cluster", id: created.id })}>
              {created.name}
            </LinkButton>
          ) : (
            (created?.name ?? guest)
          )}
        </div>
        <div className="sub clip" title={`Namespace: ${namespace}\nAccount: ${account}`}>
          {namespace} · {account}
        </div>
      </td>
      <td>
        {delivery ? (
          <>
            <div className="clip" title={managerName(credential)}>
              {credential.deliveredTo ?? <span className="faint">Forgotten</span>}
            </div>
            <div className="sub clip">{delivery.namespace}</div>
          </>
        ) : (
          <span className={created ? "muted" : "faint"}>{created ? "The cluster" : "Nowhere"}</span>
        )}
      </td>
      <td>
        <GuestExpiry grant={grant} />
      </td>
      <td>
        <State look={lookOf(credential, useNow())} />
      </td>
      <td>
        <div className="row tight end">
          <Button
            small
            disabled={isForgotten}
            title={isForgotten ? "Restore the cluster first." : undefined}
            onClick={() => onTask(isHalfGone ? "revoke" : "rotate", credential)}
          >
            {isHalfGone ? "Revoke…" : "Rotate…"}
          </Button>
          <Menu label={`More for ${guest} in ${namespace}`} items={items} />
        </div>
      </td>
    </tr>
  );
}
