import { ShieldCheck } from "lucide-react";
import { useState } from "react";
import { Button } from "../components/Button";
import { Notice } from "../components/Notice";
import { useIsUnbilled, useProviders } from "../create/providers";
import { type Operation, useReply } from "../ipc";
import { BackupDialog } from "./BackupDialog";

/** The first cluster that was created at a cloud and not destroyed since. The list is newest first. */
export function firstCloudCreate(operations: Operation[], clouds: string[]): Operation | undefined {
  const done = operations.filter(
    ({ state, spec }) => state === "succeeded" && clouds.includes(spec.provider),
  );
  const gone = new Set(done.filter(({ kind }) => kind === "destroy").map(({ clusterId }) => clusterId));
  return done.filter(({ kind, clusterId }) => kind === "create" && !gone.has(clusterId)).at(-1);
}

/** From this operation on, the vault holds the only keys to something at a cloud. */
export function BackupOffer({ operation }: { operation: Operation }) {
  const [stage, setStage] = useState<"offered" | "open" | "saved">("offered");
  const clouds = (useProviders().data ?? []).filter(({ isCloud }) => isCloud).map(({ id }) => id);
  const isUnbilled = useIsUnbilled(operation.spec.account);
  const operations = useReply("operation_list", {}).data ?? [];
  if (stage === "saved" || firstCloudCreate(operations, clouds)?.id !== operation.id) return null;
  return (
    <>
      <Notice
        tone="info"
        icon={ShieldCheck}
        title="Back up the vault"
        actions={
          <Button small onClick={() => setStage("open")}>
            Back up…
          </Button>
        }
      >
        This computer holds the only keys to {operation.clusterName}. If they are lost, it runs on
        {!isUnbilled && " and is billed"}, and Keelyard cannot get in.
      </Notice>
      {stage === "open" && (
        <BackupDialog onClose={() => setStage("offered")} onSaved={() => setStage("saved")} />
      )}
    </>
  );
}
