// What an example says of itself, for the gallery and the playground.

/** @param {string} text */
export const escape = (text) => text.replace(/[&<>"]/g, (c) => `&#${c.charCodeAt(0)};`);

/**
 * The first sentence of the comment that a source opens with, as plain text and as HTML in which its code is marked.
 * @param {string} source
 */
export const summaryOf = (source) => {
  const comment = /^((;|\/\/).*\n)*/.exec(source)[0].replace(/\s*^(;+|\/\/)\s*/gm, " ");
  const sentence = comment.trim().split(/(?<=\.)\s/)[0];
  return { text: sentence.replaceAll("`", ""), html: escape(sentence).replace(/`([^`]*)`/g, "<code>$1</code>") };
};
