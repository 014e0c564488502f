// The ways in which the player turns a file down.

/**
 * @param {string} message
 * @returns {never}
 */
export const fail = (message) => {
  throw Error(message);
};

export const damaged = () => fail("the file is damaged");

export const newer = () => fail("the file needs a newer pngine");

/**
 * Returns a function that draws `limit` down, and throws once it is spent. Call it before allocating.
 * @param {number} limit
 * @param {string} what
 */
export const budget =
  (limit, what, spent = 0) =>
  (/** @type {number} */ amount) =>
    // Written so that NaN, which an overlong integer decodes to, is refused too.
    (spent += amount) <= limit || fail(`the program passes the limit of ${limit} ${what}`);
