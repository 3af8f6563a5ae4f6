import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { CATALOGUE_FRESH_MS, type ClusterSpec, call, type FormPage } from "../ipc";
import { useDebounced } from "../lib/hooks";

const NO_PAGES: FormPage[] = [{ title: "Cluster", fields: [] }];

/** A provider's pages for a draft. Asking may cost a cloud's budget, so names and pools never cause it. */
export function useForm(spec: ClusterSpec) {
  const { provider, account, location } = spec;
  const typed = useDebounced(JSON.stringify([spec.version, spec.settings]), 400);
  const query = useQuery({
    queryKey: ["provider_form", provider, account, location, typed],
    queryFn: async () => ({ account, location, pages: await call("provider_form", { spec }) }),
    placeholderData: keepPreviousData,
    staleTime: CATALOGUE_FRESH_MS,
    gcTime: 0,
  });
  // A failure to ask again must not take the steps away.
  const [known, setKnown] = useState(NO_PAGES);
  const pages = query.data?.pages.length ? query.data.pages : known;
  if (pages !== known) setKnown(pages);
  const isCurrent = query.isSuccess && query.data.account === account && query.data.location === location;
  return { query, pages, isCurrent };
}
