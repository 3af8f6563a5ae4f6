import { useState } from "react";
import { LinesField } from "../components/Field";
import { count } from "../lib/format";
import { LabelsAndTaints, PoolName, type PoolProps, PoolRole } from "./PoolParts";
import { words } from "./pools";

/** A pool of machines that the user already has. */
export function HostPool(props: PoolProps) {
  const { pool, faultAt, onChange } = props;
  const [hosts, setHosts] = useState((pool.hosts ?? []).join("\n"));
  return (
    <div className="pool-grid">
      <PoolName {...props} />
      <PoolRole {...props} />
      <div className="pool-hosts">
        <LinesField
          label="Machines"
          help={`One per line. ${count(pool.hosts?.length ?? 0, "machine")}.`}
          error={faultAt("hosts")}
          placeholder={"10.0.0.11\nops@node-2.example.com:2222"}
          value={hosts}
          onChange={(text) => {
            setHosts(text);
            onChange({ ...pool, hosts: words(text) });
          }}
        />
      </div>
      <LabelsAndTaints {...props} />
    </div>
  );
}
