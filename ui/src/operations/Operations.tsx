import { Activity } from "lucide-react";
import { navigate, type Route } from "../app/navigation";
import { Ago, State } from "../components/Badges";
import { Button } from "../components/Button";
import { Empty, Loaded } from "../components/Notice";
import { Page } from "../components/Page";
import { type Operation, type OperationId, useReply } from "../ipc";
import { scrollsByKeyboard } from "../lib/focus";
import { OperationDetail } from "./OperationDetail";
import { isOpen, operationLook } from "./states";

export function Operations({ id }: Extract<Route, { screen: "operations" }>) {
  const query = useReply("operation_list", {});
  const all = query.data ?? [];
  const open = all.filter(isOpen);
  const past = all.filter((operation) => !isOpen(operation));
  const chosen = id ?? (open[0] ?? past[0])?.id;

  if (!chosen) {
    const create = <Button onClick={() => navigate({ screen: "create" })}>Create a cluster</Button>;
    return (
      <Page title="Operations">
        <div className="page-body">
          <Loaded query={query}>
            {() => (
              <Empty icon={Activity} title="No operations yet" actions={create}>
                Creating, changing and destroying a cluster shows here, step by step.
              </Empty>
            )}
          </Loaded>
        </div>
      </Page>
    );
  }
  return (
    <Page title="Operations">
      <div className="operations">
        <nav aria-label="Operations">
          <Group title="Open" operations={open} chosen={chosen} />
          <Group title="Past" operations={past} chosen={chosen} />
        </nav>
        <Chosen key={chosen} id={chosen} />
      </div>
    </Page>
  );
}

function Group({
  title,
  operations,
  chosen,
}: {
  title: string;
  operations: Operation[];
  chosen: OperationId;
}) {
  if (operations.length === 0) return null;
  return (
    <>
      <h2 className="group-title">{title}</h2>
      {operations.map((operation) => (
        <button
          key={operation.id}
          type="button"
          className="nav-item"
          aria-current={operation.id === chosen}
          onClick={() => navigate({ screen: "operations", id: operation.id })}
        >
          <State look={operationLook(operation)} iconOnly />
          <span className="grow">
            <span className="clip" title={operation.title}>
              {operation.title}
            </span>
            <span className="sub clip">
              {operationLook(operation).word} · <Ago at={operation.startedAt} />
            </span>
          </span>
        </button>
      ))}
    </>
  );
}

function Chosen({ id }: { id: OperationId }) {
  return (
    <div ref={scrollsByKeyboard} className="page-body">
      <Loaded query={useReply("operation_get", { id })}>
        {(operation) => <OperationDetail operation={operation} />}
      </Loaded>
    </div>
  );
}
