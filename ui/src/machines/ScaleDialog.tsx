import { useState } from "react";
import { ApplyDialog } from "../cloud/ApplyDialog";
import { Button } from "../components/Button";
import { Dialog } from "../components/Dialog";
import { CountField } from "../components/Field";
import { type ClusterSpec, call, type Pool, useAction } from "../ipc";

type Props = { spec: ClusterSpec; pool: Pool; onClose: () => void };

export function ScaleDialog({ spec, pool, onClose }: Props) {
  const [wanted, setWanted] = useState(pool.count);
  const check = useAction(async () => {
    const pools = spec.pools?.map((each) => (each.name === pool.name ? { ...each, count: wanted } : each));
    const scaled = { ...spec, pools };
    const [fault] = await call("spec_faults", { spec: scaled, is_new: false });
    if (fault) throw fault;
    return scaled;
  });
  if (check.data) {
    const title = `Scale ${pool.name} from ${pool.count} to ${wanted}`;
    return (
      <ApplyDialog title={title} spec={check.data} dismiss="Back" onClose={check.reset} onDone={onClose} />
    );
  }
  const isChange = wanted !== undefined && wanted !== pool.count;
  const bounds = [
    pool.min !== undefined && `at least ${pool.min}`,
    pool.max !== undefined && `at most ${pool.max}`,
  ];
  return (
    <Dialog
      title={`Scale ${pool.name}`}
      onClose={onClose}
      onSubmit={() => isChange && check.mutate()}
      actions={
        <Button type="submit" variant="primary" disabled={!isChange} busy={check.isPending}>
          Review
        </Button>
      }
    >
      <CountField
        label="Machines"
        help={`${[`Now ${pool.count}`, ...bounds].filter(Boolean).join(", ")}. You see the plan first.`}
        value={wanted}
        error={check.error}
        onChange={(next) => {
          check.reset();
          setWanted(next);
        }}
      />
    </Dialog>
  );
}
