import { Check, Copy } from "lucide-react";
import { useEffect, useRef, useState } from "react";
import { Button } from "./Button";
import { toastError } from "./Toasts";

export function CopyButton({ text, label }: { text: string; label: string }) {
  const [copied, setCopied] = useState(false);
  async function copy() {
    await navigator.clipboard.writeText(text);
    setCopied(true);
    setTimeout(() => setCopied(false), 1500);
  }
  return (
    <Button
      variant="ghost"
      small
      icon={copied ? Check : Copy}
      aria-label={copied ? "Copied" : label}
      onClick={() => copy().catch(toastError)}
    />
  );
}

export function CodeBlock({ text }: { text: string }) {
  return (
    <div className="code">
      <pre>{text}</pre>
      <CopyButton text={text} label="Copy" />
    </div>
  );
}

/** What a program has printed so far, kept at its end. */
export function Output({ lines }: { lines: string[] }) {
  const box = useRef<HTMLPreElement>(null);
  useEffect(() => {
    if (lines.length > 0) box.current?.scrollTo(0, box.current.scrollHeight);
  }, [lines]);
  if (lines.length === 0) return null;
  return (
    <div className="code output">
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: WebKit scrolls by keyboard only what has the focus */}
      <pre ref={box} role="log" tabIndex={0}>
        {lines.join("\n")}
      </pre>
      <CopyButton text={lines.join("\n")} label="Copy the output" />
    </div>
  );
}

const MOST_LINES = 200;

export const withLine = (lines: string[], line: string): string[] => [...lines.slice(1 - MOST_LINES), line];
