import { useState } from "react";
import { describeFound } from "../accounts/survey";
import { navigateLater } from "../app/navigation";
import { outdateCloud } from "../cloud/queries";
import { Button } from "../components/Button";
import { errorAt, errorBeyond, Form, TextField } from "../components/Field";
import { ErrorNotice } from "../components/Notice";
import { StepBody } from "../components/StepBody";
import { toast } from "../components/Toasts";
import { type AppError, asAppError, type Cluster, call, type FoundCluster, useAction } from "../ipc";
import { count } from "../lib/format";

type Props = { account: string; chosen: FoundCluster[]; shown: boolean; onBack: () => void };

/** A cloud's names are freer than a spec's. */
const suggestedName = ({ name }: FoundCluster): string =>
  name
    .toLowerCase()
    .match(/[a-z0-9]+/g)
    ?.join("-") ?? "";

export function CloudNames({ account, chosen, shown, onBack }: Props) {
  const [names, setNames] = useState(new Map<string, string>());
  const [errors, setErrors] = useState(new Map<string, AppError>());
  // The survey says so too, but only once it has been read again.
  const [connected, setConnected] = useState(new Set<string>());
  const left = chosen.filter(({ id }) => !connected.has(id));
  const nameFor = (found: FoundCluster) => names.get(found.id) ?? suggestedName(found);

  const connect = useAction(async () => {
    const go = navigateLater();
    const made = new Map<string, Cluster>();
    const faults = new Map<string, AppError>();
    setErrors(new Map());
    for (const found of left) {
      await call("account_connect", { account, found: found.id, name: nameFor(found) }).then(
        (cluster) => made.set(found.id, cluster),
        (cause) => faults.set(found.id, asAppError(cause)),
      );
    }
    const [first] = made.values();
    if (first) {
      toast(`Connected ${made.size === 1 ? first.name : count(made.size, "cluster")}`);
      outdateCloud();
    }
    if (faults.size === 0)
      return go(first && made.size === 1 ? { screen: "cluster", id: first.id } : { screen: "fleet" });
    setConnected(new Set([...connected, ...made.keys()]));
    setErrors(faults);
  });

  if (!shown) return null;
  return (
    <Form className="step" onSubmit={() => left.length > 0 && !connect.isPending && connect.mutate()}>
      <StepBody>
        <div className="narrow stack loose">
          <p className="muted">
            A name is for Keelyard only, in lower-case letters, digits and hyphens. The account {account}{" "}
            keeps the kubeconfig fresh.
          </p>
          {left.map((found) => (
            <div key={found.id} className="stack">
              <TextField
                label={`Name for ${found.name}`}
                help={describeFound(found)}
                value={nameFor(found)}
                error={errorAt(errors.get(found.id), "name")}
                onChange={(name) => setNames(new Map(names).set(found.id, name))}
              />
              <ErrorNotice error={errorBeyond(errors.get(found.id), ["name"])} />
            </div>
          ))}
        </div>
      </StepBody>
      <footer className="page-footer">
        <Button onClick={onBack}>Back</Button>
        <span className="grow field-error" role="status">
          {errors.size > 0 && `${count(errors.size, "cluster")} could not be connected.`}
        </span>
        <Button type="submit" variant="primary" disabled={left.length === 0} busy={connect.isPending}>
          Connect {count(left.length, "cluster")}
        </Button>
      </footer>
    </Form>
  );
}
