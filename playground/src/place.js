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

/** @returns {Place | undefined} This tab's place, or else the latest of any tab's. */
export const lastPlace = () =>
  ifStorage(() => JSON.parse(sessionStorage.getItem(KEY) ?? localStorage.getItem(KEY) ?? "null")) ?? undefined;

/** @param {Place} place */
export const rememberPlace = (place) =>
  ifStorage(() => {
    sessionStorage.setItem(KEY, JSON.stringify(place));
    // A new visit goes back to the latest work, and not to whatever was last looked at.
    if ("draft" in place) localStorage.setItem(KEY, JSON.stringify(place));
  });

export const hasLink = () => location.hash.startsWith(LINK_PREFIX);

export const hasSomethingToRestore = () => hasLink() || lastPlace() !== undefined;
