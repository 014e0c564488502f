// The types that the readers of wire.js are described with.

import type { Cursor } from "./wire.js";

export type Bytes = Uint8Array<ArrayBuffer>;

export type Reader<T> = (input: Cursor) => T;

/** A field that has a bit in its form's mask, and is `fallback` if that is clear. */
export interface Field<T> {
  read: Reader<T>;
  fallback?: unknown;
}

/** The object that a form with those fields decodes to. */
export type Form<Fields> = {
  [Name in keyof Fields]: Fields[Name] extends Reader<infer T> | Field<infer T> ? T : never;
};

/** `"a" | "b"`, for `"a b"`. */
export type Words<Spaced, Found = never> = Spaced extends `${infer First} ${infer Rest}`
  ? Words<Rest, Found | First>
  : Found | Spaced;

/** The tagged union that a choice with those members decodes to. */
export type Choice<Members extends Record<string, Reader<unknown>>> = {
  [Kind in keyof Members]: Kind extends ""
    ? ReturnType<Members[Kind]>
    : { kind: Kind; value: ReturnType<Members[Kind]> };
}[keyof Members];
