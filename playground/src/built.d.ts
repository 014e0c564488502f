/** What scripts/build.js writes into the bundle. */
declare const BUILT: Record<"examples" | "starters", { name: string; title: string; summary: string }[]>;
