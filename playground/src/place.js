// Where the visitor was, so that a reload or a return brings them back there.

/** @typedef {{ draft: string } | { example: string }} Place */

const KEY = "pngine place";

/** A link's fragment starts with this. */
export const LINK_PREFIX = "#piece=";

/**
 * Web storage, which a browser may refuse. The playground then still works, and only forgets.
 * @template T
 * @param {() => T} access
 */
export const ifStorage = (access) => {
  try {
    return access();
  } catch {
    return undefined;
  }
};

/** @returns {Place | undefined} This tab's place, or else the latest draft of any tab's. */
export const lastPlace = () =>
  history.state ?? ifStorage(() => JSON.parse(localStorage.getItem(KEY) ?? "null")) ?? undefined;

/**
 * Notes the place in the tab's history, so that Back and Forward go from piece to piece. The address loses its link.
 * @param {Place} place
 * @param {boolean} isNew Whether it gets an entry of its own.
 */
export const rememberPlace = (place, isNew) => {
  const address = location.pathname + location.search;
  // Safari throws if the history is changed too often, as it would be at each keystroke.
  const isNoted = JSON.stringify(history.state) === JSON.stringify(place) && !hasLink();
  if (isNew) history.pushState(place, "", address);
  else if (!isNoted) history.replaceState(place, "", address);
  // A new visit goes back to the latest work, and not to whatever was last looked at.
  if ("draft" in place) ifStorage(() => localStorage.setItem(KEY, JSON.stringify(place)));
};

export const hasLink = () => location.hash.startsWith(LINK_PREFIX);

export const hasSomethingToRestore = () => hasLink() || lastPlace() !== undefined;
