import { useState } from "react";
import { navigate } from "../app/navigation";
import { Button } from "../components/Button";
import { Dialog } from "../components/Dialog";
import { TextField } from "../components/Field";
import { ErrorNotice, Notice } from "../components/Notice";
import { Fact } from "../components/Page";
import { Price } from "../components/Price";
import { type ClusterSpec, type ProviderInfo, useAction } from "../ipc";
import { count } from "../lib/format";
import { useDebounced } from "../lib/hooks";
import { formatTotal, NO_PRICE } from "../lib/money";
import { type Copy, reviewCopies, startCopies } from "./copies";
import { words } from "./pools";

const MOST_COPIES = 10;

type Props = { provider: ProviderInfo; spec: ClusterSpec; onClose: () => void };

/** Creates the reviewed cluster and more like it, in one go. */
export function CopiesDialog({ provider, spec, onClose }: Props) {
  const [typed, setTyped] = useState("");
  const names = words(typed);
  const review = useAction(() => reviewCopies(spec, names));
  const leave = () => navigate({ screen: "operations" });
  const start = useAction(startCopies, { onSuccess: (refused) => refused.length === 0 && leave() });
  const copies = review.data ?? [];
  const priced = copies.flatMap((copy) => ("review" in copy ? [copy] : []));
  const isReady = copies.length > 0 && priced.length === copies.length;
  // The second half of a double click must not agree to a price that nobody has seen.
  const isSeen = useDebounced(isReady, 500) && isReady;

  if (start.data?.length) {
    return (
      <Dialog title={`${count(start.data.length, "cluster")} did not start`} dismiss="Done" onClose={leave}>
        <Faults copies={start.data} />
        {start.data.length < copies.length && <p>The others go on under Operations.</p>}
      </Dialog>
    );
  }
  const isPossible = isReady ? isSeen : names.length > 0 && names.length <= MOST_COPIES;
  const submit = () => (isReady ? start.mutate(copies.map((copy) => copy.spec)) : review.mutate());
  return (
    <Dialog
      title={`Create ${spec.name} and more like it`}
      onClose={onClose}
      onSubmit={() => isPossible && submit()}
      actions={
        <Button
          type="submit"
          variant="primary"
          disabled={!isPossible}
          busy={review.isPending || start.isPending}
        >
          {isReady ? `Create ${count(copies.length, "cluster")}` : "Review"}
        </Button>
      }
    >
      <TextField
        label="More names"
        help={`Up to ${MOST_COPIES}, with commas between them. Each is an operation of its own, so one's failure does not touch the others.`}
        placeholder={`${spec.name}-2, ${spec.name}-3`}
        autoFocus
        value={typed}
        onChange={(text) => {
          setTyped(text);
          review.reset();
        }}
      />
      <Faults copies={copies} />
      {provider.secretSettings.some((key) => spec.settings?.[key]) && (
        <Notice tone="warn" title="They all get the secret that you typed">
          Go back and clear it to give each cluster its own.
        </Notice>
      )}
      {isReady && !provider.isUnbilled && (
        <dl className="card facts single">
          {priced.map(({ spec: { name }, review: { estimate } }) => (
            <Fact key={name} title={name}>
              <Price money={estimate?.monthly ?? null} />
            </Fact>
          ))}
          <Fact title="A month, in all">
            <span className="strong figure">
              {formatTotal(priced.map((copy) => copy.review.estimate?.monthly ?? null)) ?? NO_PRICE}
            </span>
          </Fact>
        </dl>
      )}
    </Dialog>
  );
}

function Faults({ copies }: { copies: Copy[] }) {
  return copies.map(
    (copy) =>
      "fault" in copy && (
        <ErrorNotice
          key={copy.spec.name}
          error={{ ...copy.fault, message: `${copy.spec.name}: ${copy.fault.message}` }}
        />
      ),
  );
}
