import { Square, SquareCheck } from "lucide-react";
import { useState } from "react";
import { healthLook, Name, State } from "../components/Badges";
import { Button } from "../components/Button";
import { type Pick, PickList } from "../components/PickList";
import { ALL_CLUSTERS, type Cluster, type ClusterId, useReply, useStatus } from "../ipc";
import { displayName, formatNumber } from "../lib/format";

const SHOWN = 60;

type Props = { chosen: ClusterId[]; onChange: (chosen: ClusterId[]) => void };

export function ClusterList({ chosen, onChange }: Props) {
  const [text, setText] = useState("");
  // Those chosen at the start come first, and no row moves when it is ticked.
  const [atFirst] = useState(new Set(chosen));
  const query = { ...ALL_CLUSTERS, order: "name" as const, text };
  const list = useReply("cluster_list", { query }, { keepPrevious: true });
  const found = (list.data?.items ?? []).filter(({ endpoint }) => endpoint);
  if (!text) found.sort((a, b) => Number(atFirst.has(b.id)) - Number(atFirst.has(a.id)));

  const picks = found.slice(0, SHOWN).map((cluster): Pick => {
    const isChosen = chosen.includes(cluster.id);
    return {
      key: cluster.id,
      run: () => onChange(isChosen ? chosen.filter((id) => id !== cluster.id) : [...chosen, cluster.id]),
      content: <Choice cluster={cluster} isChosen={isChosen} />,
    };
  });
  return (
    <>
      <PickList
        label="Search clusters"
        text={text}
        onText={setText}
        picks={picks}
        pending={list.isPending || list.isPlaceholderData}
        empty={list.error?.message ?? "No cluster matches."}
      />
      <div className="picker-note">
        <span className="grow">
          {formatNumber(chosen.length)} chosen
          {found.length > SHOWN && ` · type to find ${formatNumber(found.length - SHOWN)} more`}
        </span>
        <Button small disabled={found.length === 0} onClick={() => onChange(found.map(({ id }) => id))}>
          {text ? "Only these" : "All"}
        </Button>
        <Button small onClick={() => onChange([])}>
          None
        </Button>
      </div>
    </>
  );
}

function Choice({ cluster, isChosen }: { cluster: Cluster; isChosen: boolean }) {
  return (
    <>
      {isChosen ? <SquareCheck className="chosen" role="img" aria-label="Chosen" /> : <Square />}
      <span className="grow">
        <Name text={displayName(cluster)} />
      </span>
      <State look={healthLook(cluster, useStatus(cluster)?.health)} iconOnly />
    </>
  );
}
