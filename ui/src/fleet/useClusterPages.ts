import { useQueries } from "@tanstack/react-query";
import { useCallback, useState } from "react";
import { type Cluster, type ClusterQuery, replyOptions, useReply } from "../ipc";

const PAGE = 100;

export function pageOf(query: ClusterQuery, page: number) {
  return { query: { ...query, offset: page * PAGE, limit: PAGE } };
}

/** Fetches the first page, for the total, and whichever others are in view. */
export function useClusterPages(query: ClusterQuery) {
  const [from, setFrom] = useState(0);
  const [to, setTo] = useState(0);
  const onRange = useCallback((first: number, last: number) => {
    setFrom(Math.floor(first / PAGE));
    setTo(Math.floor(last / PAGE));
  }, []);

  const argsOf = (page: number) => pageOf(query, page);
  const head = useReply("cluster_list", argsOf(0), { keepPrevious: true });
  const numbers = Array.from({ length: to - from + 1 }, (_, step) => from + step).filter((page) => page > 0);
  const others = useQueries({ queries: numbers.map((page) => replyOptions("cluster_list", argsOf(page))) });

  function clusterAt(index: number): Cluster | undefined {
    const page = Math.floor(index / PAGE);
    return (page === 0 ? head : others[numbers.indexOf(page)])?.data?.items[index % PAGE];
  }
  const error = head.error ?? others.find((page) => page.error)?.error;
  return { total: head.data?.total, error, clusterAt, onRange };
}
