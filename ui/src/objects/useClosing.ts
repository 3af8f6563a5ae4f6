import { useEffect, useState } from "react";

/** Aborts when the component goes. */
export function useClosing(): AbortSignal {
  const [closing] = useState(() => new AbortController());
  useEffect(() => () => closing.abort(), [closing]);
  return closing.signal;
}
