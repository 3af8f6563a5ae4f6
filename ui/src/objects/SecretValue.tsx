import { Eye, EyeOff } from "lucide-react";
import { useState } from "react";
import { Button } from "../components/Button";
import { CodeBlock } from "../components/Code";
import { Waiting } from "../components/Notice";
import { call, type ObjectRef } from "../ipc";
import { formatBytes } from "../lib/format";
import { Staleness } from "./Staleness";
import { useLive } from "./useLive";

type Props = { object: ObjectRef; name: string };

/** One key of a Secret. Its value is not fetched until it is asked for. */
export function SecretValue({ object, name, size }: Props & { size: number }) {
  const [shown, setShown] = useState(false);
  return (
    <div className="stack object-value">
      <div className="row">
        <code className="clip" title={name}>
          {name}
        </code>
        <span className="sub push">{formatBytes(size)}</span>
        <Button
          small
          icon={shown ? EyeOff : Eye}
          aria-label={`${shown ? "Hide" : "Reveal"} ${name}`}
          onClick={() => setShown(!shown)}
        >
          {shown ? "Hide" : "Reveal"}
        </Button>
      </div>
      {shown && <Revealed object={object} name={name} />}
    </div>
  );
}

function Revealed({ object, name }: Props) {
  const live = useLive(() => call("object_secret_value", { object, key: name }));
  return (
    <>
      <Staleness live={live} />
      {live.last ? <CodeBlock text={live.last.data} /> : !live.error && <Waiting />}
    </>
  );
}
