// The errors with which the player rejects a file. The wording is that of the `pngine` command.

/** @type {(message: string) => never} */
export const fail = (message) => {
  throw new Error(message);
};

/** @type {(cause: string) => never} */
export const damaged = (cause) => fail(`the file is damaged: ${cause}`);

/** @type {() => never} */
export const malformed = () => damaged("the bytecode is malformed");

/** @type {() => never} */
export const newer = () => fail("this file was made by a newer pngine; upgrade to open it");

/** @typedef {(amount: number) => void} Spend Throws once the total passes a limit. A negative amount is a refund. */

/**
 * Returns a function that spends from a budget of `limit`. Call it before allocating.
 * @param {number} limit
 * @param {string} unit
 * @returns {Spend}
 */
export const budget = (limit, unit) => {
  let spent = 0;
  return (amount) => {
    if (spent + amount > limit) fail(`the program passes the limit of ${limit} ${unit}`);
    spent += amount;
  };
};
