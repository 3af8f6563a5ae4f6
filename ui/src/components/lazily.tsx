import { type ComponentType, useEffect, useState } from "react";

/**
 * A component whose code is read when it is first shown.
 * React's own `lazy` would hold it back for 300 ms, far longer than the reading takes.
 */
export function lazily<Props extends object>(load: () => Promise<ComponentType<Props>>) {
  let known: ComponentType<Props> | null = null;
  return function Lazy(props: Props) {
    const [{ Loaded }, setLoaded] = useState({ Loaded: known });
    useEffect(() => {
      if (Loaded) return;
      load().then(
        (component) => {
          known = component;
          setLoaded({ Loaded: component });
        },
        // Thrown while rendering, so that the crash screen shows it.
        (cause) =>
          setLoaded(() => {
            throw cause;
          }),
      );
    }, [Loaded]);
    return Loaded && <Loaded {...props} />;
  };
}
