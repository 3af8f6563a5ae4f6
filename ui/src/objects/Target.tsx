import { Fact } from "../components/Page";
import type { ObjectDetails } from "../ipc";

export type ActionProps = { details: ObjectDetails; cluster: string; onClose: () => void };

/** What a dialog is about to change, and where. */
export function Target({ details: { kind, object }, cluster }: ActionProps) {
  return (
    <dl className="facts single card object-target">
      <Fact title="Cluster">{cluster}</Fact>
      {object.namespace && <Fact title="Namespace">{object.namespace}</Fact>}
      <Fact title="Kind">{kind}</Fact>
      <Fact title="Name">{object.name}</Fact>
    </dl>
  );
}
