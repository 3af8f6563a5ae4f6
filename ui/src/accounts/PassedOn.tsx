import { CircleCheck, CircleDashed, CircleX } from "lucide-react";
import { State } from "../components/Badges";
import { Dialog } from "../components/Dialog";
import type { AccountSaved } from "../ipc";

/** What became of the copies of a replaced credential that clusters hold. */
export function PassedOn({ saved, onClose }: { saved: AccountSaved; onClose: () => void }) {
  const { account, updated, failed, skipped } = saved;
  return (
    <Dialog title={`Replaced the credential of ${account.name}`} dismiss="Done" onClose={onClose}>
      <p>
        A cluster may keep a copy of it in a Secret.
        {failed.length > 0 && " Where that failed, apply the cluster's spec before you revoke the old one."}
      </p>
      <ul className="card divided rows" aria-label="Secrets">
        {failed.map(([name, { message, action }]) => (
          <li key={name}>
            <div className="row">
              <span className="strong grow clip">{name}</span>
              <State look={{ word: "Not updated", icon: CircleX, tone: "bad" }} />
            </div>
            <p className="sub selectable breaks">
              {message} {action}
            </p>
          </li>
        ))}
        {updated.map((name) => (
          <li key={name} className="row">
            <span className="strong grow clip">{name}</span>
            <State look={{ word: "Updated", icon: CircleCheck, tone: "good" }} />
          </li>
        ))}
        {skipped.map((name) => (
          <li key={name}>
            <div className="row">
              <span className="strong grow clip">{name}</span>
              <State look={{ word: "Left alone", icon: CircleDashed, tone: "idle" }} />
            </div>
            <p className="sub">
              It is forgotten, still being created, or marked read-only or production. Its next apply gives it
              the new one.
            </p>
          </li>
        ))}
      </ul>
    </Dialog>
  );
}
