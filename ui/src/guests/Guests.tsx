import { Plus } from "lucide-react";
import { useState } from "react";
import { Button } from "../components/Button";
import { Loaded } from "../components/Notice";
import { Section } from "../components/Page";
import { type GuestCredential, type GuestTerms, useReply } from "../ipc";
import { GrantDialog } from "./GrantDialog";
import { GuestTable, type Task } from "./GuestTable";
import { IssueDialog } from "./IssueDialog";
import { ForgetGuestDialog, RevokeDialog } from "./RevokeDialog";
import { RotateDialog } from "./RotateDialog";
import "./guests.css";

type Props = { issuer?: { account: string; terms: GuestTerms } };

/** One account's scoped credentials, with the way to another. Without `issuer`, all, if there are any. */
export function Guests({ issuer }: Props) {
  const query = useReply("guest_list", {});
  const [issuing, setIssuing] = useState(false);
  // Held here, since a row may go while its dialog is open.
  const [open, setOpen] = useState<{ task: Task; credential: GuestCredential } | null>(null);
  const credentials = (query.data ?? []).filter(({ account }) => !issuer || account === issuer.account);
  const latest = credentials.find(({ id }) => id === open?.credential.id);
  const props = open && { credential: latest ?? open.credential, onClose: () => setOpen(null) };
  const issue = issuer && (
    <Button small icon={Plus} onClick={() => setIssuing(true)}>
      Issue a credential…
    </Button>
  );
  return (
    <>
      {(issuer || query.isError || credentials.length > 0) && (
        <Section title="Guest credentials" note={issuer && `from ${issuer.account}`} actions={issue}>
          <Loaded query={query}>
            {() =>
              credentials.length > 0 ? (
                <GuestTable
                  credentials={credentials}
                  onTask={(task, credential) => setOpen({ task, credential })}
                />
              ) : (
                <p className="card padded muted">
                  None yet. A cluster that is created here gets its own. Issue one for a cluster that another
                  tool makes.
                </p>
              )
            }
          </Loaded>
        </Section>
      )}
      {issuing && issuer && <IssueDialog {...issuer} onClose={() => setIssuing(false)} />}
      {props && open.task === "details" && (
        <GrantDialog title={`The credential of ${open.credential.guest}`} {...props} />
      )}
      {props && open.task === "rotate" && <RotateDialog {...props} />}
      {props && open.task === "revoke" && <RevokeDialog {...props} />}
      {props && open.task === "forget" && <ForgetGuestDialog {...props} />}
    </>
  );
}
