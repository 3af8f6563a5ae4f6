import {
  Activity,
  ArrowLeftRight,
  Bell,
  Boxes,
  ClipboardPaste,
  Cloud,
  FlaskConical,
  Keyboard,
  Lock,
  type LucideIcon,
  Plug,
  Plus,
  ShieldCheck,
  Stethoscope,
  Table2,
} from "lucide-react";
import { Dialog } from "radix-ui";
import { useState } from "react";
import { ClusterIcon, healthLook, Name, State } from "../components/Badges";
import { Modal } from "../components/Dialog";
import { type Pick, PickList } from "../components/PickList";
import { toastError } from "../components/Toasts";
import { tryOut, useTryOutProvider } from "../create/tryOut";
import { showHelp } from "../desktop/Help";
import { go, leave } from "../desktop/leaving";
import { ALL_CLUSTERS, type Cluster, useReply, useStatus } from "../ipc";
import { displayName } from "../lib/format";
import { COMMON_KINDS, kindNamed, searchKinds } from "../resources/kinds";
import { lockVault } from "./LockHost";
import { useRoute } from "./navigation";

type Entry = [title: string, icon: LucideIcon, run: () => unknown];

const KINDS_AT_FIRST = 3;

const ENTRIES: Entry[] = [
  ["Fleet", Boxes, go({ screen: "fleet" })],
  ["Needs attention", Bell, go({ screen: "attention" })],
  ["Resources across clusters", Table2, go({ screen: "resources" })],
  ["Port forwards", ArrowLeftRight, go({ screen: "forwards" })],
  ["Operations", Activity, go({ screen: "operations" })],
  ["Accounts", Cloud, go({ screen: "accounts" })],
  ["Vault", ShieldCheck, go({ screen: "vault" })],
  ["Connect a cluster", Plug, go({ screen: "connect" })],
  ["Paste a kubeconfig", ClipboardPaste, go({ screen: "connect", source: "paste" })],
  ["Create a cluster", Plus, go({ screen: "create" })],
  ["Lock the vault", Lock, () => leave(() => lockVault().catch(toastError))],
  ["Keyboard shortcuts", Keyboard, () => showHelp("shortcuts")],
  ["Copy diagnostics", Stethoscope, () => showHelp("diagnostics")],
];

export function Palette({ onClose }: { onClose: () => void }) {
  const [text, setText] = useState("");
  const query = { ...ALL_CLUSTERS, text, limit: text ? 20 : 4 };
  const clusters = useReply("cluster_list", { query }, { keepPrevious: true });
  const { route } = useRoute();
  const provider = useTryOutProvider();
  const trial: Entry[] = provider
    ? [["Try a local cluster", FlaskConical, () => leave(() => tryOut(provider).catch(toastError))]]
    : [];

  const closing = (run: () => unknown) => () => {
    onClose();
    run();
  };
  const words = text.toLowerCase().split(" ").filter(Boolean);
  const commands = [...ENTRIES, ...trial]
    .filter(([title]) => words.every((word) => title.toLowerCase().includes(word)))
    .map(
      ([title, Icon, run]): Pick => ({
        key: title,
        run: closing(run),
        content: (
          <>
            <Icon />
            {title}
          </>
        ),
      }),
    );
  const found = (clusters.data?.items ?? []).map(
    (cluster): Pick => ({
      key: cluster.id,
      run: closing(go({ screen: "cluster", id: cluster.id })),
      content: <ClusterPick cluster={cluster} />,
    }),
  );
  const hasTable = route.screen === "cluster" || route.screen === "resources";
  const offered = text ? searchKinds(COMMON_KINDS, text) : COMMON_KINDS.slice(0, KINDS_AT_FIRST);
  const kinds = (hasTable ? offered : []).map(
    ({ name: kind, title }): Pick => ({
      key: kind,
      run: closing(
        go(
          route.screen === "cluster"
            ? { screen: "cluster", id: route.id, tab: "resources", view: { kind } }
            : { screen: "resources", view: { kind } },
        ),
      ),
      content: (
        <>
          <Table2 />
          {title}
          <span className="faint">
            {route.screen === "cluster" ? "in this cluster" : "in these clusters"}
          </span>
        </>
      ),
    }),
  );
  // A loose match of a cluster must not come before a screen that was typed by name.
  const named = ENTRIES.some(
    ([title]) => text.length > 2 && title.toLowerCase().startsWith(text.toLowerCase()),
  );
  const groups = named ? [commands, found] : [found, commands];
  groups.splice(kindNamed(COMMON_KINDS, text) ? 0 : 1, 0, kinds);

  return (
    <Modal className="palette" light onClose={onClose}>
      <Dialog.Title className="unseen">Jump to</Dialog.Title>
      <PickList
        label="Jump to a cluster, a screen or an action"
        text={text}
        onText={setText}
        picks={groups.flat()}
        pending={clusters.isPending || clusters.isPlaceholderData}
        empty={clusters.error ? `${clusters.error.message} ${clusters.error.action}` : "Nothing matches."}
      />
    </Modal>
  );
}

function ClusterPick({ cluster }: { cluster: Cluster }) {
  return (
    <>
      <ClusterIcon cluster={cluster} />
      <span className="grow row">
        <Name text={displayName(cluster)} />
        {cluster.alias && <span className="faint clip">{cluster.name}</span>}
      </span>
      <State look={healthLook(cluster, useStatus(cluster)?.health)} />
    </>
  );
}
