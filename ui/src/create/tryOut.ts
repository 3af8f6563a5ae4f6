import { navigateLater } from "../app/navigation";
import { call, type ProviderInfo } from "../ipc";
import { useProviders } from "./providers";

const MOST_TRIES = 50;

export function useTryOutProvider(): ProviderInfo | undefined {
  return useProviders().data?.find(({ forTryingOut }) => forTryingOut);
}

/** A numbered name takes only the last word, since some services allow few characters. */
const numbered = (name: string, number: number) => `${name.split("-").at(-1)}-${number}`;

/** The provider's id, numbered if that is taken. Throws the last fault if no such name is free. */
export async function freeName(provider: string): Promise<string> {
  for (let number = 1; ; number += 1) {
    const name = number === 1 ? provider : numbered(provider, number);
    const faults = await call("spec_faults", { spec: { name, provider }, is_new: true });
    const fault = faults.find(({ field }) => field === "name");
    if (!fault) return name;
    if (number === MOST_TRIES) throw fault;
  }
}

/** Creates a cluster from the provider's defaults, and shows its progress. */
export async function tryOut({ id: provider }: ProviderInfo): Promise<void> {
  const go = navigateLater();
  const operation = await call("spec_apply", {
    spec: { name: await freeName(provider), provider },
    removes: [],
  });
  go(operation ? { screen: "create", operation } : { screen: "fleet" });
}
