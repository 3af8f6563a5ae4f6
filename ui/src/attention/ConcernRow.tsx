import { BellOff } from "lucide-react";
import { navigate } from "../app/navigation";
import { Remedy, UpdateFromSource } from "../cluster/Remedies";
import { type Look, Name, State } from "../components/Badges";
import { Button } from "../components/Button";
import { Menu } from "../components/Menu";
import { toastError } from "../components/Toasts";
import { type ClusterId, type Concern, type ConcernKind, call, type Mute, useReply } from "../ipc";
import { formatMoment } from "../lib/format";
import { useNow } from "../lib/hooks";
import { operationLook } from "../operations/states";
import { follow, isMuted, LOOKS, lasted } from "./concerns";
import "./attention.css";

const MUTED: Look = { word: "Muted", icon: BellOff, tone: "idle" };

export function setMuted(mute: Mute, muted: boolean): void {
  call("attention_mute", { mute, muted }).catch(toastError);
}

type Props = { concern: Concern; mutes: Mute[]; inFull?: boolean };

/** One line or, `inFull`, the whole text and what to do about it. */
export function ConcernRow({ concern, mutes, inFull }: Props) {
  const { kind, cluster, link, place, what, action, since } = concern;
  const now = useNow();
  const operationId = link.to === "operation" && kind !== "billed" ? link.id : null;
  const operations = useReply("operation_list", {}, { enabled: operationId !== null }).data;
  const operation = operations?.find(({ id }) => id === operationId);
  const isOfCluster = cluster && (link.to === "object" || link.to === "cluster");
  return (
    <div className={`concern${inFull ? " in-full" : ""}`}>
      <State look={operation ? operationLook(operation) : LOOKS[kind]} />
      <button
        type="button"
        className="strong clip"
        onClick={() => (isOfCluster ? navigate({ screen: "cluster", id: cluster }) : follow(link))}
      >
        <Name text={operation?.title ?? place} />
      </button>
      {inFull ? (
        <div className="concern-text">
          <p>{what}</p>
          <p className="muted">{action}</p>
        </div>
      ) : (
        <span className="muted clip" title={`${what} ${action}`}>
          {what}
        </span>
      )}
      <span className="row concern-age muted">
        {concern.muted && <State look={MUTED} iconOnly />}
        <time dateTime={since} title={`Since ${formatMoment(since)}`}>
          {lasted(since, now)}
        </time>
      </span>
      <span className="row concern-actions">
        <NextStep concern={concern} />
        <Menu label={`More for ${what}`} items={muteItems(concern, mutes)} />
      </span>
    </div>
  );
}

function muteItems({ key, cluster }: Concern, mutes: Mute[]) {
  const item = (mute: Mute, noun: string) => {
    const muted = isMuted(mutes, mute);
    return { title: `${muted ? "Unmute" : "Mute"} this ${noun}`, run: () => setMuted(mute, !muted) };
  };
  const own = item({ what: "concern", key }, "concern");
  return cluster ? [own, item({ what: "cluster", id: cluster }, "cluster")] : [own];
}

function NextStep({ concern: { kind, cluster, link } }: { concern: Concern }) {
  if (cluster && (kind === "unreachable" || kind === "needs-sign-in" || kind === "source-changed"))
    return <ClusterRemedy id={cluster} kind={kind} />;
  const object = link.to === "object" && link.object.plural === "nodes" ? "node" : "pod";
  const noun = { object, operation: "steps", cluster: "cluster", account: "account", vault: "vault" }[
    link.to
  ];
  return (
    <Button small onClick={() => follow(link)}>
      Show {noun}
    </Button>
  );
}

type Remedied = Extract<ConcernKind, "unreachable" | "needs-sign-in" | "source-changed">;

function ClusterRemedy({ id, kind }: { id: ClusterId; kind: Remedied }) {
  const cluster = useReply("cluster_get", { id }).data;
  if (!cluster) return null;
  if (kind === "source-changed") return <UpdateFromSource cluster={cluster} />;
  return <Remedy cluster={cluster} health={kind} />;
}
