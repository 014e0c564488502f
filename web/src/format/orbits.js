// Finds a program's orbit cameras.
//
// A camera is sugar, so a file has no form for it, and a minified one has no names. But the compiler has always given
// it a bind group of one shape: see the crate's src/compile/sugar/camera/.

/** @import { Forms } from "./schema.js" */

/** The sizes of the group's buffers: the matrices, `frame-inputs`, `pointer-inputs`, and how far it has been turned. */
export const ORBIT_SIZES = [208, 32, 48, 16];

/** @param {Forms} forms */
export const orbitGroups = ({ groups, buffers }) =>
  groups.filter(({ layout, entries }) => {
    const sizes = entries.map(({ resource }) => (resource.kind === "buffer" ? buffers[resource.value].size : 0));
    return layout.kind === "compute-pipeline" && sizes.join() === ORBIT_SIZES.join();
  });
