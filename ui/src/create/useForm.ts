import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { CATALOGUE_FRESH_MS, type ClusterSpec, call, type FormPage } from "../ipc";
import { useDebounced } from "../lib/hooks";

const NO_PAGES: FormPage[] = [{ title: "Cluster", fields: [] }];

/** Pools that are sized freely, and choose from a list: what fits may depend on their sizes. */
const offersByPool = (pages: FormPage[]) =>
  pages
    .flatMap(({ fields }) => fields)
    .some(
      ({ control }) =>
        control.kind === "machine-pools" &&
        control.types.length === 0 &&
        control.fields.some((field) => field.control.kind === "choice"),
    );

/** A provider's pages for a draft. Asking may cost a cloud's budget, so names and counts never cause it. */
export function useForm(spec: ClusterSpec) {
  const { provider, account, location } = spec;
  // A failure to ask again must not take the steps away.
  const [known, setKnown] = useState(NO_PAGES);
  const sizes = offersByPool(known) ? spec.pools?.map(({ settings }) => settings) : undefined;
  const typed = useDebounced(JSON.stringify([spec.version, spec.settings, sizes]), 400);
  const query = useQuery({
    queryKey: ["provider_form", provider, account, location, typed],
    queryFn: async () => ({ account, location, pages: await call("provider_form", { spec }) }),
    placeholderData: keepPreviousData,
    staleTime: CATALOGUE_FRESH_MS,
    gcTime: 0,
  });
  const pages = query.data?.pages.length ? query.data.pages : known;
  if (pages !== known) setKnown(pages);
  const isCurrent = query.isSuccess && query.data.account === account && query.data.location === location;
  return { query, pages, isCurrent };
}
