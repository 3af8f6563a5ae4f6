const ADDRESS = "API address";

/**
 * What a provider reports of a cluster. Its address is left out where the kubeconfig has the same,
 * and has a title of its own where that has another, as through a tunnel.
 */
export function reportedFacts(facts: Partial<Record<string, string>>, server?: string): [string, string][] {
  return Object.entries(facts).flatMap(([title, text = ""]): [string, string][] => {
    if (title !== ADDRESS) return [[title, text]];
    return server === `https://${text}` ? [] : [["Its own address", text]];
  });
}
