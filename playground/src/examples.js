// The pieces that come with the site, which the build has packed and listed.

/** @typedef {{ name: string, title: string, summary: string }} Example */

/** @type {Example[]} The gallery's pieces. The site opens on the first. */
export const EXAMPLES = BUILT.examples;

/** @type {Example[]} What a new piece may start from. They have sources, and no picture. */
export const STARTERS = BUILT.starters;

/** @param {string} path */
const download = async (path) => {
  const response = await fetch(`examples/${path}`);
  if (!response.ok) throw new Error(`the site answered with status ${response.status}`);
  return response;
};

/** @param {Example} example */
export const thumbnailUrl = ({ name }) => `examples/${name}-thumbnail.png`;

/** @param {Example} example Gives its program, with no poster. */
export const fetchPacked = async ({ name }) => new Uint8Array(await (await download(`${name}.png`)).arrayBuffer());

/** @param {Example} example Gives its files, in the form that `parsePiece` reads. */
export const fetchSources = async ({ name }) => (await download(`${name}.json`)).text();
