import { LoaderCircle } from "lucide-react";
import { stateLook } from "../cloud/instances";
import { type Look, State } from "../components/Badges";
import type { FoundCluster } from "../ipc";

const CREATING: Look = { word: "Being created", icon: LoaderCircle, tone: "busy" };

/** A managed cluster's state, with the stage of a creation under way. */
export function FoundState({ found: { state, creation } }: { found: FoundCluster }) {
  return (
    <div>
      <State look={creation ? CREATING : stateLook(state ?? "unknown")} />
      <div className="sub clip" title={creation ?? undefined}>
        {creation}
      </div>
    </div>
  );
}
