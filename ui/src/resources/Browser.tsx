import { Lock } from "lucide-react";
import { memo, useCallback, useEffect, useMemo, useRef, useState } from "react";
import type { ResourceView } from "../app/navigation";
import { lazily } from "../components/lazily";
import type { ClusterId } from "../ipc";
import { scrollsByKeyboard } from "../lib/focus";
import { useKinds } from "./catalogue";
import { centre, Grid, rangeAround } from "./Grid";
import { COMMON_KINDS, kindNamed } from "./kinds";
import { Counts, failureOf, NoRows, Troubles } from "./Sources";
import { type ClusterChoice, type PickerName, Toolbar } from "./Toolbar";
import { useSelection } from "./useSelection";
import { useShortcuts } from "./useShortcuts";
import { useTable } from "./useTable";
import { useView, type View } from "./useView";
import "./resources.css";

const ObjectPanel = memo(lazily(() => import("../objects/ObjectPanel").then((it) => it.ObjectPanel)));

type Props = {
  clusters: ClusterId[];
  /** What it starts with. */
  asked?: ResourceView;
  /** For one cluster: its context's namespace. */
  home?: string;
  /** For several: how they are chosen. */
  choice?: ClusterChoice;
};

/** One kind as a live table, with the details of one object beside it. */
export function Browser({ clusters, asked, home, choice }: Props) {
  const ids = clusters.join();
  const { view, query, change, setRange } = useView(choice ? "fleet" : ids, asked);
  const [picking, setPicking] = useState<PickerName | null>(null);
  const grid = useRef<HTMLDivElement>(null);
  const filter = useRef<HTMLInputElement>(null);

  const { choices } = useKinds(clusters, !kindNamed(COMMON_KINDS, view.kind));
  const kind = kindNamed(choices, view.kind) ?? { title: view.kind, namespaced: true };
  const [refusedKind, setRefusedKind] = useState<string | null>(null);
  const mayFallBack = view.namespace === undefined && kind.namespaced && home !== undefined;
  const fellBack = mayFallBack && refusedKind === view.kind;
  const namespace = fellBack ? home : (view.namespace ?? null);

  const spec = useMemo(
    () => ({ clusters: ids ? ids.split(",") : [], kind: view.kind, namespace }),
    [ids, view.kind, namespace],
  );
  const table = useTable(spec, query);
  const { slice } = table;
  if (mayFallBack && !fellBack && failureOf(table)?.code === "forbidden") setRefusedKind(view.kind);

  const listing = JSON.stringify([view.text, view.labels, view.sort]);
  const answered = JSON.stringify([table.query?.text, table.query?.labels, table.query?.sort]);
  const selection = useSelection(slice, listing === answered, asked?.object ?? null);
  const { opened, close } = selection;

  // A link to an object also brings its row into view, unless the user has moved on by then.
  const linked = useRef(asked?.object);
  const untouched = useRef(true);
  useEffect(() => {
    const object = linked.current;
    if (!object || table.busy || !slice?.matching) return;
    linked.current = undefined;
    const show = (index: number | null) => {
      if (index !== null && untouched.current && grid.current?.scrollTop === 0) centre(grid.current, index);
    };
    // The feed itself tells of a table that fails.
    table.feed.locate(object).then(show, () => {});
  });

  function onChange(changes: Partial<View>) {
    untouched.current = false;
    change(changes);
    if ("wide" in changes) return;
    if ("kind" in changes || "namespace" in changes) selection.clear();
    else selection.forgetPosition();
    toTop();
  }

  function toTop() {
    grid.current?.scrollTo({ top: 0 });
    setRange(rangeAround(0));
  }

  function toTable(select: boolean) {
    grid.current?.focus();
    if (!select) return;
    toTop();
    selection.moveTo(0);
  }

  function toFilter() {
    filter.current?.focus();
    filter.current?.select();
  }

  const closePanel = useCallback(() => {
    close();
    grid.current?.focus();
  }, [close]);
  const clearFilters = () => onChange({ text: "", labels: "" });

  useShortcuts((key, target) => {
    if (key === "/") return toFilter;
    if (key === ":") return () => setPicking("kind");
    if (key === "Escape" && opened) return closePanel;
    if (key === "Escape" && view.text) return () => onChange({ text: "" });
    const isElsewhere = !target.closest(".object-panel");
    return key === "ArrowDown" && isElsewhere ? () => toTable(!selection.key) : undefined;
  });

  return (
    <div className="browser">
      <Toolbar
        clusters={clusters}
        choice={
          choice && {
            ...choice,
            onChange(chosen) {
              onChange({});
              choice.onChange(chosen);
            },
          }
        }
        home={home}
        view={view}
        kind={kind}
        namespace={namespace}
        selectorError={table.selectorError}
        filter={filter}
        picking={picking}
        onPicking={setPicking}
        onChange={onChange}
        onLeave={toTable}
      />
      <div className="resource-troubles">
        <Troubles table={table} />
      </div>
      <div className="resource-split">
        <div className="resource-table">
          <Grid
            key={JSON.stringify(spec)}
            ref={grid}
            label={kind.title}
            table={table}
            selection={selection}
            sort={view.sort}
            onSort={(sort) => onChange({ sort })}
            onRange={setRange}
            onEnterDetails={toPanel}
          />
          {!slice?.matching && (
            <div className="no-rows" ref={scrollsByKeyboard}>
              <NoRows
                table={table}
                title={kind.title}
                namespace={kind.namespaced ? namespace : null}
                onClear={clearFilters}
              />
            </div>
          )}
          <footer className="row">
            {slice && <Counts slice={slice} />}
            {fellBack && (
              <span className="state idle">
                <Lock /> Not allowed in all namespaces
              </span>
            )}
            {!opened && <Keys />}
          </footer>
        </div>
        {opened && <ObjectPanel object={opened} onClose={closePanel} />}
      </div>
    </div>
  );
}

function toPanel() {
  document.querySelector<HTMLElement>(".object-panel [role=tab][aria-selected=true]")?.focus();
}

function Keys() {
  return (
    <span className="keys clip">
      <kbd>↓</kbd> select <kbd>Enter</kbd> details <kbd>/</kbd> filter <kbd>:</kbd> kind
    </span>
  );
}
