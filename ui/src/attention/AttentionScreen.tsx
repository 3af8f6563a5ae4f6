import { Bell, BellOff, CircleCheck, SearchX } from "lucide-react";
import { useState } from "react";
import { Button } from "../components/Button";
import { type Option, SearchInput, Select } from "../components/Choices";
import { Empty, Loaded, Waiting } from "../components/Notice";
import { Page } from "../components/Page";
import { VirtualList } from "../components/VirtualList";
import { type Attention, type Concern, type ConcernKind, useReply } from "../ipc";
import { count, formatNumber } from "../lib/format";
import { ConcernRow, setMuted } from "./ConcernRow";
import { isMuted, LOOKS, matching } from "./concerns";

const keyOf = ({ key }: Concern) => key;

export function AttentionScreen() {
  const query = useReply("attention_list", {});
  const mutes = query.data?.mutes ?? [];
  const isSilent = isMuted(mutes, { what: "all" });
  const single = mutes.filter(({ what }) => what !== "all");
  const unmuteSingle = () => {
    for (const mute of single) setMuted(mute, false);
  };
  return (
    <Page
      title="Needs attention"
      beside={isSilent && <span className="muted clip">Notifications are muted</span>}
      actions={
        <>
          {single.length > 0 && <Button onClick={unmuteSingle}>Clear {count(single.length, "mute")}</Button>}
          <Button icon={isSilent ? Bell : BellOff} onClick={() => setMuted({ what: "all" }, !isSilent)}>
            {isSilent ? "Unmute notifications" : "Mute notifications"}
          </Button>
        </>
      }
    >
      <div className="page-body fill">
        <Loaded query={query}>{(attention) => <Concerns {...attention} />}</Loaded>
      </div>
    </Page>
  );
}

function Concerns({ concerns, mutes, unheard }: Attention) {
  const [text, setText] = useState("");
  const [kind, setKind] = useState<ConcernKind | "all">("all");
  const checking = unheard > 0 && `Checking ${count(unheard, "cluster")}…`;
  if (concerns.length === 0 && checking) return <Waiting>{checking}</Waiting>;
  if (concerns.length === 0) {
    return (
      <Empty icon={CircleCheck} title="Nothing needs attention">
        Silent clusters, troubled nodes and pods, credentials near expiry, failed operations and billed
        leftovers show here.
      </Empty>
    );
  }
  const shown = matching(concerns, text, kind);
  const kinds = new Set([...concerns.map((concern) => concern.kind), ...(kind === "all" ? [] : [kind])]);
  const options: Option<ConcernKind | "all">[] = [
    { value: "all", label: "All kinds" },
    ...[...kinds].map((value) => ({ value, label: LOOKS[value].word })),
  ];
  const clear = () => {
    setText("");
    setKind("all");
  };
  return (
    <>
      <div className="row">
        <SearchInput label="Filter concerns" value={text} onChange={setText} />
        <Select aria-label="Kind" options={options} value={kind} onChange={setKind} />
        {checking && <span className="muted">{checking}</span>}
        <span className="muted push" role="status">
          {shown.length < concerns.length && `${formatNumber(shown.length)} of `}
          {count(concerns.length, "concern")}
        </span>
      </div>
      <div className="card list">
        {shown.length === 0 ? (
          <Empty
            icon={SearchX}
            title="No concern matches"
            actions={<Button onClick={clear}>Clear filters</Button>}
          />
        ) : (
          <VirtualList label="Concerns" items={shown} keyOf={keyOf} usualHeight={58}>
            {(concern) => <ConcernRow concern={concern} mutes={mutes} inFull />}
          </VirtualList>
        )}
      </div>
    </>
  );
}
