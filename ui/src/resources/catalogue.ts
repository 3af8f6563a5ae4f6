import { type UseQueryResult, useQueries } from "@tanstack/react-query";
import { type ClusterId, type Kinds, replyOptions, type Table } from "../ipc";
import { kindChoices } from "./kinds";

/** Of many clusters only the first are asked what there is to choose. Anything else can be typed. */
const ASKED = 8;

function outcome(results: UseQueryResult[]) {
  return {
    pending: results.some(({ isFetching }) => isFetching),
    error: results.find(({ error }) => error)?.error ?? null,
  };
}

const allKinds = (results: UseQueryResult<Kinds>[]) => ({
  ...outcome(results),
  choices: kindChoices(results.flatMap(({ data }) => data?.kinds ?? [])),
  broken: [...new Set(results.flatMap(({ data }) => data?.broken ?? []))],
});

export function useKinds(clusters: ClusterId[], enabled: boolean) {
  const queries = clusters.slice(0, ASKED).map((id) => ({ ...replyOptions("kind_list", { id }), enabled }));
  return useQueries({ queries, combine: allKinds });
}

const allNamespaces = (results: UseQueryResult<Table>[]) => ({
  ...outcome(results),
  names: [
    ...new Set(results.flatMap(({ data }) => data?.rows.flatMap((row) => row.slice(0, 1)) ?? [])),
  ].sort(),
});

export function useNamespaces(clusters: ClusterId[]) {
  const queries = clusters
    .slice(0, ASKED)
    .map((id) => replyOptions("cluster_table", { id, kind: "namespaces", namespace: null }));
  return useQueries({ queries, combine: allNamespaces });
}
